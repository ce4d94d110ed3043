//! Lists and maps of objects, which follow them without keeping them alive.

use gclab_timing::ByteSize;

use super::Scope;
use super::address_map::AddressMap;
use super::pages::Pages;
use crate::Address;

/// Objects, each with a `T`.
#[derive(Debug)]
pub(super) struct Table<T> {
    /// The entries that involve only old objects, which a young collection skips.
    settled: Pages<(Address, T)>,
    pub(super) recent: Pages<(Address, T)>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { settled: Pages::default(), recent: Pages::default() }
    }
}

impl<T> Table<T> {
    pub(super) fn size(&self) -> ByteSize {
        self.settled.size() + self.recent.size()
    }

    /// How many entries a collection must look at.
    pub(super) fn count(&self, scope: Scope) -> usize {
        self.recent.len() + if scope == Scope::Full { self.settled.len() } else { 0 }
    }

    /// Their objects.
    pub(super) fn objects(&self, scope: Scope) -> impl Iterator<Item = Address> {
        let settled = (scope == Scope::Full).then(|| self.settled.iter());
        settled.into_iter().flatten().chain(self.recent.iter()).map(|entry| entry.0)
    }

    /// Removes them.
    pub(super) fn take(&mut self, scope: Scope) -> Pages<(Address, T)> {
        let mut taken = Pages::default();
        if scope == Scope::Full {
            taken = std::mem::take(&mut self.settled);
        }
        taken.append(std::mem::take(&mut self.recent));
        taken
    }

    /// Moves each entry in `scope` to the address that `follow` gives. Those for which it gives
    /// none are removed and passed to `removed`.
    pub(super) fn sweep(
        &mut self,
        scope: Scope,
        mut follow: impl FnMut(Address) -> Option<Address>,
        mut removed: impl FnMut((Address, T)),
    ) {
        for (object, value) in self.take(scope).take_all() {
            match follow(object) {
                Some(now) => self.recent.push((now, value)),
                None => removed((object, value)),
            }
        }
    }

    /// Sets aside the entries that young collections need not look at any more.
    pub(super) fn settle(&mut self, is_young: impl Fn(Address) -> bool) {
        for entry in self.recent.take_all() {
            if is_young(entry.0) { &mut self.recent } else { &mut self.settled }.push(entry);
        }
    }
}

/// A table in which an object's value can be found.
#[derive(Debug)]
pub(super) struct Map<T> {
    pub(super) table: Table<()>,
    /// An object's value is removed once it has left the table.
    pub(super) values: AddressMap<T>,
}

impl<T> Default for Map<T> {
    fn default() -> Self {
        Map { table: Table::default(), values: AddressMap::default() }
    }
}

impl<T> Map<T> {
    pub(super) fn size(&self) -> ByteSize {
        self.table.size() + self.values.size()
    }

    pub(super) fn add(&mut self, object: Address, value: T) {
        self.table.recent.push((object, ()));
        self.values.insert(object, value);
    }

    /// As for [`Table::sweep`].
    pub(super) fn sweep(
        &mut self,
        scope: Scope,
        mut follow: impl FnMut(Address) -> Option<Address>,
        mut removed: impl FnMut(T),
    ) {
        // An object may move to where another was, so all leave before any arrives.
        let mut moved = Pages::default();
        for (object, ()) in self.table.take(scope).take_all() {
            match follow(object) {
                Some(now) if now == object => self.table.recent.push((object, ())),
                Some(now) => moved.extend(self.values.remove(object).map(|value| (now, value))),
                None => self.values.remove(object).into_iter().for_each(&mut removed),
            }
        }
        moved.take_all().for_each(|(object, value)| self.add(object, value));
    }
}
