//! Deferred reference counting, after Deutsch and Bobrow, with a backup trace.
//!
//! An object's count is the number of slots of *counted* objects that refer to it. Roots are left
//! out, so a count of zero only makes an object a suspect. A new object is not counted until a pause
//! finds a reference to it, so most die without a count ever changing. In a pause:
//!
//! 1. Add the roots to the counts.
//! 2. *Adopt* the new objects whose count is above zero, and count their slots.
//! 3. *Release* the suspects whose count is zero, and take their slots out of the counts.
//! 4. Take the roots out again. Their objects are the first suspects of the next pause.
//!
//! Counting misses dead cycles, and counts that have stuck at their maximum. So a full collection
//! forgets every count and adopts all that the roots reach: that is the backup trace.

use std::sync::Arc;

use gclab_heap::timing::{ByteSize, Phase, PhaseTree};
use gclab_heap::*;

pub const REFERENCE_COUNTING: CollectorSpec =
    CollectorSpec::new("reference-counting", "counts references, and traces for cycles", build);

/// The most that the collector's four bits of a header hold.
const STUCK: u32 = 15;

/// What the barrier and the collector share.
struct Counts {
    memory: Memory,
    /// The words of the counted objects. After a pause, all the rest is free.
    counted: MarkBitmap,
}

impl Counts {
    fn of(&self, object: Address) -> u32 {
        self.memory.header(object).collector_bits()
    }

    fn set(&self, object: Address, count: u32) {
        self.memory.set_header(object, self.memory.header(object).with_collector_bits(count));
    }

    fn add(&self, object: Address, change: i32) {
        if self.of(object) != STUCK {
            self.set(object, self.of(object).saturating_add_signed(change));
        }
    }
}

impl Barrier for Counts {
    /// Logs the objects that the next pause may have to adopt or release.
    fn before_store(&self, store: Store, log: &mut Vec<LogEntry>) {
        if !self.counted.is_marked(store.object) {
            return;
        }
        for (target, change) in [(store.new, 1), (store.old, -1)] {
            let Some(object) = target.reference() else { continue };
            self.add(object, change);
            if self.of(object) == u32::from(!self.counted.is_marked(object)) {
                log.push(LogEntry { object, slot: Address::NULL });
            }
        }
    }
}

struct ReferenceCounting {
    counts: Arc<Counts>,
    /// The counted objects.
    held: Tally,
    suspects: Vec<Address>,
    free: FreeLists,
    count: (Kind, [Phase; 3]),
    trace: (Kind, [Phase; 3]),
}

fn build(setup: &mut Setup) -> Built {
    let phases = |tree: &mut PhaseTree| {
        ["Adopt", "Release", "Sweep"].map(|name| tree.serial(Phase::PAUSE, name))
    };
    let (memory, mut free) = (setup.memory().clone(), FreeLists::default());
    free.add(&memory, memory.span());
    Ok(Box::new(ReferenceCounting {
        counts: Arc::new(Counts { memory, counted: MarkBitmap::new(setup)? }),
        held: Tally::default(),
        suspects: Vec::new(),
        free,
        count: setup.kind("Count", "Prepare", phases),
        trace: setup.kind("Backup Trace", "Prepare", phases),
    }))
}

impl ReferenceCounting {
    /// Counts the references in `found`, and those of each object that this adopts.
    fn adopt(&mut self, mut found: Vec<(Address, i32)>, afresh: bool) {
        let counts = &*self.counts;
        while let Some((address, references)) = found.pop() {
            if !counts.counted.is_marked(address) {
                let object = counts.memory.object(address);
                counts.counted.set(object.span(), true);
                if afresh {
                    counts.set(address, 0);
                }
                self.held.count(object.size);
                found.extend(counts.memory.references(object.slots).map(|(_, child)| (child, 1)));
            }
            counts.add(address, references);
        }
    }

    fn release_suspects(&mut self) {
        let counts = &*self.counts;
        while let Some(address) = self.suspects.pop() {
            if counts.counted.is_marked(address) && counts.of(address) == 0 {
                let object = counts.memory.object(address);
                counts.counted.set(object.span(), false);
                self.held.objects -= 1;
                self.held.words -= object.size;
                for (_, child) in counts.memory.references(object.slots) {
                    counts.add(child, -1);
                    self.suspects.push(child);
                }
            }
        }
    }

    fn sweep(&mut self, memory: &Memory) {
        self.free.clear();
        for run in self.counts.counted.unmarked_runs(memory.span()) {
            memory.free(run);
            self.free.add(memory, run);
        }
    }
}

impl Collector for ReferenceCounting {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        self.free.refill(&self.counts.memory, request, runs);
    }

    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        let run = self.free.take_any(&self.counts.memory, size)?;
        Some(Placement { address: run.start, watched: false })
    }

    fn metadata_size(&self) -> ByteSize {
        ByteSize::of_vec(&self.suspects)
    }

    fn plan(&mut self, demand: Demand, _: Words) -> Kind {
        let crowded = self.held.words > self.counts.memory.span().len() / 4 * 3;
        if demand >= Demand::Full || crowded { self.trace.0 } else { self.count.0 }
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let afresh = pause.kind == self.trace.0;
        let [adopt, release, sweep] = if afresh { self.trace.1 } else { self.count.1 };
        let rooted: Vec<Address> = pause.root_references().map(|(_, object)| object).collect();
        self.suspects.extend(pause.log.iter().map(|entry| entry.object));

        let timer = pause.times.time(adopt);
        if afresh {
            self.counts.counted.clear(pause.memory.span());
            (self.held, self.suspects) = Default::default();
        }
        let stored = self.suspects.iter().filter(|&&object| self.counts.of(object) > 0);
        let found =
            stored.map(|&object| (object, 0)).chain(rooted.iter().map(|&object| (object, 1)));
        let held_before = self.held.words;
        self.adopt(found.collect(), afresh);
        let survived = self.held.words - held_before;
        drop(timer);

        let timer = pause.times.time(release);
        self.release_suspects();
        rooted.iter().for_each(|&object| self.counts.add(object, -1));
        self.suspects = rooted;
        drop(timer);

        let _timer = pause.times.time(sweep);
        self.sweep(pause.memory);
        let reach = if afresh { Reach::Exhaustive } else { Reach::Young };
        Outcome { reach, survived, ..Outcome::exhaustive(self.held) }
    }

    fn barrier(&self) -> Option<Arc<dyn Barrier>> {
        Some(self.counts.clone())
    }

    fn watch(&self) -> Watch {
        Watch::Everything
    }
}
