//! Finding the least size that is enough.

/// A search for the least size that fits, given that every larger one fits too.
///
/// ```
/// use gclab_compare::Bisection;
///
/// let search = Bisection { guess: 8, most: 4096, percent: 1 };
/// assert_eq!(search.least(|size| Ok::<_, ()>(size >= 67)), Ok(Some(67)));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Bisection {
    /// The size to try first. It is doubled until it fits.
    pub guess: u64,
    /// The largest size to try.
    pub most: u64,
    /// The search ends when a size that fails is within 1, or this percentage, of one that fits.
    pub percent: u64,
}

impl Bisection {
    /// The least size from 1 up that `fits`, if any does. An error ends the search.
    pub fn least<E>(self, mut fits: impl FnMut(u64) -> Result<bool, E>) -> Result<Option<u64>, E> {
        let (mut failed, mut enough) = (0, self.guess.min(self.most).max(1));
        while !fits(enough)? {
            if enough >= self.most {
                return Ok(None);
            }
            (failed, enough) = (enough, self.most.min(enough.saturating_mul(2)));
        }
        while enough - failed > (enough.saturating_mul(self.percent) / 100).max(1) {
            let middle = failed.midpoint(enough);
            if fits(middle)? { enough = middle } else { failed = middle }
        }
        Ok(Some(enough))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn least(guess: u64, need: u64) -> Option<u64> {
        Bisection { guess, most: 4096, percent: 1 }.least(|size| Ok::<_, ()>(size >= need)).unwrap()
    }

    #[test]
    fn bisection_finds_the_threshold_from_either_side() {
        assert_eq!([least(192, 1), least(192, 67), least(0, 67)], [Some(1), Some(67), Some(67)]);
        assert!((1000..=1010).contains(&least(600, 1000).unwrap()));
    }

    #[test]
    fn bisection_gives_up_at_the_largest_size() {
        assert_eq!([least(600, 5000), least(9000, 5000)], [None, None]);
    }
}
