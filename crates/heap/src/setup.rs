//! What a collector is given, and what it declares, when a heap is built.

use std::fmt::Display;
use std::io;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use gclab_timing::{ByteSize, Phase, PhaseTree};

use crate::{Memory, SetupError, SideTable, TableEntry, Words, WorkClock};

/// A kind of collection that a collector has declared, such as young or full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind(usize);

impl Kind {
    /// The kind that was declared first.
    pub const FIRST: Kind = Kind(0);
}

/// The phases of one kind of collection, and those among them that the runtime records.
#[derive(Debug)]
pub struct KindFrame {
    /// All the phases.
    pub tree: Arc<PhaseTree>,
    /// The phase that precedes the collector's work.
    pub prologue: Phase,
    /// The part of it spent waiting for mutators to stop.
    pub time_to_safepoint: Phase,
    /// The part of it spent retiring the collecting thread's allocation buffers.
    pub prepare_tlabs: Phase,
    /// The part of it spent listing the roots and the barrier's log for the collector.
    pub gather_roots: Phase,
    /// After the collector's work: giving the updated roots back, and finding those of the stacks
    /// that the next young collection can skip.
    pub restore_roots: Phase,
    /// Queueing objects for finalization, and finding the weak entries that it can skip.
    pub settle_weak_tables: Phase,
    /// Changing the size of a growing heap.
    pub resize: Phase,
    /// Finding room for the object whose allocation failed.
    pub retry_allocation: Phase,
    /// Whether the collector only [estimates](Setup::estimates_promotion) what this kind promotes.
    pub promoted_is_estimate: bool,
    /// Whether this kind may move objects, as it may unless it is [declared](Setup::never_moves) not to.
    pub may_move: bool,
}

/// All that a collector declared while it was built, for the runtime.
#[derive(Debug, Default)]
pub struct Declarations {
    kinds: Vec<KindFrame>,
    clocks: Vec<Arc<WorkClock>>,
    /// For each side table, the size of an entry and the words that it covers.
    side_tables: Vec<(usize, Words)>,
}

impl Declarations {
    /// The phases of a kind of collection, if that kind was declared.
    pub fn frame(&self, kind: Kind) -> Option<&KindFrame> {
        self.kinds.get(kind.0)
    }

    /// The clocks of the work outside pauses.
    pub fn clocks(&self) -> &[Arc<WorkClock>] {
        &self.clocks
    }

    /// The size of the side tables that cover `capacity` words.
    pub fn side_table_size(&self, capacity: Words) -> ByteSize {
        let size = |&(entry, covers): &(usize, Words)| entry * (capacity.count() / covers.count());
        ByteSize(self.side_tables.iter().map(size).sum::<usize>() as u64)
    }
}

/// The argument of a collector's constructor.
#[derive(Debug)]
pub struct Setup {
    memory: Memory,
    capacity: Words,
    options: Vec<(&'static str, String)>,
    declared: Declarations,
}

impl Setup {
    /// The set-up of a collector that starts with `capacity` words of `memory`.
    pub fn new(memory: Memory, capacity: Words) -> Setup {
        Setup { memory, capacity, options: Vec::new(), declared: Declarations::default() }
    }

    /// The same, with a value for each of the collector's options.
    pub fn with_options(self, options: Vec<(&'static str, String)>) -> Setup {
        Setup { options, ..self }
    }

    /// The value of an option, which must be in `range`.
    ///
    /// # Panics
    /// If the collector's [`options`](crate::CollectorSpec::options) do not list it.
    pub fn option<T>(&self, name: &'static str, range: RangeInclusive<T>) -> Result<T, SetupError>
    where
        T: FromStr + PartialOrd + Display,
    {
        self.option_with(name, |text| {
            let value = text.parse().ok().filter(|value| range.contains(value));
            value.ok_or_else(|| format!("it must be from {} to {}", range.start(), range.end()))
        })
    }

    /// The value of an option, as `parse` reads it.
    ///
    /// # Panics
    /// As for [`option`](Setup::option).
    pub fn option_with<T, E: Display>(
        &self,
        name: &'static str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, SetupError> {
        let Some((_, value)) = self.options.iter().find(|(declared, _)| *declared == name) else {
            panic!("the collector reads the option '{name}', but its spec does not list it");
        };
        parse(value).map_err(|reason| SetupError::Option {
            name,
            value: value.clone(),
            reason: reason.to_string(),
        })
    }

    /// The heap's memory, all of which is free.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// How much of it to use until [`Collector::resize`](crate::Collector::resize) says otherwise.
    pub fn capacity(&self) -> Words {
        self.capacity
    }

    /// Declares a kind of collection. Its first phase is named `prologue` and holds the runtime's
    /// own work; `declare` adds the collector's phases after it, and gives back their handles.
    pub fn kind<P>(
        &mut self,
        name: &'static str,
        prologue: &'static str,
        declare: impl FnOnce(&mut PhaseTree) -> P,
    ) -> (Kind, P) {
        let mut tree = PhaseTree::new(name);
        let prologue = tree.serial(Phase::PAUSE, prologue);
        let time_to_safepoint = tree.serial(prologue, "Time To Safepoint");
        let prepare_tlabs = tree.serial(prologue, "Prepare TLABs");
        let gather_roots = tree.serial(prologue, "Gather Roots");
        let phases = declare(&mut tree);
        let restore_roots = tree.serial(Phase::PAUSE, "Restore Roots");
        let [settle_weak_tables, resize, retry_allocation] =
            ["Settle Weak Tables", "Resize Heap", "Retry Allocation"].map(|name| {
                let phase = tree.serial(Phase::PAUSE, name);
                tree.optional(phase);
                phase
            });
        self.declared.kinds.push(KindFrame {
            tree: Arc::new(tree),
            prologue,
            time_to_safepoint,
            prepare_tlabs,
            gather_roots,
            restore_roots,
            settle_weak_tables,
            resize,
            retry_allocation,
            promoted_is_estimate: false,
            may_move: true,
        });
        (Kind(self.declared.kinds.len() - 1), phases)
    }

    /// Declares that what collections of this kind [promote](crate::Outcome::promoted) is estimated
    /// from a sample, so that the figures say so.
    pub fn estimates_promotion(&mut self, kind: Kind) {
        self.declared.kinds[kind.0].promoted_is_estimate = true;
    }

    /// Declares that collections of this kind move no object. That saves the runtime from copying
    /// many roots back after each.
    pub fn never_moves(&mut self, kind: Kind) {
        self.declared.kinds[kind.0].may_move = false;
    }

    /// Declares work that is done outside pauses, to be shown in the dump under `name`.
    pub fn work_clock(&mut self, name: &'static str) -> Arc<WorkClock> {
        let clock = Arc::new(WorkClock::new(name));
        self.declared.clocks.push(Arc::clone(&clock));
        clock
    }

    /// A table with an entry for every `covers` words of the heap, and one for its end address.
    /// The dump reports its size. Entries for [decommitted](Memory::decommit) memory may turn to zero.
    pub fn side_table<T: TableEntry>(&mut self, covers: Words) -> io::Result<SideTable<T>> {
        self.declared.side_tables.push((size_of::<T>(), covers));
        let table =
            SideTable::new(self.memory.span().end.word_index().div_ceil(covers.count()) + 1)?;
        self.memory.cover_with(&table, covers);
        Ok(table)
    }

    /// Ends the set-up. A collector that has declared no kind of collection gets one, called Full.
    pub fn finish(mut self) -> Declarations {
        if self.declared.kinds.is_empty() {
            self.kind("Full", "Prepare", |_| ());
        }
        self.declared
    }
}
