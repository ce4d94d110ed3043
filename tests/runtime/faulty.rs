//! A small copying collector, with a choice of faults.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{mem, thread};

use gclab::HeapBuilder;
use gclab_heap::timing::Phase;
use gclab_heap::*;

use crate::support::fixed;

macro_rules! faults {
    ($($fault:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault { $($fault),* }

        fn parse(name: &str) -> Result<Fault, &'static str> {
            [$(Fault::$fault),*].into_iter().find(|it| it.name() == name).ok_or("no such fault")
        }
    };
}

faults! {
    None,
    MissesRoots, MissesStackRoots, MissesLastField, MissesFarElements, MissesBarrier,
    LeavesSlotUnforwarded, NeverForwards, ClearsLastField, ScribblesOnLastField, TracesData,
    FreesLastCopy, DamagesLastCopy, KeepsSurvivors, NeverFrees, Undercounts,
    LeavesWeakDangling, ClearsLiveWeak, HasNoBarrier, RemembersNothing,
    HandsOutSurvivors, HandsOutTwice, HandsOutBeyondTheHeap, LosesRoomWhenFull,
    OverlapsTimers, PanicsOnArrays, LoopsForEver,
}

impl Fault {
    /// The value of the option `fault` that chooses it.
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}

pub const FAULTY: CollectorSpec = CollectorSpec {
    features: &[Feature::Reclaiming, Feature::Cycles, Feature::WeakReferences],
    options: &[CollectorOption { name: "fault", default: "None", summary: "what it gets wrong" }],
    ..CollectorSpec::new("faulty", "copies, but not always well", build)
};

pub fn heap(fault: Fault, mib: u64) -> HeapBuilder {
    fixed(FAULTY, mib).set("fault", fault.name())
}

struct Faulty {
    fault: Fault,
    memory: Memory,
    from_space: BumpSpace,
    to_space: BumpSpace,
    /// The old objects: those that the last collection copied.
    survivors: Span,
    young: bool,
    was_full: bool,
    /// This collection's copies, of which `scanned` counts the first.
    copies: Vec<Object>,
    scanned: Tally,
    phases: ([Phase; 2], WeakPhases),
}

fn build(setup: &mut Setup) -> Built {
    let all = setup.memory().span();
    let half = all.len() / 2;
    let (_, phases) = setup.kind("Full", "Prepare", |tree| {
        let phases = ["Trace", "Free"].map(|name| tree.serial(Phase::PAUSE, name));
        (phases, WeakPhases::declare(tree, Phase::PAUSE))
    });
    Ok(Box::new(Faulty {
        fault: setup.option_with("fault", parse)?,
        memory: setup.memory().clone(),
        from_space: BumpSpace::new(Span::new(all.start, half)),
        to_space: BumpSpace::new(Span::new(all.start + half, half)),
        survivors: Span::EMPTY,
        young: false,
        was_full: false,
        copies: Vec::new(),
        scanned: Tally::default(),
        phases,
    }))
}

impl Faulty {
    fn forward(&mut self, address: Address) -> Address {
        if let Some(copy) = self.memory.forwarded(address) {
            return copy;
        }
        let object = self.memory.object(address);
        assert!(self.fault != Fault::PanicsOnArrays || !object.header.is_array(), "not an array!");
        let copy = self.to_space.allocate(object.size).expect("the halves are equal");
        self.memory.slide(object.span(), copy);
        if self.fault != Fault::NeverForwards {
            self.memory.forward(address, copy);
        }
        self.copies.push(self.memory.object(copy));
        copy
    }

    fn trace_roots(&mut self, pause: &Pause) {
        for range in pause.roots {
            let missed = self.fault == Fault::MissesRoots
                || self.fault == Fault::MissesStackRoots && range.kind == RootKind::ValueStack;
            for root in range.slots.iter().filter(|_| !missed) {
                root.get()
                    .reference()
                    .into_iter()
                    .for_each(|it| root.set(Slot::to(self.forward(it))));
            }
        }
        let mut old = self.survivors.start;
        while self.fault == Fault::KeepsSurvivors && old < self.survivors.end {
            let copy = self.forward(old);
            old = old + self.memory.object(copy).size;
        }
    }

    fn scan(&mut self, object: Object, reached: &mut dyn FnMut(Address)) {
        let memory = self.memory.clone();
        let all = Span::between(object.slots.start, object.span().end);
        let slots = if self.fault == Fault::TracesData { all } else { object.slots };
        for (slot, target) in memory.references(slots) {
            let unremembered = self.young && object.header.is_watched() && self.is_young(target);
            reached(target);
            match (self.fault, slot + Words(1) == slots.end) {
                (Fault::MissesBarrier, _) if unremembered => {}
                (Fault::MissesFarElements, false) if slot - slots.start >= Words(40) => {}
                (Fault::MissesLastField, true) => {}
                (Fault::LeavesSlotUnforwarded, true) => drop(self.forward(target)),
                (Fault::ClearsLastField, true) => memory.update(slot, Address::NULL),
                (Fault::ScribblesOnLastField, true) => {
                    memory.update(slot, Address::from_offset(!3))
                }
                (Fault::TracesData, _) if !object.slots.contains(slot) => {
                    memory.update(slot, memory.forwarded(target).unwrap_or(target));
                }
                (Fault::LoopsForEver, _) => loop {
                    // It sleeps, to spare the other tests.
                    thread::park();
                },
                _ => memory.update(slot, self.forward(target)),
            }
        }
        if self.fault == Fault::MissesBarrier {
            memory.set_header(object.address, object.header.watched());
        }
    }

    fn scan_copies(&mut self, reached: &mut dyn FnMut(Address)) {
        while let Some(&object) = self.copies.get(self.scanned.objects as usize) {
            self.scan(object, reached);
            self.scanned.count(object.size);
        }
    }

    fn free(&mut self, pause: &Pause) {
        match (self.fault, self.copies.last().map(Object::span)) {
            (Fault::FreesLastCopy, Some(last)) => self.memory.free(last),
            (Fault::DamagesLastCopy, Some(last)) => {
                self.memory.word(last.end - Words(1)).store(9, Relaxed)
            }
            (Fault::Undercounts, Some(_)) => self.scanned.objects -= 1,
            (Fault::LosesRoomWhenFull, _) if self.scanned.words > pause.memory.span().len() / 3 => {
                self.was_full = true
            }
            _ => {}
        }
        // Unpoisoned, a stale slot leads to the forwarding pointer.
        if !matches!(self.fault, Fault::LeavesSlotUnforwarded | Fault::NeverFrees) {
            self.from_space.clear(pause.memory);
        }
        mem::swap(&mut self.from_space, &mut self.to_space);
        self.survivors = self.from_space.used();
    }
}

impl Survivors for Faulty {
    fn find(&self, object: Address) -> Option<Address> {
        match self.fault {
            Fault::LeavesWeakDangling => self.memory.forwarded(object).or(Some(object)),
            Fault::ClearsLiveWeak
                if self
                    .memory
                    .forwarded(object)
                    .is_some_and(|copy| !self.memory.object(copy).slots.is_empty()) =>
            {
                None
            }
            _ => self.memory.forwarded(object),
        }
    }

    fn keep(&mut self, object: Address, reached: &mut dyn FnMut(Address)) -> Address {
        reached(object);
        let copy = self.forward(object);
        self.scan_copies(reached);
        copy
    }
}

impl Collector for Faulty {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(match self.fault {
            Fault::HandsOutSurvivors if !self.survivors.is_empty() => {
                Some(Span::new(self.survivors.start, request.want))
            }
            Fault::HandsOutTwice => Some(self.from_space.unused().split(request.want).0),
            Fault::HandsOutBeyondTheHeap => Some(Span::new(self.memory.span().end, request.want)),
            _ if self.was_full && self.from_space.unused().len() < Words(1 << 15) => None,
            _ => self.from_space.take(request),
        });
    }

    fn plan(&mut self, demand: Demand, _: Words) -> Kind {
        self.young = demand == Demand::Young;
        Kind::FIRST
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let ([trace, free], weak) = self.phases;
        let timer = pause.times.time(trace);
        (self.copies, self.scanned) = Default::default();
        self.trace_roots(pause);
        self.scan_copies(&mut |_| ());
        let _still_running = (self.fault == Fault::OverlapsTimers).then_some(timer);
        pause.weak.process(pause, &weak, Scope::Full, self);
        let _timer = pause.times.time(free);
        if self.fault == Fault::OverlapsTimers {
            thread::sleep(Duration::from_millis(5));
        }
        self.free(pause);
        Outcome::exhaustive(self.scanned)
    }

    fn watch(&self) -> Watch {
        if self.fault == Fault::RemembersNothing { Watch::Everything } else { Watch::Nothing }
    }

    fn is_young(&self, object: Address) -> bool {
        !self.survivors.contains(object)
    }

    fn remembered(&self, _: &[LogEntry]) -> Option<Vec<Span>> {
        matches!(self.fault, Fault::HasNoBarrier | Fault::RemembersNothing).then(Vec::new)
    }
}
