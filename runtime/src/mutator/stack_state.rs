//! The memory behind a mutator's stacks.

use std::io;

use gclab_heap::{RootArray, RootKind, RootRange, RootSlot, Slot};

const KINDS: [RootKind; 3] = [RootKind::ValueStack, RootKind::Globals, RootKind::Constants];

/// A stack of more slots than this gets address space of its own.
const SHALLOW: usize = 4096;
/// The slots that it then reserves, unless address space is limited. So growing never copies it.
const RESERVATION: usize = 256 << 20;
/// The bytes of address space that a stack leaves for allocations that cannot fail, such as the
/// collector's work lists and the report of the error.
const HEADROOM: usize = 16 << 20;

/// One stack for each of `KINDS`.
#[derive(Debug, Default)]
pub(crate) struct Stacks(pub(super) [StackState; KINDS.len()]);

impl Stacks {
    pub(crate) fn root_ranges(&self) -> impl Iterator<Item = RootRange<'_>> {
        KINDS.into_iter().zip(&self.0).map(|(kind, stack)| stack.array.range(kind, stack.len))
    }

    /// Gives back the memory of stacks that were once much deeper.
    pub(crate) fn shrink(&mut self) {
        for stack in &mut self.0 {
            let enough = 2 * stack.len + 64 * SHALLOW;
            if stack.room > 2 * enough {
                stack.array.decommit(enough..stack.room);
                stack.room = enough;
            }
        }
    }
}

/// No mark of the array's barrier is above `len`, so new slots can be written directly.
#[derive(Debug)]
pub(super) struct StackState {
    array: RootArray,
    len: usize,
    /// No slot from here up has been touched.
    room: usize,
}

impl Default for StackState {
    fn default() -> StackState {
        StackState { array: RootArray::new(0), len: 0, room: 0 }
    }
}

impl StackState {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn slots(&self) -> &[RootSlot] {
        &self.array.slots()[..self.len]
    }

    /// The slots from `floor` up, ready to be written directly.
    #[inline(always)]
    pub(super) fn open_from(&self, floor: usize) -> &[RootSlot] {
        self.array.open_from(floor);
        &self.slots()[floor..]
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn set(&self, index: usize, value: Slot) {
        let slot = &self.slots()[index];
        self.array.open(index);
        slot.set(value);
    }

    #[inline]
    pub(super) fn truncate(&mut self, len: usize) {
        self.array.open_from(len);
        self.len = self.len.min(len);
    }

    #[inline]
    pub(super) fn push(&mut self, value: Slot) -> io::Result<()> {
        if self.len == self.room {
            self.make_room(self.len + 1)?;
        }
        self.array.slots()[self.len].set(value);
        self.len += 1;
        Ok(())
    }

    /// Adds nulls, up to a greater `len`.
    #[inline]
    pub(super) fn grow_to(&mut self, len: usize) -> io::Result<()> {
        if self.room < len {
            self.make_room(len)?;
        }
        self.array.clear(self.len..len);
        self.len = len;
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, len: usize) -> io::Result<()> {
        let room = len.max(2 * self.room).max(16);
        if len > self.array.slots().len() {
            let array = if room <= SHALLOW { RootArray::new(room) } else { reserve(len, room)? };
            array.slots().iter().zip(self.slots()).for_each(|(to, from)| to.set(from.get()));
            // A snapshot of the old array goes on reading that.
            self.array = array;
        }
        self.room = room.min(self.array.slots().len());
        Ok(())
    }
}

/// At least `len` slots, and about `wanted` or more if the address space allows.
fn reserve(len: usize, wanted: usize) -> io::Result<RootArray> {
    let Some(left) = gclab_os::reservable_bytes() else {
        return RootArray::reserve(wanted.max(RESERVATION));
    };
    let most = (left as usize).saturating_sub(HEADROOM) / size_of::<RootSlot>();
    if len > most {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    // The old array is still there while it is copied, so the last growth takes all that is left.
    RootArray::reserve(if wanted > most / 4 { most } else { wanted })
}
