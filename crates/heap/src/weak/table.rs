//! Lists of objects that follow them without keeping them alive.

use gclab_timing::ByteSize;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::{Address, Stopwatch};

/// Indexing fewer entries than this takes too little time to be noticed.
const WORTH_TIMING: usize = 256;

/// Objects, each with a `T`.
#[derive(Debug)]
pub(super) struct Table<T> {
    pub(super) entries: Vec<(Address, T)>,
    /// The first entries involve only old objects, so a young collection skips them.
    settled: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { entries: Vec::new(), settled: 0 }
    }
}

impl<T> Table<T> {
    pub(super) fn size(&self) -> ByteSize {
        ByteSize::of_vec(&self.entries)
    }

    /// The entries that a collection must look at.
    pub(super) fn within(&self, scope: Scope) -> &[(Address, T)] {
        &self.entries[self.start(scope)..]
    }

    fn start(&self, scope: Scope) -> usize {
        if scope == Scope::Young { self.settled } else { 0 }
    }

    /// Moves each entry in `scope` to the address that `follow` gives. Those for which it gives
    /// none are removed and passed to `removed`.
    pub(super) fn sweep(
        &mut self,
        scope: Scope,
        mut follow: impl FnMut(Address) -> Option<Address>,
        removed: impl FnMut((Address, T)),
    ) {
        self.settled = self.start(scope);
        let is_gone =
            |(object, _): &mut (Address, T)| follow(*object).map(|now| *object = now).is_none();
        self.entries.extract_if(self.settled.., is_gone).for_each(removed);
        if scope == Scope::Full {
            self.entries.shrink_to(4 * self.entries.len());
        }
    }

    /// Sets aside the entries that young collections need not look at any more.
    pub(super) fn settle(&mut self, is_young: impl Fn(Address) -> bool) {
        for index in self.settled..self.entries.len() {
            if !is_young(self.entries[index].0) {
                self.entries.swap(self.settled, index);
                self.settled += 1;
            }
        }
    }
}

/// A table in which an object's entry can be found. The index is mended by the first search after
/// a collection, so that is not part of the pause.
#[derive(Debug)]
pub(super) struct Map<T> {
    pub(super) table: Table<T>,
    /// Where each of the table's first entries is.
    index: FxHashMap<Address, usize>,
}

impl<T> Default for Map<T> {
    fn default() -> Self {
        Map { table: Table::default(), index: FxHashMap::default() }
    }
}

impl<T> Map<T> {
    pub(super) fn size(&self) -> ByteSize {
        self.table.size() + ByteSize((self.index.capacity() * size_of::<(Address, usize)>()) as u64)
    }

    pub(super) fn get(&mut self, object: Address, indexing: &mut Option<Stopwatch>) -> Option<&T> {
        let unindexed = self.table.entries.iter().enumerate().skip(self.index.len());
        if unindexed.len() >= WORTH_TIMING || self.table.entries.len() > self.index.capacity() {
            *indexing = Some(Stopwatch::start());
        }
        self.index.extend(unindexed.map(|(position, (object, _))| (*object, position)));
        Some(&self.table.entries[*self.index.get(&object)?].1)
    }

    /// As for [`Table::sweep`].
    pub(super) fn sweep(
        &mut self,
        scope: Scope,
        follow: impl FnMut(Address) -> Option<Address>,
        removed: impl FnMut((Address, T)),
    ) {
        match scope {
            Scope::Full => self.index = FxHashMap::default(),
            Scope::Young => self.table.within(scope).iter().for_each(|(object, _)| {
                self.index.remove(object);
            }),
        }
        self.table.sweep(scope, follow, removed);
    }
}
