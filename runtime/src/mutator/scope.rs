//! Scopes, in which allocation never collects.
//!
//! Whatever would have stopped the world is put off until the next scope begins. Until then the
//! mutator allocates past the nursery, then from its [`Reserve`](super::reserve::Reserve), and then
//! in a larger heap.

use std::cell::UnsafeCell;
use std::fmt;
use std::marker::{PhantomData, PhantomPinned};

use gclab_heap::{Address, Duty, Placement, TypeInfo, Window, Words};

use super::{Local, Mutator};
use crate::heap::{Core, Purpose, Task, cause};
use crate::{ByteSize, OutOfMemory};

/// One step of a program, during which nothing is collected. So its references stay valid, and need
/// no roots. It dereferences to its [`Mutator`].
///
/// Get one from [`Mutator::scope`], and allocate with `new_in`. Its references can be used until the
/// mutator is next borrowed mutably, so keep what must last longer in a [`Root`](crate::Root).
///
/// ```
/// use gclab::{Bytes, Heap};
///
/// gclab::record! {
///     struct Couple { first: Bytes, second: Bytes }
/// }
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let s = m.scope()?;
/// let kept = Couple::new_in(s, Bytes::new_in(s, 1, 0)?, Bytes::new_in(s, 2, 0)?)?.root();
/// for length in 0..100 {
///     let s = m.scope()?;
///     kept.get(s).set_first(Bytes::new_in(s, length, 0)?);
/// }
/// assert_eq!(kept.get(m).first().len(), 99);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[repr(C)]
pub struct Scope {
    /// A scope is only the address of its mutator's state: see the `attachment` module.
    _opaque: UnsafeCell<PhantomData<(*mut (), PhantomPinned)>>,
}

impl Mutator {
    /// Begins a [`Scope`]. This is a safepoint, and collects if that is due.
    ///
    /// The scope is sure of 1 MiB, or of a 64th of the heap if that is less; over eight threads share
    /// an eighth. It also gets what recent scopes took, and up to as much again if there is room.
    /// Beyond that it uses what happens to be free, and then expands the heap. At the heap's limit an
    /// allocation fails, though a collection might have made room; the next scope then makes it.
    ///
    /// Other threads' collections wait for the scope to end.
    #[inline(always)]
    pub fn scope(&mut self) -> Result<&Scope, OutOfMemory> {
        self.scope_for(ByteSize::ZERO)
    }

    /// Begins a [`Scope`] that is sure of `size`, if that is more than any scope is. It need not be
    /// in one piece, so make a large array beforehand, with [`Array::new`](crate::Array::new).
    ///
    /// ```
    /// use gclab::{ByteSize, Bytes, Heap};
    ///
    /// let m = &mut Heap::builder().fixed_size(ByteSize::mib(16)).build()?.attach()?;
    /// for _ in 0..5 {
    ///     let s = m.scope_for(ByteSize::mib(10))?;
    ///     let all = (0..100_000).map(|_| Bytes::new_in(s, 96, 7)).collect::<Result<Vec<_>, _>>()?;
    ///     assert_eq!(all[0].get(0), 7);
    /// }
    /// assert!(m.scope_for(ByteSize::mib(20)).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(always)]
    pub fn scope_for(&mut self, size: ByteSize) -> Result<&Scope, OutOfMemory> {
        if size >= self.local().ready_for_scope.get() || self.safepoint_is_due() {
            self.reborrow().prepare_scope(Words::within(size))?;
        }
        Ok(self.as_scope())
    }

    /// Does what earlier scopes have put off, and fills the reserve.
    #[cold]
    #[inline(never)]
    fn prepare_scope(&mut self, declared: Words) -> Result<(), OutOfMemory> {
        let postponed = self.local().reserve.borrow_mut().next_scope(declared);
        self.safepoint();
        if let Some(demand) = postponed.stress {
            self.collect_for(cause::STRESS, demand);
        }
        if postponed.task
            && let Some(task) =
                self.on_slow_path(|core| core.task_before_refill(Words(1), &self.heap().shared))
        {
            self.do_task(task);
        }
        loop {
            let reserve = self.local().reserve.borrow();
            let (expected, least) = (reserve.expected(), reserve.least);
            drop(reserve);
            let size = least.max(declared);
            // If little more is expected than any scope is sure of, a failure means a full heap.
            if expected.total <= least / 2 && expected.large == Words::ZERO {
                break self.fill_reserve(Purpose::Reserve, size)?;
            }
            match self.fill_reserve(Purpose::Precaution, size.max(expected.total)) {
                Ok(()) => break,
                Err(_) => self.local().reserve.borrow_mut().expect_less(),
            }
        }
        self.local().ready_for_scope.set(self.local().reserve.borrow().ready_for());
        Ok(())
    }

    /// Collects if a scope has made that due, or if the reserve cannot have about `size` otherwise.
    fn fill_reserve(&mut self, purpose: Purpose, size: Words) -> Result<(), OutOfMemory> {
        let attempt = |m: &mut Mutator| m.on_slow_path(|core| m.local().fill_reserve(core));
        self.retry_with_more_room(purpose, size, attempt, Local::fill_reserve)
    }

    /// Allocates with no collection and no safepoint.
    #[cold]
    #[inline(never)]
    fn allocate_in_scope(
        &self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<Address, OutOfMemory> {
        let local = self.local();
        if let Some(demand) = self.count_for_stress() {
            let stress = &mut local.reserve.borrow_mut().postponed.stress;
            *stress = Some(demand).max(*stress);
            local.ready_for_scope.set(ByteSize::ZERO);
        }
        // Registering a type can panic, and must not leave an object without a header.
        info.header();
        // The next scope begins with a safepoint, and until then a trap would only slow this one.
        local.open_fast_path();
        let placement = local.take(size).or_else(|| self.find_room_in_scope(size));
        Ok(self.place(info, size, placement.ok_or(OutOfMemory)?))
    }

    fn find_room_in_scope(&self, size: Words) -> Option<Placement> {
        let (local, heap) = (self.local(), &self.heap().shared);
        local.ready_for_scope.set(ByteSize::ZERO);
        let used = local.reserve.borrow_mut().note_request(local.odometer.read().allocated, size);

        let unless_busy = |core: &mut Core| match core.task_before_refill(size, heap) {
            Some(Task::Duty(Duty::Assist(work))) => Err(work),
            task => {
                local.reserve.borrow_mut().postponed.task |= task.is_some();
                Ok(local.replenish_in_scope(size, core))
            }
        };
        let placement = self.on_slow_path(unless_busy).unwrap_or_else(|work| {
            self.assist(work);
            self.on_slow_path(|core| local.replenish_in_scope(size, core))
        });
        if placement.is_none() {
            heap.ledger.lock().note_shortage_in_scope(size.size(), used.size());
        }
        placement
    }
}

impl Scope {
    /// Allocates an object of `size` words and writes its header. The caller writes the rest.
    #[inline(always)]
    pub(crate) fn allocate(
        &self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<&Window, OutOfMemory> {
        if size <= super::buffers::SMALL
            && let Some(fresh) = self.bump(info, size, size)
        {
            return Ok(self.fresh_words(fresh));
        }
        self.allocate_elsewhere(info, size)
    }

    #[inline(never)]
    fn allocate_elsewhere(
        &self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<&Window, OutOfMemory> {
        let medium = (size > super::buffers::SMALL).then(|| self.bump_medium(info, size)).flatten();
        Ok(self.memory().window(medium.map_or_else(|| self.allocate_in_scope(info, size), Ok)?))
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("heap", self.heap()).finish_non_exhaustive()
    }
}
