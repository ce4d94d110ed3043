//! A series of any length, in bounded memory.

use std::time::Duration;

/// Something that can stand for itself and its successor.
pub(crate) trait Absorb {
    /// The most that a [`Thinned`] holds.
    const MOST: usize;

    fn absorb(&mut self, next: Self);
}

/// A moment stands for those just after it.
impl Absorb for Duration {
    const MOST: usize = 64;

    fn absorb(&mut self, _: Duration) {}
}

/// Each item stands for `stride` of those that were pushed, and the stride doubles as needed.
pub(crate) struct Thinned<T> {
    pub(crate) items: Vec<T>,
    pub(crate) stride: u64,
    pub(crate) pushed: u64,
}

impl<T> Default for Thinned<T> {
    fn default() -> Self {
        Thinned { items: Vec::new(), stride: 1, pushed: 0 }
    }
}

impl<T: Absorb> Thinned<T> {
    pub(crate) fn push(&mut self, item: T) {
        match self.items.last_mut() {
            Some(last) if !self.pushed.is_multiple_of(self.stride) => last.absorb(item),
            _ => self.items.push(item),
        }
        self.pushed += 1;
        if self.items.len() > T::MOST {
            self.halve();
        }
    }

    pub(crate) fn halve(&mut self) {
        let mut items = std::mem::take(&mut self.items).into_iter();
        while let Some(mut first) = items.next() {
            if let Some(second) = items.next() {
                first.absorb(second);
            }
            self.items.push(first);
        }
        self.stride *= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Absorb for u64 {
        const MOST: usize = 4;

        fn absorb(&mut self, next: u64) {
            *self += next;
        }
    }

    #[test]
    fn items_stand_for_equal_stretches_and_nothing_is_lost() {
        let mut counts = Thinned::default();
        (0..1000).for_each(|_| counts.push(1u64));
        assert_eq!((counts.stride, counts.items), (256, vec![256, 256, 256, 232]));
    }
}
