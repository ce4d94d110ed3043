//! Times and counts, for programs and for people.

use std::time::Duration;

/// Fractional milliseconds, the unit of every time in JSON and CSV.
pub(crate) fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// A time to about three digits: `0.042 ms`, `17.3 ms`, `1.25 s`.
pub(crate) fn time(time: Duration) -> String {
    match millis(time) {
        ms @ ..0.9995 => format!("{ms:.3} ms"),
        ms @ ..9.995 => format!("{ms:.2} ms"),
        ms @ ..99.95 => format!("{ms:.1} ms"),
        ms @ ..999.5 => format!("{ms:.0} ms"),
        ms => format!("{:.2} s", ms / 1e3),
    }
}

/// A number and a regular noun: `1 worker`, `12,000 objects`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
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
