//! The remembered set: the parts of old objects that may refer to young ones.

use std::io;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use gclab_timing::{Counter, Phase, PhaseTree};

use crate::{Address, Barrier, LogEntry, Memory, Pause, Setup, SideTable, Span, Store, Words};

/// The slots of an array that are remembered together.
const CARD: Words = Words(64);

/// The log entries that a worker merges at a time.
const ENTRIES_PER_TASK: usize = 1024;

/// A write barrier that remembers the old objects which the program writes to.
///
/// The collector marks each old object as [watched](crate::Header::watched). The first store of a
/// reference into one logs it and stops watching it, so later stores cost only the inlined test.
/// A long array stays watched and is remembered by *cards* of 64 slots instead, each logged once.
///
/// So between pauses every old object is either watched or in the log, and every old slot that a
/// store has pointed at a young object is covered by the log.
#[derive(Debug)]
pub struct RememberedSet {
    memory: Memory,
    /// Whether a card is in the log, by the address of its first slot. An array's last card takes
    /// the odd slots too, so no two cards start within `CARD` words of each other.
    dirty: SideTable<AtomicU8>,
}

impl RememberedSet {
    /// An empty set.
    pub fn new(setup: &mut Setup) -> io::Result<RememberedSet> {
        Ok(RememberedSet { memory: setup.memory().clone(), dirty: setup.side_table(CARD)? })
    }

    fn dirty_flag(&self, card: Address) -> &AtomicU8 {
        &self.dirty[card.word_index() / CARD.count()]
    }

    /// The slots that a log entry stands for.
    pub fn slots(&self, entry: LogEntry) -> Span {
        let slots = self.memory.object(entry.object).slots;
        if entry.slot == Address::NULL {
            return slots;
        }
        let rest = Span { start: entry.slot, end: slots.end };
        if rest.len() < CARD * 2 { rest } else { rest.split(CARD).0 }
    }

    /// Empties the set into batches of slots for a young collection to scan, and watches its
    /// objects and cards again.
    pub fn merge(&self, pause: &Pause, phases: &MergePhases) -> Vec<Vec<Span>> {
        let _timer = pause.times.time(phases.section);
        let batches: Vec<_> = pause.log.chunks(ENTRIES_PER_TASK).collect();
        pause.share_out(phases.section, phases.buffers, batches.len(), |batch, _, times| {
            times.count(phases.entries, batches[batch].len() as u64);
            batches[batch].iter().map(|&entry| self.take(entry)).collect()
        })
    }

    fn take(&self, entry: LogEntry) -> Span {
        if entry.slot == Address::NULL {
            self.memory.set_header(entry.object, self.memory.header(entry.object).watched());
        } else {
            self.dirty_flag(entry.slot).store(0, Relaxed);
        }
        self.slots(entry)
    }

    /// Empties the set for a full collection, which must watch each object that it keeps.
    pub fn discard(&self, log: &[LogEntry]) {
        for entry in log.iter().filter(|entry| entry.slot != Address::NULL) {
            self.dirty_flag(entry.slot).store(0, Relaxed);
        }
    }
}

impl Barrier for RememberedSet {
    // Two mutators that race here both log the object or the card, which does no harm.
    fn before_store(&self, store: Store, log: &mut Vec<LogEntry>) {
        if store.new.reference().is_none() {
            return;
        }
        let object = self.memory.object(store.object);
        let cards = object.slots.len().0 / CARD.0;
        if cards < 2 {
            self.memory.set_header(store.object, object.header.unwatched());
            log.push(LogEntry { object: store.object, slot: Address::NULL });
            return;
        }
        let index = ((store.slot - object.slots.start).0 / CARD.0).min(cards - 1);
        let card = object.slots.start + CARD * index;
        if self.dirty_flag(card).load(Relaxed) == 0 {
            self.dirty_flag(card).store(1, Relaxed);
            log.push(LogEntry { object: store.object, slot: card });
        }
    }
}

/// The phases that [`RememberedSet::merge`] records.
#[derive(Clone, Copy, Debug)]
pub struct MergePhases {
    section: Phase,
    buffers: Phase,
    entries: Counter,
}

impl MergePhases {
    /// Adds Merge Heap Roots to a young collection's phases.
    pub fn declare(tree: &mut PhaseTree) -> MergePhases {
        let section = tree.serial(Phase::PAUSE, "Merge Heap Roots");
        let buffers = tree.parallel(section, "Log Buffers");
        MergePhases { section, buffers, entries: tree.counter(buffers, "Dirty Entries") }
    }
}
