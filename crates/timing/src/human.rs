//! Times, counts and shares, as people read them.
//!
//! ```
//! use std::time::Duration;
//! use gclab_timing::human::{counted, percent, time};
//!
//! assert_eq!(time(Duration::from_micros(17_280)), "17.3 ms");
//! assert_eq!(counted(12_000, "object"), "12,000 objects");
//! assert_eq!(percent(0.25), "25.0%");
//! ```

use std::time::Duration;

pub use crate::units::millis;

/// A time to about three digits: `0.042 ms`, `17.3 ms`, `1.25 s`.
pub fn time(time: Duration) -> String {
    match millis(time) {
        ms @ ..0.9995 => format!("{ms:.3} ms"),
        ms @ ..9.995 => format!("{ms:.2} ms"),
        ms @ ..99.95 => format!("{ms:.1} ms"),
        ms @ ..999.5 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

/// Milliseconds to three decimals and with no unit, as the log and the tables have them.
pub fn figure(time: Duration) -> String {
    format!("{:.3}", millis(time))
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number and a regular noun: `1 worker`, `12,000 objects`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A fraction, in percent to one decimal.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_keeps_three_digits_when_it_rounds_up() {
        let times = [42, 1_250, 9_999, 99_990, 999_900].map(Duration::from_micros).map(time);
        assert_eq!(times, ["0.042 ms", "1.25 ms", "10.0 ms", "100 ms", "1.00 s"]);
    }

    #[test]
    fn a_count_is_grouped_in_thousands_and_its_noun_agrees() {
        let counts = [0, 1, 999, 1_000, 123_456_789].map(|count| counted(count, "run"));
        assert_eq!(counts, ["0 runs", "1 run", "999 runs", "1,000 runs", "123,456,789 runs"]);
    }
}
