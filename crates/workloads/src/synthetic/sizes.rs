//! The distribution of object sizes.

use std::ops::RangeInclusive;

use super::objects::{ArrayLayout, WORD_BYTES};
use super::quota::Quota;
use crate::Random;

/// How many values [`Random::draw`] has.
pub(super) const DRAWS: f64 = (1 << 30) as f64;

/// Sizes that are log-uniform by bytes: each doubling of the size gets the same share of the bytes.
///
/// The density of objects then falls with the square of their size, so its reciprocal is uniform.
/// A draw takes one division, which unlike a logarithm gives the same result on every machine.
#[derive(Clone)]
struct LogUniform {
    /// The reciprocal of the least size.
    start: f64,
    /// How much that falls for each value of a draw.
    slope: f64,
    /// Each size is drawn one turn ahead, so that no allocation waits for the division.
    next: u32,
}

impl LogUniform {
    fn new(sizes: &RangeInclusive<u32>) -> LogUniform {
        let [start, end] = [sizes.start(), sizes.end()].map(|&size| f64::from(size).recip());
        LogUniform { start, slope: (start - end) / DRAWS, next: round_to_word(*sizes.start()) }
    }

    fn draw(&mut self, random: &mut Random) -> u32 {
        let size = (self.start - self.slope * f64::from(random.draw())).recip();
        std::mem::replace(&mut self.next, round_to_word(size as u32))
    }
}

/// Rounds a size to the nearest whole number of words.
fn round_to_word(bytes: u32) -> u32 {
    (bytes + WORD_BYTES / 2) / WORD_BYTES * WORD_BYTES
}

/// A stream of arrays: those of the usual sizes, with large ones among them.
#[derive(Clone)]
pub(super) struct SizeMix {
    usual: LogUniform,
    large: LogUniform,
    /// Whether the next array is large.
    large_bytes: Quota,
    /// Whether the next array has slots.
    with_slots: Quota,
}

impl SizeMix {
    /// `large_share` is a share of the bytes, and `slots_share` of the arrays.
    pub(super) fn new(
        usual: &RangeInclusive<u32>,
        large: &RangeInclusive<u32>,
        large_share: f64,
        slots_share: f64,
    ) -> SizeMix {
        SizeMix {
            usual: LogUniform::new(usual),
            large: LogUniform::new(large),
            large_bytes: Quota::new(large_share, 0),
            with_slots: Quota::new(slots_share, 0),
        }
    }

    #[inline]
    pub(super) fn draw(&mut self, random: &mut Random) -> ArrayLayout {
        let sizes = if self.large_bytes.is_due() { &mut self.large } else { &mut self.usual };
        let layout = ArrayLayout { bytes: sizes.draw(random), has_slots: self.with_slots.is_due() };
        self.large_bytes.record(layout.bytes);
        self.with_slots.record(1);
        layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the bytes of a million arrays that those of each range of sizes have.
    fn shares<const N: usize>(mut mix: SizeMix, ranges: [RangeInclusive<u32>; N]) -> [f64; N] {
        let random = &mut Random(1);
        let sizes: Vec<_> = (0..1_000_000).map(|_| mix.draw(random).bytes).collect();
        let bytes = |range: RangeInclusive<u32>| -> f64 {
            sizes.iter().filter(|size| range.contains(size)).copied().map(f64::from).sum()
        };
        ranges.map(|range| (100.0 * bytes(range) / bytes(0..=u32::MAX)).round() / 100.0)
    }

    #[test]
    fn each_doubling_of_the_size_gets_the_same_share_of_the_bytes() {
        let mix = SizeMix::new(&(256..=4096), &(16..=16), 0.0, 0.0);
        assert_eq!(shares(mix, [256..=511, 512..=1023, 1024..=2047, 2048..=4096]), [0.25; 4]);
    }

    #[test]
    fn large_arrays_get_their_share_of_the_bytes() {
        let mix = SizeMix::new(&(20..=20), &(4096..=8192), 0.3, 0.0);
        assert_eq!(shares(mix, [20..=20, 4096..=8192]), [0.7, 0.3]);
    }
}
