//! Summaries of samples. Each is `None` where it is undefined.

fn sorted(samples: &[f64]) -> Vec<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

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

pub fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    let logarithms: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (!ratios.is_empty()).then(|| (logarithms / ratios.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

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
