//! Semispace copying, after Fenichel, Yochelson and Cheney.
//!
//! The heap is two halves. Mutators fill one, and the other waits empty. To collect:
//!
//! 1. Call the full half *from-space* and the empty half *to-space*.
//! 2. Trace from the roots. The first visit to an object copies it to to-space and leaves a
//!    *forwarding pointer* in its header; the copy is grey until its slots have been scanned. Every
//!    visit points the slot that it came through at the copy.
//! 3. Free all of from-space at once, and let the mutators go on above the copies.
//!
//! When no grey object is left, every root and every slot of a copy refers to to-space, so nothing
//! can reach from-space. Workers that reach one object together race to claim its header, so it is
//! copied once. The cost follows the live data alone, and the price is half of the heap.
#![forbid(unsafe_code)]

use std::mem;

use gclab_heap::{
    Access, Address, Built, BumpSpace, Claim, Collector, CollectorSpec, CopyBuffer, Feature,
    Memory, Outcome, Pause, Request, Setup, Span, Tally, Words,
};
use gclab_trace::{Trace, Visit, Visitor, Vocabulary};

/// The `semispace` collector.
pub const SEMISPACE: CollectorSpec = CollectorSpec {
    features: Feature::COMPLETE,
    ..CollectorSpec::new(
        "semispace",
        "copies the live objects between two halves of the heap",
        Semispace::build,
    )
};

struct Semispace {
    memory: Memory,
    from_space: BumpSpace,
    to_space: BumpSpace,
    evacuate: Trace,
}

impl Semispace {
    fn build(setup: &mut Setup) -> Built {
        let (_, evacuate) = setup.kind("Full", "Pre Evacuate Collection Set", |phases| {
            Trace::declare(phases, Vocabulary::COPYING)
        });
        let memory = setup.memory().clone();
        let (lower, upper) = memory.span().split(memory.span().len() / 2);
        let (from_space, to_space) = (BumpSpace::new(lower), BumpSpace::new(upper));
        let mut collector = Semispace { memory, from_space, to_space, evacuate };
        collector.resize(setup.capacity());
        Ok(Box::new(collector))
    }
}

impl Collector for Semispace {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        // Hold back what the copy buffers may waste, so that to-space has room even if all lives.
        let held_back = self.from_space.span().len() / CopyBuffer::WASTE_RATIO;
        let room = self.from_space.unused().len().saturating_sub(held_back);
        if room >= request.need {
            runs.extend(self.from_space.take(Request::new(request.need, request.want.min(room))));
        }
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let buffer = CopyBuffer::new(&self.to_space, pause.workers.count());
        let evacuated = self.evacuate.run(pause, || Evacuator {
            memory: pause.memory,
            to_space: buffer.clone(),
            copied: Tally::default(),
        });
        let live = evacuated.tally;
        self.from_space.clear(pause.memory);
        mem::swap(&mut self.from_space, &mut self.to_space);
        Outcome::exhaustive(live)
    }

    fn resize(&mut self, capacity: Words) -> Words {
        let half = self.memory.up_to(capacity).len() / 2;
        for space in [&mut self.from_space, &mut self.to_space] {
            self.memory.decommit(space.set_end(space.span().start + half));
        }
        capacity
    }

    fn force_expand(&mut self, capacity: Words) -> bool {
        self.resize(capacity) == capacity
    }

    fn footprint(&self, live: Words) -> Words {
        live * 2
    }
}

/// One worker's part in the evacuation. Each slot is scanned once, so it visits only from-space.
struct Evacuator<'a> {
    memory: &'a Memory,
    to_space: CopyBuffer<'a>,
    copied: Tally,
}

impl Visitor for Evacuator<'_> {
    #[inline(always)]
    fn wants(&self, _: Address) -> bool {
        true
    }

    #[inline(always)]
    fn visit(&mut self, object: Address, access: Access) -> Visit {
        match self.memory.claim(object, access) {
            Claim::Forwarded(copy) => Visit::done(copy),
            Claim::Won(object) => {
                let (size, header) = (object.size(), object.header());
                let copy = self.to_space.allocate(size, access).expect("refill leaves room");
                self.copied.count(size);
                Visit::scan(object.copy_to(copy, header))
            }
        }
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.memory.forwarded(object)
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.to_space.finish(access);
        self.copied
    }
}
