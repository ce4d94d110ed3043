//! References to objects.

use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use gclab_heap::{Address, FieldKind, Header, Slot, TypeInfo, Watch, Window, Words};

use super::Bits;
use crate::mutator::MutatorRef;
use crate::{Any, Field, Mutator, Root, SharedRoot, Value};

/// A type of heap object: a [`record!`](crate::record), an [`Array`](crate::Array), or one of this
/// crate's own, such as [`Text`](crate::Text).
pub trait Object: 'static {
    #[doc(hidden)]
    fn info() -> &'static TypeInfo;

    #[doc(hidden)]
    const IS_ENUM: bool = false;

    /// Whether an object with this header is of this type.
    #[doc(hidden)]
    #[inline(always)]
    fn has_header(header: Header) -> bool {
        Self::info().describes(header)
    }
}

/// A reference to an object of type `T`. It borrows the mutator, so it cannot be kept across a call
/// that may collect; [`root`](Gc::root) it for that. Two are equal if they are the same object.
///
/// ```compile_fail,E0499
/// # use gclab::{Bytes, Heap};
/// # let heap = Heap::builder().build().unwrap();
/// # let m = &mut heap.attach().unwrap();
/// let bytes = Bytes::new(m, 8, 0).unwrap();
/// m.collect();
/// bytes.len(); // the object may have moved, or gone
/// ```
pub struct Gc<'m, T> {
    pub(super) m: MutatorRef<'m>,
    pub(crate) words: &'m Window,
    object: PhantomData<T>,
}

impl<'m, T: Object> Gc<'m, T> {
    #[inline(always)]
    pub(crate) fn new(m: &'m Mutator, words: &'m Window) -> Gc<'m, T> {
        Gc { m: m.thin(), words, object: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn address(self) -> Address {
        self.m.get().memory().address_of(&self.words[0])
    }

    /// Keeps the object until the root is dropped.
    #[inline(always)]
    pub fn root(self) -> Root<T> {
        self.m.get().root(self)
    }

    /// Keeps the object where other threads can reach it, until the root's last clone is dropped.
    pub fn shared_root(self) -> SharedRoot<T> {
        self.m.get().shared_root(self)
    }

    /// The mutator that this borrows. A new object holds the only borrow, so this is how to read
    /// roots in order to link it: `parent.get(child.mutator()).set_next(child)`.
    #[inline(always)]
    pub fn mutator(self) -> &'m Mutator {
        self.m.get()
    }

    /// The same reference, without its type.
    #[inline(always)]
    pub fn as_value(self) -> Value<'m> {
        Any::decode(self.m.get(), Slot::to(self.address()).into())
    }

    /// Reads a field from `words`, which start with it.
    #[inline(always)]
    pub(super) fn read<F: Field>(self, words: &[AtomicU32]) -> F::Get<'m> {
        F::decode(self.m.get(), load::<F>(words))
    }

    /// Writes the field at `offset`, which `words` start with, through the write barrier.
    #[inline(always)]
    pub(crate) fn write<F: Field>(self, offset: Words, words: &[AtomicU32], value: Bits) {
        if F::KIND != FieldKind::Slot {
            return initialise::<F>(words, value);
        }
        if self.is_trapped() {
            self.m.get().before_store(self.words, offset, value.slot());
        }
        words[0].store(value.slot().0, Release);
    }

    /// The same, atomically and only if the field holds `current`. If not, gives what it holds.
    #[inline]
    pub(super) fn exchange<F: Field>(
        self,
        offset: Words,
        word: &AtomicU32,
        current: Bits,
        new: Bits,
    ) -> Result<(), F::Get<'m>> {
        let actual = |word| F::decode(self.m.get(), Slot(word).into());
        if F::KIND == FieldKind::Slot && self.is_trapped() {
            // Only another thread can make the barrier hear of a store that then does not happen.
            match word.load(Acquire) {
                held if held == current.slot().0 => {
                    self.m.get().before_store(self.words, offset, new.slot())
                }
                held => return Err(actual(held)),
            }
        }
        word.compare_exchange(current.slot().0, new.slot().0, AcqRel, Acquire)
            .map(drop)
            .map_err(actual)
    }

    /// Whether a store must take the barrier's slow path. With the barrier off the header is not
    /// read, since that can be a cache miss which the store alone would not wait for.
    #[inline(always)]
    fn is_trapped(self) -> bool {
        self.m.get().watch() != Watch::Nothing && self.m.get().watch().traps(self.header())
    }

    #[inline(always)]
    pub(crate) fn header(self) -> Header {
        Header(self.words[0].load(Relaxed))
    }
}

/// The contents of the field that `words` start with.
#[inline(always)]
pub(super) fn load<F: Field>(words: &[AtomicU32]) -> Bits {
    Bits(match F::KIND {
        // Acquire, so that an object that another thread has stored is seen initialised.
        FieldKind::Slot => words[0].load(Acquire).into(),
        FieldKind::Raw(Words(1)) => words[0].load(Relaxed).into(),
        FieldKind::Raw(_) => {
            u64::from(words[0].load(Relaxed)) | u64::from(words[1].load(Relaxed)) << 32
        }
    })
}

/// Writes a field with no barrier and no ordering.
#[inline(always)]
pub(super) fn initialise<F: Field>(words: &[AtomicU32], value: Bits) {
    words[0].store(value.0 as u32, Relaxed);
    if F::KIND == FieldKind::Raw(Words(2)) {
        words[1].store((value.0 >> 32) as u32, Relaxed);
    }
}

impl<T> Clone for Gc<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<'_, T> {}

impl<T> PartialEq for Gc<'_, T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.words, other.words)
    }
}

impl<T> Eq for Gc<'_, T> {}

impl<T: Object> fmt::Debug for Gc<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_value().fmt(f)
    }
}
