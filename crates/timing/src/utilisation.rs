//! Minimum mutator utilisation, after Cheng and Blelloch.

use std::ops::Range;
use std::time::Duration;

use crate::units::ratio;

/// When a program was paused during one run.
///
/// Percentiles cannot tell ten short pauses in a row from ten that are spread out. The minimum
/// mutator utilisation can: it is the least share of any window of time that the program had.
///
/// ```
/// use std::time::Duration;
/// use gclab_timing::Timeline;
///
/// let ms = Duration::from_millis;
/// let timeline = Timeline::new(ms(0)..ms(100), [ms(10)..ms(13), ms(15)..ms(17)]);
/// assert_eq!(timeline.minimum_utilisation(ms(3)), Some(0.0));
/// assert_eq!(timeline.minimum_utilisation(ms(10)), Some(0.5));
/// assert_eq!(timeline.minimum_utilisation(ms(200)), None);
/// ```
#[derive(Clone, Debug)]
pub struct Timeline {
    length: Duration,
    /// In order, apart from each other, and within the run.
    pauses: Vec<Range<Duration>>,
}

impl Timeline {
    /// Pauses may overlap, and only their parts within `run` count. They may come in any order,
    /// but this takes linear time only if they are in order of their starts.
    pub fn new(
        run: Range<Duration>,
        pauses: impl IntoIterator<Item = Range<Duration>>,
    ) -> Timeline {
        let clip = |pause: Range<Duration>| pause.start.max(run.start)..pause.end.min(run.end);
        let mut pauses: Vec<_> = pauses.into_iter().map(clip).filter(|it| !it.is_empty()).collect();
        pauses.sort_by_key(|pause| pause.start);
        pauses.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Timeline { length: run.end.saturating_sub(run.start), pauses }
    }

    /// The least share, from 0 to 1, that the program had of any `window` within the run. It is
    /// `None` if the window is empty or longer than the run. This takes linear time in the pauses.
    pub fn minimum_utilisation(&self, window: Duration) -> Option<f64> {
        let left = (window <= self.length).then(|| window - self.most_paused_in(window))?;
        ratio(left, window)
    }

    /// A window loses no paused time by sliding to where a pause starts, so only those are tried.
    /// One that overhangs the run's end holds no more than the last one that fits.
    fn most_paused_in(&self, window: Duration) -> Duration {
        let (mut most, mut entered, mut held) = (Duration::ZERO, 0, Duration::ZERO);
        for first in &self.pauses {
            let end = first.start.saturating_add(window);
            while let Some(next) = self.pauses.get(entered).filter(|next| next.start <= end) {
                held += next.end - next.start;
                entered += 1;
            }
            let overhang = self.pauses[entered - 1].end.saturating_sub(end);
            most = most.max(held - overhang);
            held -= first.end - first.start;
        }
        most
    }
}
