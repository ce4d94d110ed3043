//! One worker's grey set, and the loop that empties it.
//!
//! Objects that were allocated together are mostly reached together, and following them depth
//! first walks memory in order, which the processor prefetches by itself. A reference to somewhere
//! else is a cache miss. So *near* edges go on a stack that is emptied first, and *far* edges wait
//! on another, and pass through a short queue while their targets are prefetched.

mod recorded;

use std::sync::atomic::Ordering::Relaxed;

use gclab_heap::{Access, Address, Memory, Span, Words};

use crate::Visitor;

/// An edge is near if its target is within this many bytes of the object that holds it. Those of
/// a slice count as far.
const NEAR: u32 = 128 << 10;
/// How many bytes below a near object are prefetched: at first, and at most.
const FIRST_LOOK: u32 = 512;
const LONGEST_LOOK: u32 = 2048;
const CACHE_LINE: u32 = 64;
/// How many far edges are being prefetched at a time.
const PREFETCHED: usize = 32;
/// The most slots that are scanned at a time. Longer arrays are split.
const SLICE: Words = Words(64);
/// The most edges that one step pushes: a slice's, and the halves of an array of 2^30 slots.
const ROOM_FOR_A_STEP: usize = SLICE.count() + 32;
/// The most edges that are given away at a time.
const MAX_GIFT: usize = 1024;

/// A piece of grey work: a slot and the object that it refers to, or a slice of slots to scan.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge {
    slot: Address,
    /// The target's offset, which is even; or for a slice, twice its length and one.
    target: u32,
}

impl Edge {
    #[inline(always)]
    fn slice(slots: Span) -> Edge {
        Edge { slot: slots.start, target: slots.len().0 << 1 | 1 }
    }

    #[inline(always)]
    fn as_slice(self) -> Option<Span> {
        (self.target & 1 == 1).then(|| Span::new(self.slot, Words(self.target >> 1)))
    }
}

/// A stack whose room is made in advance, so that the tracing loop holds no call to grow it.
#[derive(Debug, Default)]
struct Stack {
    room: Vec<Edge>,
    len: usize,
}

impl Stack {
    fn reserve(&mut self, more: usize) {
        if self.room.len() < self.len + more {
            self.room.resize(self.len + more + self.len / 8 + ROOM_FOR_A_STEP, Edge::default());
        }
    }

    fn push(&mut self, edge: Edge) {
        self.reserve(1);
        self.room[self.len] = edge;
        self.len += 1;
    }

    /// Removes about half of the work. Deeper edges tend to lead to more, so a short stack gives
    /// every other one; a long stack has plenty, and gives what is cheapest to remove.
    fn split(&mut self) -> Vec<Edge> {
        if self.len > 2 * MAX_GIFT {
            self.len -= MAX_GIFT;
            return self.room[self.len..][..MAX_GIFT].to_vec();
        }
        let gift = self.room[..self.len].iter().copied().step_by(2).collect();
        self.len /= 2;
        for kept in 0..self.len {
            self.room[kept] = self.room[2 * kept + 1];
        }
        gift
    }
}

/// The far edges whose targets are on their way into the cache, oldest first.
#[derive(Debug, Default)]
struct PrefetchQueue {
    edges: [Edge; PREFETCHED],
    pushed: usize,
    popped: usize,
}

impl PrefetchQueue {
    #[inline(always)]
    fn len(&self) -> usize {
        self.pushed - self.popped
    }

    #[inline(always)]
    fn push(&mut self, edge: Edge) {
        self.edges[self.pushed % PREFETCHED] = edge;
        self.pushed += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Edge> {
        (self.len() > 0).then(|| {
            self.popped += 1;
            self.edges[(self.popped - 1) % PREFETCHED]
        })
    }

    /// Fills up from the top of the stack `far[..far_len]`, and gives the edge to follow next.
    #[inline(always)]
    fn next(&mut self, memory: &Memory, far: &[Edge], far_len: &mut usize) -> Option<Edge> {
        while *far_len > 0 && self.len() < PREFETCHED {
            *far_len -= 1;
            let edge = far[*far_len];
            match edge.as_slice() {
                // In the queue, the halves of an array would overtake each other.
                Some(slots) if slots.len() >= SLICE / 2 => return Some(edge),
                Some(slots) => memory.prefetch(slots.start),
                None => memory.prefetch(Address::from_offset(edge.target)),
            }
            self.push(edge);
        }
        self.pop()
    }
}

/// The edges that one worker has yet to follow. No other worker sees them.
#[derive(Debug, Default)]
pub(crate) struct Grey {
    near: Stack,
    far: Stack,
    prefetched: PrefetchQueue,
    /// How many objects have been scanned since the last far edge was taken.
    streak: u32,
}

impl Grey {
    pub(crate) fn len(&self) -> usize {
        self.near.len + self.far.len + self.prefetched.len()
    }

    /// Adds slots to be scanned.
    pub(crate) fn push_slots(&mut self, slots: Span) {
        if !slots.is_empty() {
            self.far.push(Edge::slice(slots));
        }
    }

    /// Adds an object to be visited, by a visitor that does not move it.
    pub(crate) fn push_object(&mut self, object: Address) {
        self.far.push(Edge { slot: Address::NULL, target: object.offset() });
    }

    /// Scans slots at once, and adds the edges that `visitor` wants.
    pub(crate) fn scan(&mut self, memory: &Memory, visitor: &impl Visitor, slots: Span) {
        let before = self.far.len;
        for slot in slots.addresses() {
            if let Some(target) = memory.load(slot).reference()
                && visitor.wants(target)
            {
                self.far.push(Edge { slot, target: target.offset() });
            }
        }
        if memory.is_recorded() {
            recorded::scan(memory, slots, &self.far.room[before..self.far.len]);
        }
    }

    /// Adds edges that another worker gave away.
    pub(crate) fn receive(&mut self, gift: Vec<Edge>) {
        gift.into_iter().for_each(|edge| self.far.push(edge));
    }

    /// Removes some of the work, for another worker. There must be at least two edges.
    pub(crate) fn split(&mut self) -> Vec<Edge> {
        while let Some(edge) = self.prefetched.pop() {
            self.far.push(edge);
        }
        if self.far.len > 0 { self.far.split() } else { self.near.split() }
    }

    /// Follows up to `budget` edges, and gives how many it followed.
    pub(crate) fn drain<V: Visitor>(
        &mut self,
        memory: &Memory,
        visitor: &mut V,
        access: Access,
        budget: usize,
    ) -> usize {
        self.near.reserve(2 * ROOM_FOR_A_STEP);
        self.far.reserve(2 * ROOM_FOR_A_STEP);
        if memory.is_recorded() {
            return self
                .follow_one_recorded(memory, |grey| grey.follow_as(memory, visitor, access, 1));
        }
        self.follow_as(memory, visitor, access, budget)
    }

    fn follow_as<V: Visitor>(
        &mut self,
        memory: &Memory,
        visitor: &mut V,
        access: Access,
        budget: usize,
    ) -> usize {
        // Two copies of the loop, so that neither tests the access.
        let left = match access {
            Access::Exclusive => self.follow::<V, false>(memory, visitor, budget),
            Access::Shared => self.follow::<V, true>(memory, visitor, budget),
        };
        budget - left
    }

    /// Follows edges until none is left, the budget is spent, or a stack is short of room. Gives
    /// what is left of the budget.
    #[inline(never)]
    fn follow<V: Visitor, const SHARED: bool>(
        &mut self,
        memory: &Memory,
        visitor: &mut V,
        mut budget: usize,
    ) -> usize {
        let access = if SHARED { Access::Shared } else { Access::Exclusive };
        let (near, mut near_len) = (&mut self.near.room[..], self.near.len);
        let (far, mut far_len) = (&mut self.far.room[..], self.far.len);
        let (prefetched, mut streak) = (&mut self.prefetched, self.streak);

        while budget > 0
            && near_len + ROOM_FOR_A_STEP <= near.len()
            && far_len + ROOM_FOR_A_STEP <= far.len()
        {
            let edge = if near_len > 0 {
                near_len -= 1;
                near[near_len]
            } else {
                streak = 0;
                let Some(edge) = prefetched.next(memory, far, &mut far_len) else { break };
                edge
            };
            budget -= 1;

            let mut slots = edge.as_slice().unwrap_or_else(|| {
                let target = Address::from_offset(edge.target);
                let visit = visitor.visit(target, access);
                if visit.address != target {
                    // Not `update`, which would look for a recorder.
                    memory.word(edge.slot).store(visit.address.offset(), Relaxed);
                    visitor.slot_updated(edge.slot, visit.address);
                }
                visit.slots
            });
            if slots.is_empty() {
                continue;
            }
            look_below(memory, slots.start, streak);
            streak += 1;
            while slots.len() > SLICE {
                let later;
                (slots, later) = slots.split(slots.len() / 2);
                far[far_len] = Edge::slice(later);
                far_len += 1;
            }
            let mut slot = slots.start;
            while slot < slots.end {
                if let Some(target) = memory.load(slot).reference() {
                    let found = Edge { slot, target: target.offset() };
                    if target.offset().wrapping_sub(edge.target).wrapping_add(NEAR) < 2 * NEAR {
                        near[near_len] = found;
                        near_len += 1;
                    } else {
                        // No branch on the answer, which is a cache miss and hard to predict.
                        far[far_len] = found;
                        far_len += usize::from(visitor.wants(target));
                    }
                }
                slot = slot + Words(1);
            }
        }
        (self.near.len, self.far.len, self.streak) = (near_len, far_len, streak);
        budget
    }
}

/// Objects mostly refer to older ones, so a `streak` of near ones runs down through memory. The
/// longer it is, the further it is likely to go.
#[inline(always)]
fn look_below(memory: &Memory, at: Address, streak: u32) {
    let prefetch = |below| memory.prefetch(Address::from_offset(at.offset().wrapping_sub(below)));
    match streak {
        48.. => prefetch(LONGEST_LOOK),
        0 => {}
        1 => (1..=FIRST_LOOK / CACHE_LINE).for_each(|lines| prefetch(lines * CACHE_LINE)),
        _ => prefetch(FIRST_LOOK + streak * 32),
    }
}
