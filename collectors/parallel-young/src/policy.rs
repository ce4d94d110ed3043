//! Whether young collections are worth doing.
//!
//! A young collection copies what survives it, and spares later full collections only what does
//! not. So when much survives, it is cheaper to give eden all of the free memory and always compact.

use gclab_heap::Words;

/// What a full collection costs for each live word, where a young one's copy costs one.
const COST_OF_COMPACTING: f64 = 1.5;
/// What it costs for each free word, in passes over the bitmap.
const COST_OF_FREE_MEMORY: f64 = 0.15;
/// One collection with many survivors is only a program building its data.
const LOSSES_TO_STOP: u32 = 2;

#[derive(Debug, Default)]
pub(crate) struct Policy {
    /// How many collections in a row have found that a young one would not pay.
    losses: u32,
}

impl Policy {
    pub(crate) fn young_pays(&self) -> bool {
        self.losses < LOSSES_TO_STOP
    }

    /// Notes that `survived` of the `young` words did, and that `old` and `free` words are left.
    pub(crate) fn follow(&mut self, survived: Words, young: Words, old: Words, free: Words) {
        // Without the room to promote, eden was about twice as large as a young collection's.
        let eden = f64::from(young.0) / if self.young_pays() { 1.0 } else { 2.0 };
        let survival = (f64::from(survived.0) / eden.max(1.0)).min(1.0);
        let full_cost = COST_OF_COMPACTING * f64::from(old.0) / f64::from(free.0).max(1.0)
            + COST_OF_FREE_MEMORY;
        let pays = survival < (1.0 - survival) * full_cost;
        self.losses = if pays { 0 } else { self.losses.saturating_add(1) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether young collections pay after each of these, in which so many of 100 words survive.
    fn verdicts<const N: usize>(old: u32, free: u32, survivors: [u32; N]) -> [bool; N] {
        let mut policy = Policy::default();
        survivors.map(|survived| {
            policy.follow(Words(survived), Words(100), Words(old), Words(free));
            policy.young_pays()
        })
    }

    #[test]
    fn young_collections_stop_after_two_losses_and_resume_only_at_much_lower_survival() {
        assert_eq!(
            verdicts(100, 200, [90, 10, 90, 60, 30, 20]),
            [true, true, true, false, false, true]
        );
    }

    #[test]
    fn in_a_tight_heap_they_pay_even_if_most_survives() {
        assert_eq!(verdicts(1000, 200, [80, 80, 80]), [true; 3]);
    }
}
