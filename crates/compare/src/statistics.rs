//! Summaries of samples. Each is `None` where it is undefined.

use distrs::StudentsT;
use serde::Serialize;

/// A mean, and how far off it may be.
///
/// ```
/// use gclab_compare::statistics::Estimate;
///
/// let Estimate { mean, ci95 } = Estimate::of(&[9.0, 10.0, 11.0]).unwrap();
/// assert_eq!(format!("{mean} ± {:.2}", ci95.unwrap()), "10 ± 2.48");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean of the samples.
    pub mean: f64,
    /// Half the width of the mean's 95% confidence interval, by Student's t. It needs two samples.
    pub ci95: Option<f64>,
}

impl Estimate {
    /// The estimate from independent samples.
    pub fn of(samples: &[f64]) -> Option<Estimate> {
        let (mean, count) = (mean(samples)?, samples.len() as f64);
        let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
        let standard_error = (squares / (count - 1.0) / count).sqrt();
        let ci95 = (count > 1.0).then(|| StudentsT::ppf(0.975, count - 1.0) * standard_error);
        Some(Estimate { mean, ci95 })
    }
}

/// The arithmetic mean.
pub fn mean(samples: &[f64]) -> Option<f64> {
    (!samples.is_empty()).then(|| samples.iter().sum::<f64>() / samples.len() as f64)
}

fn sorted(samples: &[f64]) -> Vec<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The middle sample, or halfway between the two.
pub fn median(samples: &[f64]) -> Option<f64> {
    let (sorted, last) = (sorted(samples), samples.len().checked_sub(1)?);
    Some(sorted[last / 2].midpoint(sorted[last.div_ceil(2)]))
}

/// The smallest sample that `percent` of them do not exceed.
pub fn percentile(samples: &[f64], percent: usize) -> Option<f64> {
    sorted(samples).get((samples.len() * percent).div_ceil(100).saturating_sub(1)).copied()
}

/// The range over the median, of two or more samples.
pub fn spread(samples: &[f64]) -> Option<f64> {
    let [least, .., most] = sorted(samples)[..] else { return None };
    median(samples).filter(|&median| median > 0.0).map(|median| (most - least) / median)
}

/// The quotient of two positive figures; no other can enter a geometric mean.
pub fn ratio(figure: f64, base: f64) -> Option<f64> {
    (figure > 0.0 && base > 0.0).then(|| figure / base)
}

/// The mean in which a gain and an equal loss cancel.
pub fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    mean(&ratios.iter().map(|ratio| ratio.ln()).collect::<Vec<_>>()).map(f64::exp)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_agrees_with_the_tables_of_students_t() {
        // Each has a standard error of 1, so that its interval is the table's entry.
        let five = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|sample| sample * 2f64.sqrt());
        for (samples, entry) in [(&[4.0, 6.0][..], 12.706), (&five, 2.776)] {
            assert!((Estimate::of(samples).unwrap().ci95.unwrap() - entry).abs() < 1e-3);
        }
        assert_eq!(Estimate::of(&[7.0]), Some(Estimate { mean: 7.0, ci95: None }));
        assert_eq!(Estimate::of(&[]), None);
    }

    #[test]
    fn the_median_is_the_middle_or_between_the_two() {
        assert_eq!(median(&[9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), Some(3.0));
        assert_eq!(median(&[]), None);
    }

    #[test]
    fn a_percentile_is_the_nearest_rank() {
        let samples: Vec<_> = (1..=200).rev().map(f64::from).collect();
        assert_eq!(percentile(&samples, 99), Some(198.0));
        assert_eq!(percentile(&[7.0], 99), Some(7.0));
        assert_eq!(percentile(&[], 99), None);
    }

    #[test]
    fn a_spread_needs_two_samples_and_a_median_above_zero() {
        assert_eq!(spread(&[110.0, 90.0, 100.0]), Some(0.2));
        assert_eq!(spread(&[100.0]), None);
        assert_eq!(spread(&[0.0, 0.0]), None);
    }

    #[test]
    fn a_gain_and_an_equal_loss_cancel_in_the_geometric_mean() {
        assert!((geometric_mean(&[4.0, 0.25]).unwrap() - 1.0).abs() < 1e-12);
        assert_eq!(geometric_mean(&[]), None);
        assert_eq!((ratio(0.0, 1.0), ratio(1.0, 0.0)), (None, None));
    }
}
