//! Opportunistic evacuation of fragmented blocks, in the same pass as marking.
//!
//! Free blocks are held back from the mutators as *headroom*. The next full collection picks the
//! blocks that waste the most for what they hold, as the last marks show it, and copies the objects
//! that it reaches there into the headroom. When that is full, it marks the rest where they are.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gclab_heap::timing::ByteSize;
use gclab_heap::{
    Access, Address, Claim, Holes, MarkBitmap, Object, Pause, Request, Span, Tally, Words,
};
use gclab_trace::{Marking, Visit, Visitor};

use crate::phases::FullPhases;
use crate::sticky::Sticky;

const BLOCK: Words = Holes::BLOCK;
/// The headroom is at most this fraction of the heap.
const HEADROOM_DIVISOR: u32 = 16;
/// A block is worth evacuating if at least this fraction of it is free but in no hole.
const WASTE_DIVISOR: u32 = 8;
/// In the collector's bits of an object that stays in an evacuated block, until the trace ends.
const STAYS: u32 = 1;

/// Free blocks that the sweep passes over, because they are marked.
#[derive(Default)]
pub(crate) struct Headroom {
    blocks: Vec<Span>,
}

impl Headroom {
    /// Holds back the lowest free blocks, right after marking.
    pub(crate) fn hold_back(marks: &MarkBitmap, holes: &mut Holes) -> Headroom {
        let most = (holes.space().len() / HEADROOM_DIVISOR).count() / BLOCK.count();
        let is_free = |block: &Span| block.len() == BLOCK && marks.next_marked(*block) == block.end;
        let mut blocks: Vec<Span> =
            holes.space().chunks(BLOCK).filter(is_free).take(2 * most).collect();
        // Mutators need whole blocks too, for objects that fit no smaller hole.
        blocks.truncate(blocks.len() / 2);
        blocks.iter().for_each(|&block| holes.withhold(marks, block));
        Headroom { blocks }
    }

    pub(crate) fn size(&self) -> Words {
        BLOCK * self.blocks.len() as u32
    }

    pub(crate) fn metadata_size(&self) -> ByteSize {
        ByteSize::of_vec(&self.blocks)
    }

    /// Chooses the blocks to evacuate, before the marks are cleared.
    pub(crate) fn plan(self, marks: &MarkBitmap, used: Span) -> Evacuation {
        let mut wasteful: Vec<_> = used
            .chunks(BLOCK)
            .map(|block| Census::of(marks, block))
            .filter(|census| census.wasted >= BLOCK / WASTE_DIVISOR)
            .collect();
        wasteful.sort_by_key(|census| census.marked.0 * BLOCK.0 / census.wasted.0);

        let mut roles = vec![Role::Stays; Holes::block_number(used.end) + 1];
        self.blocks.iter().for_each(|block| roles[Holes::block_number(block.start)] = Role::Target);
        let mut room = self.size();
        for census in wasteful {
            if census.marked > room {
                break;
            }
            room -= census.marked;
            roles[census.block] = Role::Source;
        }
        Evacuation { roles, targets: self.blocks, next_target: AtomicUsize::new(0) }
    }
}

struct Census {
    block: usize,
    marked: Words,
    /// The unmarked words of marked lines.
    wasted: Words,
}

impl Census {
    fn of(marks: &MarkBitmap, block: Span) -> Census {
        let lines = block
            .chunks(Holes::LINE)
            .map(|line| Holes::line_marks(marks, line.start.word_index() / Holes::LINE.count()));
        let (marked, marked_lines) = (marks.count(block), lines.filter(|&line| line != 0).count());
        Census {
            block: Holes::block_number(block.start),
            marked,
            wasted: (Holes::LINE * marked_lines as u32).saturating_sub(marked),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Stays,
    Source,
    Target,
}

/// One collection's plan of what to move, and where.
pub(crate) struct Evacuation {
    /// By block number.
    roles: Vec<Role>,
    targets: Vec<Span>,
    next_target: AtomicUsize,
}

impl Evacuation {
    /// Marks the heap while evacuating. Gives the live objects.
    pub(crate) fn run(&self, pause: &Pause, phases: &FullPhases, sticky: Sticky) -> Tally {
        let memory = pause.memory;
        let traced = phases.mark.run(pause, || Evacuator {
            plan: self,
            sticky,
            marking: sticky.marking(),
            free: Span::EMPTY,
            moved: Words::ZERO,
            stayed: Vec::new(),
        });

        let _timer = pause.times.time(phases.finish);
        for worker in traced.visitors {
            let moved = worker.moved.size().bytes();
            phases.defragment.inspect(|it| pause.times.count(it.evacuated, moved));
            for object in worker.stayed {
                memory.set_header(object, memory.header(object).with_collector_bits(0));
            }
        }
        traced.tally
    }
}

struct Evacuator<'a, F> {
    plan: &'a Evacuation,
    sticky: Sticky<'a>,
    marking: Marking<'a, F>,
    /// What is left of this worker's target block.
    free: Span,
    moved: Words,
    stayed: Vec<Address>,
}

impl<F> Evacuator<'_, F> {
    fn allocate(&mut self, size: Words) -> Option<Address> {
        if size > Request::MAX_NEED {
            return None;
        }
        if self.free.len() < size {
            let Evacuation { targets, next_target, .. } = self.plan;
            if next_target.load(Relaxed) >= targets.len() {
                return None;
            }
            self.free = *targets.get(next_target.fetch_add(1, Relaxed))?;
        }
        let copy;
        (copy, self.free) = self.free.split(size);
        Some(copy.start)
    }

    /// Only the worker that wins the object marks and scans it, here or at its new address.
    fn evacuate(&mut self, address: Address, access: Access) -> Visit {
        let claimed = match self.sticky.memory.claim(address, access) {
            Claim::Forwarded(copy) => return Visit::done(copy),
            Claim::Won(claimed) if claimed.header().collector_bits() == STAYS => {
                return Visit::done(address);
            }
            Claim::Won(claimed) => claimed,
        };
        let header = self.sticky.header_of_survivor(claimed.object());
        let object = match self.allocate(claimed.size()) {
            Some(copy) => {
                self.moved += claimed.size();
                claimed.copy_to(copy, header)
            }
            None => {
                self.stayed.push(address);
                claimed.leave(header.with_collector_bits(STAYS))
            }
        };
        self.marking.marker.mark_won(object, access);
        Visit::scan(object)
    }
}

impl<F: FnMut(Object)> Visitor for Evacuator<'_, F> {
    /// An object that has moved is not marked at its old address, so its slots are still wanted.
    #[inline(always)]
    fn wants(&self, object: Address) -> bool {
        self.marking.wants(object)
    }

    #[inline(always)]
    fn visit(&mut self, address: Address, access: Access) -> Visit {
        match self.plan.roles[Holes::block_number(address)] {
            Role::Stays => self.marking.visit(address, access),
            Role::Source => self.evacuate(address, access),
            // A copy, reached through a slot that two workers have scanned.
            Role::Target => Visit::done(address),
        }
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.marking.survivor(object).or_else(|| self.sticky.memory.forwarded(object))
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.marking.finish(access)
    }
}
