//! Minimum mutator utilisation over a run of any length, in bounded memory.

use std::ops::Range;
use std::time::Duration;

use gclab::timing::Timeline;

use crate::history::fraction;

/// Pauses that start within this fraction of a window are joined, with their summed length. That
/// moves the result by no more than the fraction, and bounds the pauses in a window.
const GRAINS_PER_WINDOW: u32 = 1000;
/// The windows run from 10 µs to 100 s.
const SHORTEST: Duration = Duration::from_micros(10);
const DECADES: u32 = 7;
const STEPS: [f64; 6] = [1.0, 1.5, 2.0, 3.0, 5.0, 7.0];

/// That of one thread.
#[derive(Clone)]
pub(crate) struct Utilisation {
    gauges: Vec<Gauge>,
    /// The latest end of any pause.
    counted_to: Duration,
    /// The sum of the pauses.
    halted: Duration,
}

/// The least utilisation so far for one length of window.
#[derive(Clone)]
struct Gauge {
    window: Duration,
    /// The recent pauses. Every window that holds an earlier one is counted in `least`.
    pauses: Vec<Range<Duration>>,
    /// How many were left when they were last thinned out.
    kept: usize,
    least: f64,
}

impl Default for Utilisation {
    fn default() -> Utilisation {
        let decades = (0..DECADES).map(|power| SHORTEST * 10u32.pow(power));
        let windows = decades.flat_map(|decade| STEPS.map(|step| decade.mul_f64(step)));
        let gauges =
            windows.map(|window| Gauge { window, pauses: Vec::new(), kept: 0, least: 1.0 });
        Utilisation { gauges: gauges.collect(), counted_to: Duration::ZERO, halted: Duration::ZERO }
    }
}

impl Utilisation {
    /// Records an interval in which the thread did not run. Any part before an earlier one's end is
    /// left out, since a pause can begin while the thread is stalled.
    pub(crate) fn halt(&mut self, start: Duration, length: Duration) {
        let (start, end) = (start.max(self.counted_to), start + length);
        let Some(length) = end.checked_sub(start) else { return };
        self.counted_to = end;
        self.halted += length;
        for gauge in &mut self.gauges {
            match gauge.pauses.last_mut() {
                Some(last) if start < last.start + gauge.window / GRAINS_PER_WINDOW => {
                    last.end += length;
                }
                _ => gauge.push(start..start + length),
            }
        }
    }

    /// Each window that fits in a run of `length`, and last the run itself, with the least share of
    /// it that the thread had.
    pub(crate) fn curve(&self, length: Duration) -> Vec<(Duration, f64)> {
        let fitting = self.gauges.iter().filter(|gauge| gauge.window <= length);
        let whole = (length, 1.0 - fraction(self.halted.as_secs_f64(), length.as_secs_f64()));
        fitting.map(|gauge| (gauge.window, gauge.least_by(length))).chain([whole]).collect()
    }
}

impl Gauge {
    fn push(&mut self, pause: Range<Duration>) {
        if self.pauses.len() > 2 * self.kept.max(32) {
            self.least = self.least_by(pause.start);
            self.pauses.retain(|earlier| earlier.end + self.window > pause.start);
            self.kept = self.pauses.len();
        }
        self.pauses.push(pause);
    }

    fn least_by(&self, end: Duration) -> f64 {
        let timeline = Timeline::new(Duration::ZERO..end, self.pauses.iter().cloned());
        timeline.minimum_utilisation(self.window).map_or(self.least, |it| it.min(self.least))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_few_pauses_and_agrees_with_the_exact_curve() {
        let (mut bounded, mut all, mut now) = (Utilisation::default(), Vec::new(), Duration::ZERO);
        for index in 0..100_000u64 {
            let scattered = index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
            let pause = Duration::from_micros(if index == 4321 { 9000 } else { 1 + scattered });
            bounded.halt(now, pause);
            all.push(now..now + pause);
            now += pause + Duration::from_micros(1 + index / 1000 % 17 * 9);
        }
        let exact = Timeline::new(Duration::ZERO..now, all);
        let curve = bounded.curve(now);
        assert_eq!(curve[curve.len() - 2].0, Duration::from_secs(10));
        for (window, least) in curve {
            let error = least - exact.minimum_utilisation(window).unwrap();
            assert!(error.abs() <= 0.001, "{error} in {window:?}");
        }
        assert!(bounded.gauges.iter().all(|gauge| gauge.pauses.len() <= 2003));
    }
}
