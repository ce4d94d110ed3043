//! A trace's phases, and each worker's way through them.

use std::sync::Mutex;

use gclab_heap::record::Event;
use gclab_heap::timing::{Counter, Phase, PhaseTree, WorkerTimes};
use gclab_heap::{
    Address, Pause, RootKind, RootSlot, Scope, Slot, Span, Tally, WeakPhases, Worker,
};

use crate::Visitor;
use crate::grey::Grey;
use crate::revival::process_weak_tables;
use crate::sharing::{Exchange, Member, Packet};

/// Roots are scanned and visited in parts of about this many. A list of all the roots in
/// a deep stack would take four times the stack's memory.
const ROOTS_LISTED: usize = 64 << 10;
/// The roots that are visited before the grey set is emptied, which keeps it small.
const ROOTS_AT_A_TIME: usize = 4096;
/// How far ahead in a list of remembered slots to prefetch.
const REMEMBERED_LOOKAHEAD: usize = 8;

/// What the phases and counters of a trace are called.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    /// The whole trace.
    pub section: &'static str,
    /// The part of it spent visiting objects.
    pub work: &'static str,
    /// The number of objects that the visitors tallied.
    pub objects: &'static str,
    /// Their size.
    pub bytes: &'static str,
    /// What follows the trace, starting with weak references.
    pub post: &'static str,
}

impl Vocabulary {
    /// For a trace that marks objects where they are.
    pub const MARKING: Vocabulary = Vocabulary {
        section: "Mark",
        work: "Object Marking",
        objects: "Marked Objects",
        bytes: "Marked Bytes",
        post: "Post Mark",
    };

    /// For a trace that copies them, in G1's words.
    pub const COPYING: Vocabulary = Vocabulary {
        section: "Evacuate Collection Set",
        work: "Object Copy",
        objects: "Copied Objects",
        bytes: "Copied Bytes",
        post: "Post Evacuate Collection Set",
    };
}

/// What a trace did.
#[derive(Debug)]
pub struct Traced<V> {
    /// The sum of what the visitors [tallied](Visitor::finish).
    pub tally: Tally,
    /// The visitor of each worker that took part, and of weak processing.
    pub visitors: Vec<V>,
}

/// A trace, as one of the phases of a kind of collection.
#[derive(Clone, Copy, Debug)]
pub struct Trace {
    section: Phase,
    roots: Phase,
    root_kinds: [(RootKind, Phase, Counter); RootKind::ALL.len()],
    /// Only a young trace has this.
    heap_roots: Option<(Phase, Counter)>,
    work: Phase,
    objects: Counter,
    bytes: Counter,
    steals: Counter,
    termination: Phase,
    attempts: Counter,
    post: Phase,
    weak: WeakPhases,
}

impl Trace {
    /// Adds a trace of the whole heap to a collection's phases.
    pub fn declare(tree: &mut PhaseTree, names: Vocabulary) -> Trace {
        Trace::declare_with(tree, names, false)
    }

    /// Adds a trace of the young objects, which also starts from a remembered set.
    pub fn declare_young(tree: &mut PhaseTree, names: Vocabulary) -> Trace {
        Trace::declare_with(tree, names, true)
    }

    fn declare_with(tree: &mut PhaseTree, names: Vocabulary, young: bool) -> Trace {
        let section = tree.serial(Phase::PAUSE, names.section);
        let roots = tree.parallel(section, "Ext Root Scanning");
        let root_kinds = RootKind::ALL.map(|kind| {
            let phase = tree.parallel(roots, kind.name());
            tree.optional(phase);
            (kind, phase, tree.counter(phase, "Scanned Slots"))
        });
        let heap_roots = young.then(|| {
            let phase = tree.parallel(section, "Scan Heap Roots");
            (phase, tree.counter(phase, "Scanned Entries"))
        });
        let work = tree.parallel(section, names.work);
        let [objects, bytes, steals] =
            [names.objects, names.bytes, "Steals"].map(|name| tree.counter(work, name));
        let termination = tree.parallel(section, "Termination");
        let attempts = tree.counter(termination, "Termination Attempts");
        let post = tree.serial(Phase::PAUSE, names.post);
        tree.optional(post);
        Trace {
            post,
            weak: WeakPhases::declare(tree, post),
            section,
            roots,
            root_kinds,
            heap_roots,
            work,
            objects,
            bytes,
            steals,
            termination,
            attempts,
        }
    }

    /// The serial phase after the trace, to which a collector can add its own work.
    pub fn post(&self) -> Phase {
        self.post
    }

    /// Visits everything that is reachable from the roots, and then processes the weak tables. Each worker gets its own `visitor()`.
    pub fn run<V: Visitor + Send>(
        &self,
        pause: &Pause,
        visitor: impl Fn() -> V + Sync,
    ) -> Traced<V> {
        self.run_from(pause, Vec::new(), visitor)
    }

    /// The same for a trace declared with [`Trace::declare_young`], which also starts from the
    /// `remembered` batches of slots.
    pub fn run_from<V: Visitor + Send>(
        &self,
        pause: &Pause,
        remembered: Vec<Vec<Span>>,
        visitor: impl Fn() -> V + Sync,
    ) -> Traced<V> {
        let mut traced = self.trace_strongly(pause, remembered, &visitor);
        if !pause.weak.is_empty() {
            let (revived, visitor) =
                process_weak_tables(pause, &self.weak, self.scope(), visitor());
            traced.tally += revived;
            traced.visitors.push(visitor);
        }
        traced
    }

    fn scope(&self) -> Scope {
        if self.heap_roots.is_some() { Scope::Young } else { Scope::Full }
    }

    fn trace_strongly<V: Visitor + Send>(
        &self,
        pause: &Pause,
        remembered: Vec<Vec<Span>>,
        visitor: impl Fn() -> V + Sync,
    ) -> Traced<V> {
        let _timer = pause.times.time(self.section);
        let exchange = Exchange::new(pause.workers);
        let remembered = Mutex::new(remembered);
        let results = pause.workers.run(|worker| {
            let mut tracer = Tracer {
                phases: self,
                pause,
                worker,
                times: pause.times.worker(self.section, worker.id()),
                member: exchange.join(worker),
                grey: Grey::default(),
                visitor: visitor(),
            };
            if worker.id() == 0 {
                let batches = std::mem::take(&mut *remembered.lock().expect("only used here"));
                for batch in batches.into_iter().filter(|batch| !batch.is_empty()) {
                    tracer.member.offer(Packet::Remembered(batch));
                }
                tracer.trace_roots();
            }
            tracer.work_until_termination()
        });
        let tally = results.iter().map(|(tally, _)| *tally).sum();
        Traced { tally, visitors: results.into_iter().map(|(_, visitor)| visitor).collect() }
    }
}

/// One worker's part in a trace.
struct Tracer<'a, V> {
    phases: &'a Trace,
    pause: &'a Pause<'a>,
    worker: &'a Worker<'a>,
    times: WorkerTimes<'a>,
    member: Member<'a>,
    grey: Grey,
    visitor: V,
}

impl<'a, V: Visitor> Tracer<'a, V> {
    /// Finds the roots that need visiting, and visits them. The visits are timed with all the others.
    fn trace_roots(&mut self) {
        let (phases, mut found) = (self.phases, Vec::new());
        let mut scanning = self.times.time(phases.roots);
        for (kind, phase, scanned) in phases.root_kinds {
            for range in self.pause.roots.iter().filter(|range| range.kind == kind) {
                for part in range.within(phases.scope()).chunks(ROOTS_LISTED) {
                    self.times.count(scanned, part.len() as u64);
                    self.scan_roots(phase, part, &mut found);
                    if found.len() >= ROOTS_LISTED {
                        drop(scanning);
                        self.visit_roots(&found);
                        found.clear();
                        scanning = self.times.time(phases.roots);
                    }
                }
            }
        }
        drop(scanning);
        self.visit_roots(&found);
    }

    fn scan_roots(
        &self,
        phase: Phase,
        slots: &'a [RootSlot],
        found: &mut Vec<(&'a RootSlot, Address)>,
    ) {
        let _timer = self.times.time(phase);
        let references = slots.iter().filter_map(|root| Some((root, root.get().reference()?)));
        found.extend(references.filter(|&(_, object)| self.visitor.wants(object)));
    }

    fn visit_roots(&mut self, roots: &[(&RootSlot, Address)]) {
        let Tracer { phases, pause, worker, times, member, grey, visitor } = self;
        let _timer = times.time(phases.work);
        for batch in roots.chunks(ROOTS_AT_A_TIME) {
            let access = worker.access();
            for &(root, object) in batch {
                let visit = visitor.visit(object, access);
                root.set(Slot::to(visit.address));
                pause.memory.record(Event::Roots(pause.roots));
                grey.push_slots(visit.slots);
            }
            drain(pause, worker, member, grey, visitor);
        }
    }

    fn scan_remembered(&mut self, batch: &[Span]) {
        let (phase, entries) = self.phases.heap_roots.expect("declared with `declare_young`");
        let _timer = self.times.time(phase);
        self.times.count(entries, batch.len() as u64);
        for (index, &slots) in batch.iter().enumerate() {
            if let Some(ahead) = batch.get(index + REMEMBERED_LOOKAHEAD) {
                self.pause.memory.prefetch(ahead.start);
            }
            self.grey.scan(self.pause.memory, &self.visitor, slots);
        }
        self.member.worked(batch.len(), &mut self.grey);
    }

    fn work_until_termination(mut self) -> (Tally, V) {
        let mut steals = 0;
        while let Some(packet) = self.member.reclaim().or_else(|| {
            let _timer = self.times.time(self.phases.termination);
            self.times.count(self.phases.attempts, 1);
            self.member.steal().inspect(|_| steals += 1)
        }) {
            match packet {
                Packet::Edges(edges) => self.grey.receive(edges),
                Packet::Remembered(batch) => self.scan_remembered(&batch),
            }
            let _timer = self.times.time(self.phases.work);
            drain(self.pause, self.worker, &mut self.member, &mut self.grey, &mut self.visitor);
        }
        let _timer = self.times.time(self.phases.work);
        let tally = self.visitor.finish(self.worker.access());
        self.times.count(self.phases.objects, tally.objects.into());
        self.times.count(self.phases.bytes, tally.words.size().bytes());
        self.times.count(self.phases.steals, steals);
        (tally, self.visitor)
    }
}

/// Follows edges until the grey set is empty, giving some away if others are idle.
fn drain(
    pause: &Pause,
    worker: &Worker,
    member: &mut Member,
    grey: &mut Grey,
    visitor: &mut impl Visitor,
) {
    while grey.len() > 0 {
        let followed = grey.drain(pause.memory, visitor, worker.access(), member.budget());
        member.worked(followed, grey);
    }
}
