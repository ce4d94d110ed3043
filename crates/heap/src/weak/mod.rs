//! All that refers to objects without keeping them alive.

mod ephemerons;
mod process;
mod table;

use std::any::Any;
use std::sync::{Arc, Weak};

use gclab_timing::ByteSize;
use parking_lot::Mutex;

pub use self::process::WeakPhases;
use self::table::{Map, Table};
use crate::{Address, Memory, Stopwatch, Words};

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
}

/// What a collection found dead, for the runtime to deal with.
#[derive(Debug, Default)]
pub struct Harvest {
    /// The objects that were kept for finalization, each with its queue.
    pub finalizable: Vec<(Address, Opaque)>,
    /// The values that dead objects owned.
    pub owned: Vec<Opaque>,
}

/// A heap's weak references, ephemerons, finalizable objects, identity hashes and owned values.
///
/// To a collector a weak reference or an ephemeron is an object with no slots. Each is listed here,
/// so the tracing loop never tests for one, and one routine serves every collector: see
/// [`process`](WeakTables::process). The other methods are for the runtime.
#[derive(Debug, Default)]
pub struct WeakTables(Mutex<Tables>);

#[derive(Debug, Default)]
struct Tables {
    weak_references: Table<()>,
    ephemerons: Table<()>,
    finalizable: Table<Weak<dyn Any + Send + Sync>>,
    hashes: Map<u64>,
    owners: Map<Opaque>,
    hashes_given: u64,
    harvest: Harvest,
    processed: bool,
}

impl WeakTables {
    /// Lists a new object of [`Layout::Weak`](crate::Layout::Weak).
    pub fn add_weak_reference(&self, object: Address) {
        self.0.lock().weak_references.entries.push((object, ()));
    }

    /// Lists a new object of [`Layout::Ephemeron`](crate::Layout::Ephemeron).
    pub fn add_ephemeron(&self, object: Address) {
        self.0.lock().ephemerons.entries.push((object, ()));
    }

    /// Has `object` kept, and harvested with `queue`, when it is found dead, unless the queue has
    /// been dropped by then.
    pub fn add_finalizable(&self, object: Address, queue: &Opaque) {
        self.0.lock().finalizable.entries.push((object, Arc::downgrade(queue)));
    }

    /// Has the new `object` own `value`.
    pub fn add_owner(&self, object: Address, value: Opaque) {
        self.0.lock().owners.table.entries.push((object, value));
    }

    /// The value that `object` owns. `indexing` is started if the search has much to index first.
    pub fn owned(&self, object: Address, indexing: &mut Option<Stopwatch>) -> Option<Opaque> {
        self.0.lock().owners.get(object, indexing).cloned()
    }

    /// A number that is `object`'s for life, and no other's. `indexing` is as for
    /// [`owned`](Self::owned).
    pub fn identity_hash(&self, object: Address, indexing: &mut Option<Stopwatch>) -> u64 {
        let tables = &mut *self.0.lock();
        if let Some(&hash) = tables.hashes.get(object, indexing) {
            return hash;
        }
        tables.hashes_given += 1;
        // Both steps are reversible, so different counts give different hashes.
        let spread = tables.hashes_given.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        tables.hashes.table.entries.push_mut((object, spread ^ spread >> 32)).1
    }

    /// The dead values of live ephemerons whose keys are alive: what [`process`](Self::process)
    /// would keep first. A concurrent collector can trace from them before it comes to that.
    pub fn due_values(&self, memory: &Memory, is_live: impl Fn(Address) -> bool) -> Vec<Address> {
        let tables = self.0.lock();
        let has_key = |&it: &Address| memory.load(it + KEY).reference().is_none_or(&is_live);
        let ephemerons = tables.ephemerons.entries.iter().map(|&(ephemeron, ())| ephemeron);
        let holders = ephemerons.filter(|&it| is_live(it)).filter(has_key);
        let values = holders.filter_map(|it| memory.load(it + VALUE).reference());
        values.filter(|&value| !is_live(value)).collect()
    }

    /// Whether there is anything to process.
    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    /// Whether [`finish`](Self::finish) has nothing to do.
    pub fn is_unused(&self) -> bool {
        let tables = self.0.lock();
        tables.is_empty()
            && tables.harvest.finalizable.is_empty()
            && tables.harvest.owned.is_empty()
    }

    /// The memory that the tables take, less the owned values themselves.
    pub fn size(&self) -> ByteSize {
        let Tables { weak_references, ephemerons, finalizable, hashes, owners, .. } =
            &*self.0.lock();
        weak_references.size()
            + ephemerons.size()
            + finalizable.size()
            + hashes.size()
            + owners.size()
    }

    /// Ends a collection. Gives `None` if there was something to process and that was not done.
    pub fn finish(&self, memory: &Memory, is_young: impl Fn(Address) -> bool) -> Option<Harvest> {
        let tables = &mut *self.0.lock();
        if !std::mem::take(&mut tables.processed) && !tables.is_empty() {
            return None;
        }
        let holds_young = |word| memory.load(word).reference().is_some_and(&is_young);
        tables.weak_references.settle(|weak| is_young(weak) || holds_young(weak + KEY));
        tables
            .ephemerons
            .settle(|it| is_young(it) || holds_young(it + KEY) || holds_young(it + VALUE));
        tables.finalizable.settle(&is_young);
        tables.hashes.table.settle(&is_young);
        tables.owners.table.settle(&is_young);
        Some(std::mem::take(&mut tables.harvest))
    }
}

impl Tables {
    fn is_empty(&self) -> bool {
        self.weak_references.entries.is_empty()
            && self.ephemerons.entries.is_empty()
            && self.finalizable.entries.is_empty()
            && self.hashes.table.entries.is_empty()
            && self.owners.table.entries.is_empty()
    }
}
