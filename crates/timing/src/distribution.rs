//! Summarising any number of durations in bounded memory.

use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

use crate::units::{as_millis, mean, nanos};

/// Good to 1%, for 1 KiB of histogram for each doubling of the longest sample.
const SIGNIFICANT_FIGURES: u8 = 2;

/// A histogram holds longer samples as this many nanoseconds (13 days), which caps it at 45 KiB.
const LONGEST_SAMPLE: u64 = 1 << 50;

/// A summary of some durations. Every field is zero if there were none.
///
/// The count, total and maximum are exact. A percentile may be up to 1% high, but is never above
/// the maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Distribution {
    /// How many there were.
    pub count: u64,
    /// Their sum.
    #[serde(rename = "total_ms", serialize_with = "as_millis")]
    pub total: Duration,
    /// The median.
    #[serde(rename = "p50_ms", serialize_with = "as_millis")]
    pub p50: Duration,
    /// The 90th percentile.
    #[serde(rename = "p90_ms", serialize_with = "as_millis")]
    pub p90: Duration,
    /// The 99th percentile.
    #[serde(rename = "p99_ms", serialize_with = "as_millis")]
    pub p99: Duration,
    /// The 99.9th percentile.
    #[serde(rename = "p999_ms", serialize_with = "as_millis")]
    pub p999: Duration,
    /// The longest.
    #[serde(rename = "max_ms", serialize_with = "as_millis")]
    pub max: Duration,
}

impl Distribution {
    /// The mean, or zero if there were none.
    pub fn mean(&self) -> Duration {
        mean(self.total, self.count)
    }
}

/// Accumulates a [`Distribution`].
#[derive(Debug, Default)]
pub(crate) struct Samples {
    count: u64,
    total: Duration,
    max: Duration,
    /// Made for the second sample: until then `max` says everything, so the first collection of a
    /// window pays for no histograms.
    histogram: Option<Histogram<u64>>,
}

impl Samples {
    pub fn record(&mut self, sample: Duration) {
        if self.count > 0 {
            let histogram = self.histogram.get_or_insert_with(|| {
                let mut histogram = Histogram::new(SIGNIFICANT_FIGURES).expect("at most 5 figures");
                insert(&mut histogram, self.max);
                histogram
            });
            insert(histogram, sample);
        }
        self.count += 1;
        self.total = self.total.saturating_add(sample);
        self.max = self.max.max(sample);
    }

    pub fn distribution(&self) -> Distribution {
        let Samples { count, total, max, ref histogram } = *self;
        let [p50, p90, p99, p999] = [0.5, 0.9, 0.99, 0.999].map(|quantile| match histogram {
            // A histogram answers with the top of a bucket, which no sample need have reached.
            Some(histogram) => Duration::from_nanos(histogram.value_at_quantile(quantile)).min(max),
            None => max,
        });
        Distribution { count, total, p50, p90, p99, p999, max }
    }
}

fn insert(histogram: &mut Histogram<u64>, sample: Duration) {
    histogram.record(nanos(sample).min(LONGEST_SAMPLE)).expect("the histogram grows to fit");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn histogram_bytes(samples: &Samples) -> usize {
        samples.histogram.as_ref().map_or(0, |histogram| histogram.distinct_values() * 8)
    }

    #[test]
    fn one_sample_needs_no_histogram() {
        let mut samples = Samples::default();
        samples.record(Duration::from_millis(5));
        assert_eq!(histogram_bytes(&samples), 0);
        assert_eq!(samples.distribution().p50, Duration::from_millis(5));
    }

    #[test]
    fn memory_is_bounded_whatever_the_number_and_length_of_samples() {
        let mut samples = Samples::default();
        (0..1_000_000).for_each(|nanos| samples.record(Duration::from_nanos(nanos)));
        assert!(histogram_bytes(&samples) <= 16 << 10);
        (0..64).for_each(|power| samples.record(Duration::from_nanos(1 << power)));
        samples.record(Duration::MAX);
        assert!(histogram_bytes(&samples) <= 45 << 10);
        assert_eq!(samples.distribution().max, Duration::MAX);
    }
}
