//! The number of each object that a walk has found, by address.

use rustc_hash::FxHashMap;

use crate::Address;

const PAGE: usize = 256;

/// Neighbouring objects tend to be found together, so they share a page of entries. That also puts
/// them in order with only the pages to sort.
#[derive(Debug, Default)]
pub(super) struct Numbers {
    /// An entry is zero, or one more than the number of the object that starts at its word.
    pages: FxHashMap<usize, Box<[u32; PAGE]>>,
}

impl Numbers {
    pub(super) fn get(&self, object: Address) -> Option<usize> {
        let word = object.word_index();
        (self.pages.get(&(word / PAGE))?[word % PAGE] as usize).checked_sub(1)
    }

    pub(super) fn insert(&mut self, object: Address, number: usize) {
        let word = object.word_index();
        let page = self.pages.entry(word / PAGE).or_insert_with(|| Box::new([0; PAGE]));
        page[word % PAGE] = number as u32 + 1;
    }

    /// All the numbers, lowest address first.
    pub(super) fn by_address(&self) -> impl Iterator<Item = usize> {
        let mut pages: Vec<_> = self.pages.iter().collect();
        pages.sort_unstable_by_key(|&(page, _)| page);
        let entries = pages.into_iter().flat_map(|(_, entries)| entries.iter());
        entries.filter_map(|&entry| (entry as usize).checked_sub(1))
    }
}
