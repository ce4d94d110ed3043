//! A generational collector: parallel copying for the young, sliding compaction for all.
//!
//! Most objects die young, so most collections look at young objects only. New objects go in
//! *eden*, but for those so large that they would crowd it, which go straight to the *old* space. A
//! young collection goes like this:
//!
//! 1. *Merge Heap Roots*: list the old slots that may refer to young objects. The write barrier
//!    logged those that the program wrote, and the last collection listed those that it left.
//! 2. *Evacuate*: trace from the roots and those slots, never into the old space. Copy each young
//!    object to the empty *survivor* space, one collection older; or *promote* it to the old space
//!    if it is old enough or the survivor space is full.
//! 3. Free eden and the other survivor space.
//!
//! Every path to a young object passes through a root or a remembered slot last, so step 2 finds
//! them all. If the old space fills up, the rest are *stranded* where they are and scanned there.
//! The graph is then whole but eden cannot be freed, so a full collection follows at once.
//!
//! A full collection slides every live object to the bottom of the heap, which needs no spare room
//! and makes them all old. It is also due when the old space has left eden too little, and it is
//! the only kind while the `policy` finds that too much survives for young ones to pay.
#![forbid(unsafe_code)]

mod evacuator;
mod policy;
mod spaces;

use std::sync::Arc;

use gclab_compact::{CompactPhases, Compactor};
use gclab_heap::timing::{ByteSize, Counter, Phase, PhaseTree};
use gclab_heap::{
    Address, Barrier, Built, Collector, CollectorOption, CollectorSpec, Demand, Feature, Kind,
    LogEntry, MarkBitmap, MergePhases, Outcome, Pause, Placement, Reach, RememberedSet, Request,
    Setup, Span, Tally, Watch, Words,
};
use gclab_trace::{Trace, Traced, Vocabulary};

use crate::evacuator::Evacuator;
use crate::policy::Policy;
use crate::spaces::Spaces;

/// The `parallel-young` collector.
pub const PARALLEL_YOUNG: CollectorSpec = CollectorSpec {
    features: Feature::GENERATIONAL,
    options: &[CollectorOption {
        name: "promotion-age",
        default: "2",
        summary: "copies before promotion, 0 to 14",
    }],
    ..CollectorSpec::new(
        "parallel-young",
        "generational: copies young survivors in parallel, and compacts when the old space fills",
        ParallelYoung::build,
    )
};

/// The slots of the last collection's list that a worker scans at a time.
const SLOTS_PER_BATCH: usize = 1024;

struct ParallelYoung {
    spaces: Spaces,
    /// The objects in the old space, dead or alive.
    old: Tally,
    written: Arc<RememberedSet>,
    /// The old slots that the last collection left referring to the survivor space.
    to_survivors: Vec<Span>,
    promotion_age: u32,
    /// `None` unless the collector has been left to choose the kind of collection.
    policy: Option<Policy>,
    marks: MarkBitmap,
    compactor: Compactor,
    young: (Kind, YoungPhases),
    full: (Kind, CompactPhases),
}

#[derive(Clone, Copy)]
struct YoungPhases {
    merge: MergePhases,
    evacuate: Trace,
    post: Phase,
    failure: Phase,
    stranded: Counter,
    free: Phase,
}

impl YoungPhases {
    fn declare(tree: &mut PhaseTree) -> YoungPhases {
        let merge = MergePhases::declare(tree);
        let evacuate = Trace::declare_young(tree, Vocabulary::COPYING);
        let post = evacuate.post();
        let failure = tree.serial(post, "Evacuation Failure");
        tree.optional(failure);
        let stranded = tree.counter(failure, "Stranded Objects");
        let free = tree.serial(post, "Free Collection Set");
        YoungPhases { merge, evacuate, post, failure, stranded, free }
    }
}

impl ParallelYoung {
    fn build(setup: &mut Setup) -> Built {
        Ok(Box::new(ParallelYoung {
            spaces: Spaces::new(setup.memory().clone(), setup.capacity()),
            old: Tally::default(),
            written: Arc::new(RememberedSet::new(setup)?),
            to_survivors: Vec::new(),
            promotion_age: setup.option("promotion-age", 0..=evacuator::STRANDED - 1)?,
            policy: None,
            marks: MarkBitmap::new(setup)?,
            compactor: Compactor::new(setup)?,
            young: setup.kind("Young", "Pre Evacuate Collection Set", YoungPhases::declare),
            full: setup.kind("Full", "Pre Mark", CompactPhases::declare),
        }))
    }

    fn collect_young(&mut self, pause: &Pause) -> Outcome {
        let phases = self.young.1;
        let mut remembered = self.written.merge(pause, &phases.merge);
        remembered.extend(self.to_survivors.chunks(SLOTS_PER_BATCH).map(Vec::from));

        let evacuator = Evacuator::new(pause, &self.spaces, self.promotion_age);
        let Traced { tally: copied, visitors } =
            phases.evacuate.run_from(pause, remembered, || evacuator.clone());

        let _timer = pause.times.time(phases.post);
        let promoted: Tally = visitors.iter().map(|worker| worker.promoted).sum();
        let stranded: Tally = visitors.iter().map(|worker| worker.stranded).sum();
        self.to_survivors = visitors.into_iter().flat_map(|worker| worker.to_survivors).collect();
        let retained = self.old + copied + stranded;
        self.old += promoted;

        let reach = if stranded.objects == 0 {
            let _timer = pause.times.time(phases.free);
            let young_pays = self.young_pays_after(copied.words, self.old.words);
            self.spaces.after_evacuation(promoted.words, young_pays);
            Reach::Young
        } else {
            let _timer = pause.times.time(phases.failure);
            pause.times.count(phases.stranded, stranded.objects.into());
            self.spaces.after_failed_evacuation();
            Reach::Interrupted
        };
        Outcome { reach, retained, survived: (copied + stranded).words, promoted: promoted.words }
    }

    fn collect_full(&mut self, pause: &Pause) -> Outcome {
        self.written.discard(pause.log);
        self.to_survivors.clear();
        let (used, young) = (self.spaces.used(), self.spaces.young());
        let compacted =
            self.compactor.run(pause, &self.full.1, &self.marks, &used, evacuator::old_header);
        let young_survivors = used[1..].iter().map(|span| self.marks.count(span.overlap(young)));
        let promoted = young_survivors.sum();
        let young_pays = self.young_pays_after(promoted, compacted.live.words);
        self.spaces.after_compaction(compacted.end, young_pays);
        self.old = compacted.live;
        Outcome { promoted, ..Outcome::exhaustive(compacted.live) }
    }

    fn young_pays_after(&mut self, survived: Words, old: Words) -> bool {
        let (young, free) = (self.spaces.young_used(), self.spaces.capacity().saturating_sub(old));
        self.policy.as_mut().is_none_or(|policy| {
            policy.follow(survived, young, old, free);
            policy.young_pays()
        })
    }
}

impl Collector for ParallelYoung {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.spaces.take_young(request));
    }

    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        if !self.spaces.would_crowd_eden(size) {
            let run = self.spaces.take_young(Request::exactly(size))?;
            return Some(Placement { address: run.start, watched: false });
        }
        let address = self.spaces.take_old(size)?;
        self.old.count(size);
        Some(Placement { address, watched: true })
    }

    fn plan(&mut self, demand: Demand, _: Words) -> Kind {
        self.policy = (demand == Demand::Any).then(|| self.policy.take().unwrap_or_default());
        match demand {
            Demand::Any if self.spaces.can_promote() => self.young.0,
            Demand::Young if !self.spaces.is_full_due() => self.young.0,
            _ => self.full.0,
        }
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        if pause.kind == self.young.0 {
            self.collect_young(pause)
        } else {
            self.collect_full(pause)
        }
    }

    fn resize(&mut self, capacity: Words) -> Words {
        self.spaces.resize(capacity);
        capacity
    }

    fn force_expand(&mut self, capacity: Words) -> bool {
        self.spaces.extend_overflow(capacity);
        true
    }

    fn metadata_size(&self) -> ByteSize {
        ByteSize::of_vec(&self.to_survivors)
    }

    fn barrier(&self) -> Option<Arc<dyn Barrier>> {
        Some(self.written.clone())
    }

    fn watch(&self) -> Watch {
        Watch::Flagged
    }

    fn is_young(&self, object: Address) -> bool {
        self.spaces.young().contains(object)
    }

    fn remembered(&self, log: &[LogEntry]) -> Option<Vec<Span>> {
        let written = log.iter().map(|&entry| self.written.slots(entry));
        Some(written.chain(self.to_survivors.iter().copied()).collect())
    }
}
