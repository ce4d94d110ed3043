//! All that refers to objects without keeping them alive.

mod address_map;
mod cycle;
mod ephemerons;
mod pages;
mod pass;
mod process;
mod table;

use std::any::Any;
use std::sync::{Arc, Weak};

use gclab_timing::ByteSize;
use parking_lot::Mutex;

pub use self::cycle::WeakCycle;
use self::pages::Pages;
pub use self::process::WeakPhases;
use self::table::{Map, Table};
use crate::{Address, Memory, Words};

/// Where a weak reference has its target, and an ephemeron its key.
pub(crate) const KEY: Words = Words(1);
/// Where an ephemeron has its value.
pub(crate) const VALUE: Words = Words(2);

/// A Rust value that the tables hold for the runtime.
pub type Opaque = Arc<dyn Any + Send + Sync>;

/// The objects that a collection has looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The [young](crate::Collector::is_young) ones.
    Young,
    /// All.
    Full,
}

/// A collection that has traced from the roots, as [`WeakTables::process`] needs to see it. Objects
/// are named by their addresses from before the collection.
pub trait Survivors {
    /// Where `object` is now, unless it is dead so far. One outside the [`Scope`] is alive.
    fn find(&self, object: Address) -> Option<Address>;

    /// Keeps `object` after all, and everything that it reaches. Calls `reached` with each object
    /// that this keeps, and perhaps with others that are alive. Gives where `object` is now.
    fn keep(&mut self, object: Address, reached: &mut dyn FnMut(Address)) -> Address;

    /// The size of all that [`keep`](Survivors::keep) has kept. A growing heap makes no room for
    /// what only waits to be finalized, as far as this tells it.
    fn kept(&self) -> Words {
        Words::ZERO
    }
}

/// What the values of owners hold outside the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OwnedSizes {
    /// The sum of the sizes that were declared.
    pub declared: ByteSize,
    /// The values whose size was not.
    pub undeclared: u64,
}

/// A heap's weak references, ephemerons, finalizable objects, identity hashes and owned values: a
/// handle that is cheap to clone.
///
/// To a collector a weak reference or an ephemeron is an object with no slots. Each is listed here,
/// so the tracing loop never tests for one, and one routine serves every collector: see
/// [`process`](WeakTables::process), or [`WeakCycle`] for a concurrent one. The other methods are
/// for the runtime.
#[derive(Clone, Debug, Default)]
pub struct WeakTables(Arc<Mutex<Tables>>);

type Queue = Weak<dyn Any + Send + Sync>;

#[derive(Debug, Default)]
struct Tables {
    weak_references: Table<()>,
    ephemerons: Table<()>,
    finalizable: Table<Queue>,
    hashes: Map<u64>,
    owners: Map<(Opaque, Option<ByteSize>)>,
    hashes_given: u64,
    dead: Dead,
    processed: bool,
}

/// What collections have found dead, until the runtime deals with it.
#[derive(Debug, Default)]
struct Dead {
    /// The objects that were kept for finalization, each with its queue.
    finalizable: Pages<(Address, Queue)>,
    /// The size of all that the last collection kept only for those.
    kept: Words,
    values: Pages<Opaque>,
    /// What the other owners hold.
    owned: OwnedSizes,
}

impl Dead {
    fn add_value(&mut self, (value, size): (Opaque, Option<ByteSize>)) {
        self.owned.declared = self.owned.declared - size.unwrap_or_default();
        self.owned.undeclared -= u64::from(size.is_none());
        self.values.push(value);
    }
}

impl WeakTables {
    /// Lists a new object of [`Layout::Weak`](crate::Layout::Weak).
    pub fn add_weak_reference(&self, object: Address) {
        self.0.lock().weak_references.recent.push((object, ()));
    }

    /// Lists a new object of [`Layout::Ephemeron`](crate::Layout::Ephemeron).
    pub fn add_ephemeron(&self, object: Address) {
        self.0.lock().ephemerons.recent.push((object, ()));
    }

    /// Has `object` kept for `queue` when it is found dead, unless the queue has been dropped by then.
    pub fn add_finalizable(&self, object: Address, queue: &Opaque) {
        self.0.lock().finalizable.recent.push((object, Arc::downgrade(queue)));
    }

    /// Has the new `object` own `value`, which holds `size` outside the heap if that is known.
    pub fn add_owner(&self, object: Address, value: Opaque, size: Option<ByteSize>) {
        let Tables { owners, dead: Dead { owned, .. }, .. } = &mut *self.0.lock();
        owned.declared += size.unwrap_or_default();
        owned.undeclared += u64::from(size.is_none());
        owners.add(object, (value, size));
    }

    /// The value that `object` owns.
    pub fn owned(&self, object: Address) -> Option<Opaque> {
        self.0.lock().owners.values.get(object).map(|(value, _)| Arc::clone(value))
    }

    /// What the owners that have not been found dead hold.
    pub fn owned_sizes(&self) -> OwnedSizes {
        self.0.lock().dead.owned
    }

    /// A number that is `object`'s for life, and no other's.
    pub fn identity_hash(&self, object: Address) -> u64 {
        let tables = &mut *self.0.lock();
        if let Some(&hash) = tables.hashes.values.get(object) {
            return hash;
        }
        tables.hashes_given += 1;
        // Both steps are reversible, so different counts give different hashes.
        let spread = tables.hashes_given.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        tables.hashes.add(object, spread ^ spread >> 32);
        spread ^ spread >> 32
    }

    /// Whether there is nothing to process.
    pub fn is_empty(&self) -> bool {
        self.0.lock().count(Scope::Full) == 0
    }

    /// How many entries a collection of `scope` has to process.
    pub fn count(&self, scope: Scope) -> usize {
        self.0.lock().count(scope)
    }

    /// Whether any object or value waits to be taken.
    pub fn has_dead(&self) -> bool {
        let dead = &self.0.lock().dead;
        !dead.finalizable.is_empty() || !dead.values.is_empty()
    }

    /// Some of the objects that were kept for finalization, each with its queue. They are no roots,
    /// so all must be taken before the next collection.
    pub fn take_finalizable(&self) -> Option<impl Iterator<Item = (Address, Opaque)> + use<>> {
        let page = self.0.lock().dead.finalizable.pop_page()?.into_iter();
        Some(page.filter_map(|(object, queue)| Some((object, queue.upgrade()?))))
    }

    /// Some of the values that dead objects owned.
    pub fn take_dead_values(&self) -> Option<Vec<Opaque>> {
        self.0.lock().dead.values.pop_page()
    }

    /// Puts back those that there was no time to drop.
    pub fn return_dead_values(&self, values: Vec<Opaque>) {
        self.0.lock().dead.values.extend(values);
    }

    /// Drops every owned value now, on this thread, whoever else has a handle to the tables.
    pub fn drop_values(&self) {
        let mut tables = self.0.lock();
        let values = (std::mem::take(&mut tables.owners), std::mem::take(&mut tables.dead.values));
        drop(tables);
        drop(values);
    }

    /// About the memory that the tables take, less the owned values themselves.
    pub fn size(&self) -> ByteSize {
        let Tables { weak_references, ephemerons, finalizable, hashes, owners, .. } =
            &*self.0.lock();
        weak_references.size()
            + ephemerons.size()
            + finalizable.size()
            + hashes.size()
            + owners.size()
    }

    /// Ends a collection, and gives the size of what it kept only for finalization. `None` means
    /// that there was something to process and that this was not done.
    pub fn finish(&self) -> Option<Words> {
        let tables = &mut *self.0.lock();
        let is_done = std::mem::take(&mut tables.processed) || tables.count(Scope::Full) == 0;
        is_done.then(|| std::mem::take(&mut tables.dead.kept))
    }

    /// After that, sets aside the entries that young collections need not look at.
    pub fn settle(&self, memory: &Memory, is_young: impl Fn(Address) -> bool) {
        let tables = &mut *self.0.lock();
        let holds_young = |word| memory.load(word).reference().is_some_and(&is_young);
        tables.weak_references.settle(|weak| is_young(weak) || holds_young(weak + KEY));
        tables
            .ephemerons
            .settle(|it| is_young(it) || holds_young(it + KEY) || holds_young(it + VALUE));
        tables.finalizable.settle(&is_young);
        tables.hashes.table.settle(&is_young);
        tables.owners.table.settle(&is_young);
    }
}

impl Tables {
    fn count(&self, scope: Scope) -> usize {
        let lists =
            [&self.weak_references, &self.ephemerons, &self.hashes.table, &self.owners.table];
        lists.iter().map(|list| list.count(scope)).sum::<usize>() + self.finalizable.count(scope)
    }
}
