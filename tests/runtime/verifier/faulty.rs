//! A small copying collector, with a choice of faults.

use std::cell::Cell;
use std::mem;
use std::sync::atomic::Ordering::Relaxed;

use gclab_heap::{
    Access, Address, Built, BumpSpace, Claim, Collector, CollectorSpec, LogEntry, Memory, Object,
    Outcome, Pause, Request, Setup, Slot, Span, Tally, Watch, Words,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    None,
    MissesRoots,
    MissesLastField,
    LeavesSlotUnforwarded,
    ClearsLastField,
    ScribblesOnLastField,
    FreesLastCopy,
    DamagesLastCopy,
    Undercounts,
    HasNoBarrier,
    RemembersNothing,
    HandsOutSurvivors,
    HandsOutTwice,
    HandsOutBeyondTheHeap,
}

thread_local!(static FAULT: Cell<Fault> = const { Cell::new(Fault::None) });

/// The collector with `fault`, for the next heap that this thread builds.
pub fn collector(fault: Fault) -> CollectorSpec {
    FAULT.set(fault);
    CollectorSpec::new("faulty", "copies, but not always well", build)
}

struct Faulty {
    fault: Fault,
    from_space: BumpSpace,
    to_space: BumpSpace,
    survivors: Span,
}

fn build(setup: &mut Setup) -> Built {
    let all = setup.memory().span();
    let (lower, upper) = all.split(all.len() / 2);
    let (from_space, to_space) = (BumpSpace::new(lower), BumpSpace::new(upper));
    Ok(Box::new(Faulty { fault: FAULT.get(), from_space, to_space, survivors: Span::EMPTY }))
}

impl Faulty {
    fn forward(&mut self, memory: &Memory, object: Address, copies: &mut Vec<Object>) -> Address {
        match memory.claim(object, Access::Exclusive) {
            Claim::Forwarded(copy) => copy,
            Claim::Won(object) => {
                let (size, header) = (object.size(), object.header());
                let to = self.to_space.take(Request::exactly(size)).unwrap().start;
                copies.push(object.copy_to(to, header));
                to
            }
        }
    }

    fn scan(&mut self, memory: &Memory, object: Object, copies: &mut Vec<Object>) {
        for slot in object.slots.addresses() {
            let Some(target) = memory.load(slot).reference() else { continue };
            match (self.fault, slot + Words(1) == object.slots.end) {
                (Fault::MissesLastField, true) => {}
                (Fault::LeavesSlotUnforwarded, true) => drop(self.forward(memory, target, copies)),
                (Fault::ClearsLastField, true) => memory.update(slot, Address::NULL),
                (Fault::ScribblesOnLastField, true) => {
                    memory.update(slot, Address::from_offset(!3))
                }
                _ => memory.update(slot, self.forward(memory, target, copies)),
            }
        }
    }
}

impl Collector for Faulty {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(match self.fault {
            Fault::HandsOutSurvivors if !self.survivors.is_empty() => Some(self.survivors),
            Fault::HandsOutTwice => Some(self.from_space.unused().split(request.want).0),
            Fault::HandsOutBeyondTheHeap => Some(Span::new(self.to_space.span().end, request.want)),
            _ => self.from_space.take(request),
        });
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let (memory, mut copies) = (pause.memory, Vec::new());
        for root in pause.roots.iter().flat_map(|range| range.slots) {
            if let Some(object) = root.get().reference()
                && self.fault != Fault::MissesRoots
            {
                root.set(Slot::to(self.forward(memory, object, &mut copies)));
            }
        }
        let mut live = Tally::default();
        while let Some(&object) = copies.get(live.objects as usize) {
            self.scan(memory, object, &mut copies);
            live.count(object.size);
        }
        match (self.fault, copies.last().map(Object::span)) {
            (Fault::FreesLastCopy, Some(last)) => memory.free(last),
            (Fault::DamagesLastCopy, Some(last)) => {
                memory.word(last.end - Words(1)).store(9, Relaxed)
            }
            (Fault::Undercounts, _) => live.objects -= 1,
            _ => {}
        }
        // Unpoisoned, a stale slot leads to the forwarding pointer.
        if self.fault != Fault::LeavesSlotUnforwarded {
            self.from_space.clear(memory);
        }
        mem::swap(&mut self.from_space, &mut self.to_space);
        self.survivors = self.from_space.used();
        Outcome::exhaustive(live)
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
