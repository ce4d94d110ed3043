//! How much the mutators can be given before the marking must be over.
//!
//! That is the heap's planned size, less what is in it. Free memory that is in pieces too small to
//! use makes no difference while the heap can expand to make up for it.

use gclab_heap::Words;

/// How much of what an allocation failure left unused is still distrusted one cycle later.
const MEMORY: f64 = 0.75;

#[derive(Debug)]
pub(crate) struct Budget {
    capacity: Words,
    limit: Words,
    /// What the last collection retained, and all that has been handed out since.
    occupied: Words,
    /// The free memory that the last survey found in no hole.
    outside_holes: Words,
    /// The holes that have proved too small for what the program asks for.
    too_small: Words,
}

impl Budget {
    pub(crate) fn new(capacity: Words, limit: Words) -> Budget {
        let [occupied, outside_holes, too_small] = [Words::ZERO; 3];
        Budget { capacity, limit, occupied, outside_holes, too_small }
    }

    /// The words that are left. It is negative once the heap has had to expand.
    pub(crate) fn free(&self) -> f64 {
        let usable = self.limit.saturating_sub(self.outside_holes).saturating_sub(self.too_small);
        f64::from(self.capacity.min(usable).0) - f64::from(self.occupied.0)
    }

    pub(crate) fn resize(&mut self, capacity: Words) {
        self.capacity = capacity;
    }

    pub(crate) fn spend(&mut self, size: Words) {
        self.occupied += size;
    }

    pub(crate) fn surveyed(&mut self, outside_holes: Words) {
        self.outside_holes = outside_holes;
    }

    /// `refused` is the request that found no hole, if the cycle was cut short by one.
    pub(crate) fn after_marking(&mut self, retained: Words, refused: Option<Words>) {
        let unused =
            refused.map_or(Words::ZERO, |size| Words(self.free() as u32).saturating_sub(size));
        let remembered = Words((f64::from(self.too_small.0) * MEMORY) as u32);
        // One large request says little about the rest, so half is always trusted.
        self.too_small = (remembered + unused).min(self.limit.saturating_sub(retained) / 2);
        self.occupied = retained;
    }

    pub(crate) fn after_compaction(&mut self, live: Words) {
        *self = Budget { occupied: live, ..Budget::new(self.capacity, self.limit) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fragments_count_only_as_far_as_the_heap_cannot_expand() {
        let free = |limit| {
            let mut budget = Budget::new(Words(1000), Words(limit));
            budget.after_marking(Words(300), None);
            budget.surveyed(Words(200));
            budget.spend(Words(50));
            budget.free()
        };
        assert_eq!([1000, 1150, 4000].map(free), [450.0, 600.0, 650.0]);
    }

    #[test]
    fn memory_that_a_failure_left_unused_is_distrusted_for_a_while() {
        let mut budget = Budget::new(Words(1000), Words(1000));
        budget.spend(Words(790));
        let free = [Some(Words(10)), None, None].map(|refused| {
            budget.after_marking(Words(300), refused);
            budget.free()
        });
        assert_eq!(free, [500.0, 550.0, 588.0]);
        budget.after_compaction(Words(300));
        assert_eq!(budget.free(), 700.0);
    }
}
