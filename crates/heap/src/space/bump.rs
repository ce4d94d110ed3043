//! Contiguous spaces, filled from the bottom.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::{Access, Address, Memory, Request, Span, Words};

/// A span of memory that is used up to a moving top and free above it.
#[derive(Debug)]
pub struct BumpSpace {
    span: Span,
    top: AtomicU32,
}

impl BumpSpace {
    /// An empty space.
    pub fn new(span: Span) -> BumpSpace {
        BumpSpace { span, top: AtomicU32::new(span.start.offset()) }
    }

    /// The whole space.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The first free word.
    pub fn top(&self) -> Address {
        Address::from_offset(self.top.load(Relaxed))
    }

    /// The part that has been handed out.
    pub fn used(&self) -> Span {
        Span { start: self.span.start, end: self.top() }
    }

    /// The part that has not.
    pub fn unused(&self) -> Span {
        Span { start: self.top(), end: self.span.end }
    }

    /// Takes as much as `request` wants, or else all that is left if that meets its need.
    pub fn take(&mut self, request: Request) -> Option<Span> {
        self.take_with(request, Access::Exclusive)
    }

    /// Takes room for one object, unless the space is full.
    pub fn allocate(&mut self, size: Words) -> Option<Address> {
        Some(self.take(Request::exactly(size))?.start)
    }

    fn take_with(&self, request: Request, access: Access) -> Option<Span> {
        loop {
            let (run, _) = self.unused().split(request.want);
            if run.len() < request.need {
                return None;
            }
            if self.move_top(run.start, run.end, access) {
                return Some(run);
            }
        }
    }

    /// Moves the top to `to` if it is at `from`.
    fn move_top(&self, from: Address, to: Address, access: Access) -> bool {
        if access == Access::Shared {
            return self.top.compare_exchange(from.offset(), to.offset(), Relaxed, Relaxed).is_ok();
        }
        let unmoved = self.top() == from;
        if unmoved {
            self.top.store(to.offset(), Relaxed);
        }
        unmoved
    }

    /// Frees everything from `top` upwards.
    pub fn free_from(&mut self, top: Address, memory: &Memory) {
        memory.free(Span::between(top, self.top()));
        *self.top.get_mut() = top.offset();
    }

    /// Frees everything.
    pub fn clear(&mut self, memory: &Memory) {
        self.free_from(self.span.start, memory);
    }

    /// Moves the end of the space, but not below its top. Gives the words that it lost.
    pub fn set_end(&mut self, end: Address) -> Span {
        let end = end.max(self.top());
        Span::between(end, std::mem::replace(&mut self.span.end, end))
    }
}

/// One worker's buffer in a [`BumpSpace`] that all workers copy into.
///
/// The buffers leave at most one part in [`CopyBuffer::WASTE_RATIO`] of the space unused: half of
/// that in ends too short for the next object, and half in the buffers open when copying stops.
#[derive(Debug)]
pub struct CopyBuffer<'a> {
    space: &'a BumpSpace,
    free: Span,
    refill: Words,
}

/// A clone is another worker's buffer: empty, and in the same space.
impl Clone for CopyBuffer<'_> {
    fn clone(&self) -> Self {
        CopyBuffer { free: Span::EMPTY, ..*self }
    }
}

impl<'a> CopyBuffer<'a> {
    /// The size of a space over the most that its buffers waste.
    pub const WASTE_RATIO: u32 = 32;
    const MAX_REFILL: Words = Words(8 << 10);

    /// An empty buffer, sized so that each of `workers` workers can have a clone, and reference
    /// processing one more.
    pub fn new(space: &'a BumpSpace, workers: usize) -> CopyBuffer<'a> {
        let share = space.unused().len() / (2 * CopyBuffer::WASTE_RATIO * (workers as u32 + 1));
        CopyBuffer { space, free: Span::EMPTY, refill: share.min(CopyBuffer::MAX_REFILL) }
    }

    /// Room for one object, unless the space is full.
    #[inline(always)]
    pub fn allocate(&mut self, size: Words, access: Access) -> Option<Address> {
        if self.free.len() < size {
            let (address, free) = Self::refill(self.space, self.free, self.refill, size, access)?;
            self.free = free;
            return Some(address);
        }
        let address = self.free.start;
        self.free.start = address + size;
        Some(address)
    }

    /// Gives an address and the buffer to go on with. It takes no `self`, so that the buffer can
    /// stay in the caller's registers.
    #[cold]
    fn refill(
        space: &BumpSpace,
        rest: Span,
        refill: Words,
        size: Words,
        access: Access,
    ) -> Option<(Address, Span)> {
        let worth_keeping = rest.len() > refill / (2 * CopyBuffer::WASTE_RATIO);
        if worth_keeping {
            return Some((space.take_with(Request::exactly(size), access)?.start, rest));
        }
        let run = space.take_with(Request::new(size, refill), access)?;
        Some((run.start, run.split(size).1))
    }

    /// Returns what is left to the space, if nothing has been taken after it.
    pub fn finish(&mut self, access: Access) {
        let rest = std::mem::take(&mut self.free);
        if !rest.is_empty() {
            self.space.move_top(rest.end, rest.start, access);
        }
    }
}
