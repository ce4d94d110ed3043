//! The edges at which a `Duration` becomes a bare number. No other module converts one.

use std::time::Duration;

use serde::Serializer;

/// For storage. Saturates after 584 years.
#[inline]
pub(crate) fn nanos(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

/// Fractional milliseconds, the unit of every time in JSON and CSV.
pub fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// `part / whole`, which is undefined if `whole` is zero.
pub(crate) fn ratio(part: Duration, whole: Duration) -> Option<f64> {
    (!whole.is_zero()).then(|| part.div_duration_f64(whole))
}

/// `amount / time`, which is undefined if `time` is zero.
pub(crate) fn per_second(amount: u64, time: Duration) -> Option<f64> {
    (!time.is_zero()).then(|| amount as f64 / time.as_secs_f64())
}

/// `total / count`, or zero if `count` is.
pub(crate) fn mean(total: Duration, count: u64) -> Duration {
    Duration::from_nanos(nanos(total).checked_div(count).unwrap_or(0))
}

pub(crate) fn as_millis<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(millis(*time))
}
