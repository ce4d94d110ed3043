//! Growable arrays.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use gclab_heap::FieldKind;

use super::growable::{Growable, container};
use crate::object::{Bits, Encoded};
use crate::{Array, Element, Gc, Mutator, OutOfMemory, Scope, Store};

/// A smaller array is used until it is full, since even in a tight and fragmented heap a scope has
/// room for one of twice the size.
const LARGE_BYTES: usize = 2 << 10;
const LEAST_CAPACITY: usize = 4;

/// A growable array. Its methods are those of [`Gc<Vector<E>>`](Gc#impl-Gc<'m,+Vector<E>>).
///
/// Threads that change one vector at the same time may lose each other's changes.
///
/// ```
/// use gclab::{Heap, Vector};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let squares = Vector::<u32>::new(m)?.root();
/// for number in 0..100 {
///     let s = m.scope()?;
///     squares.get(s).push(s, number * number)?;
/// }
/// assert_eq!(squares.get(m).pop(), Some(9801));
/// assert_eq!(squares.get(m).len(), 99);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Vector<E>(PhantomData<E>);

container!(Vector<E: Element>);

impl<E: Element> Vector<E> {
    /// Allocates an empty vector that takes `capacity` elements without growing, which may collect.
    pub fn with_capacity(m: &mut Mutator, capacity: usize) -> Result<Gc<'_, Self>, OutOfMemory> {
        let array = Array::<E>::new(m, Self::room_for(capacity), Encoded::ZERO)?.root();
        let vector = Self::new(m)?;
        vector.adopt(array.get(vector.mutator()));
        Ok(vector)
    }

    /// The same in a scope, which never collects.
    #[inline]
    pub fn with_capacity_in(s: &Scope, capacity: usize) -> Result<Gc<'_, Self>, OutOfMemory> {
        let vector = Self::new_in(s)?;
        vector.adopt(Array::new_in(s, Self::room_for(capacity), Encoded::ZERO)?);
        Ok(vector)
    }

    fn is_large(capacity: usize) -> bool {
        capacity > LARGE_BYTES / E::BYTES as usize
    }

    /// The length at which a vector with an array of `capacity` first tries to grow.
    fn limit(capacity: usize) -> usize {
        if Self::is_large(capacity) { capacity - capacity / 8 } else { capacity }
    }

    /// A capacity whose limit is at least `len`.
    fn room_for(len: usize) -> usize {
        if Self::is_large(len) { len.saturating_add(len / 7) } else { len }
    }
}

impl<'m, E: Element> Gc<'m, Vector<E>> {
    #[inline(always)]
    fn fields(self) -> Growable<'m, Vector<E>, E> {
        Growable::of(self)
    }

    fn adopt(self, array: Gc<Array<E>>) {
        self.fields().set_array(array, Vector::<E>::limit(array.len()));
    }

    /// How many elements there are.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.fields().len()
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at `index`.
    ///
    /// # Panics
    /// If `index` is not below the length.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: usize) -> E::Get<'m> {
        let Some(element) = self.try_get(index) else { out_of_bounds(index, self.len()) };
        element
    }

    /// The element at `index`, if that is below the length.
    #[inline(always)]
    pub fn try_get(self, index: usize) -> Option<E::Get<'m>> {
        let array = self.fields().array();
        if index >= self.len() || index >= array.len() {
            return None;
        }
        // Another thread may have just removed the element, and left a null in its place.
        let bits = array.bits(index);
        (E::HAS_ZERO || bits.0 != 0).then(|| E::decode(self.mutator(), bits))
    }

    /// The last element, if there is one.
    #[inline]
    pub fn last(self) -> Option<E::Get<'m>> {
        self.try_get(self.len().checked_sub(1)?)
    }

    /// Replaces the element at `index`.
    ///
    /// # Panics
    /// If `index` is not below the length.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, index: usize, value: impl Store<E>) {
        if index >= self.len() || self.fields().array().try_set(index, value).is_none() {
            out_of_bounds(index, self.len());
        }
    }

    /// Adds an element at the end. On an error the vector is unchanged.
    ///
    /// A large vector starts to grow before it is full, and carries on if the scope has no room for
    /// that. So a loop that opens a scope for every few pushes fails only if the heap is full.
    #[inline(always)]
    pub fn push(self, s: &Scope, value: impl Store<E>) -> Result<(), OutOfMemory> {
        let (fields, value) = (self.fields(), value.encode(self.mutator()));
        let len = fields.len();
        if len < fields.limit() && fields.array().try_set(len, Encoded(value)).is_some() {
            fields.set_len(len + 1);
            return Ok(());
        }
        self.grow_and_push(s, value)
    }

    #[cold]
    #[inline(never)]
    fn grow_and_push(self, s: &Scope, value: Bits) -> Result<(), OutOfMemory> {
        let (fields, mut array) = (self.fields(), self.fields().array());
        let (len, capacity) = (fields.len().min(array.len()), array.len());
        if let Ok(larger) = fields.larger_array(s, capacity, LEAST_CAPACITY, 1) {
            copy_to_new(array, larger, len);
            self.adopt(larger);
            array = larger;
        } else {
            fields.postpone_growth(Vector::<E>::limit(capacity), capacity)?;
        }
        array.try_set(len, Encoded(value)).ok_or(OutOfMemory)?;
        fields.set_len(len + 1);
        Ok(())
    }

    /// Removes the last element and gives it, if there is one.
    #[inline]
    pub fn pop(self) -> Option<E::Get<'m>> {
        let index = self.len().checked_sub(1)?;
        let element = self.try_get(index);
        self.fields().set_len(index);
        if E::KIND == FieldKind::Slot {
            self.fields().array().try_set(index, Encoded::ZERO);
        }
        element
    }

    /// Removes the elements from index `len` on, if there are any. The capacity stays.
    pub fn truncate(self, len: usize) {
        let (array, old_len) = (self.fields().array(), self.len());
        self.fields().set_len(len.min(old_len));
        if E::KIND == FieldKind::Slot {
            (len..old_len.min(array.len())).for_each(|index| array.set(index, Encoded::ZERO));
        }
    }

    /// Removes all the elements. The capacity stays.
    pub fn clear(self) {
        self.truncate(0);
    }

    /// The elements in order. It leaves out those that are pushed or removed after this call.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = E::Get<'m>> {
        (0..self.len()).filter_map(move |index| self.try_get(index))
    }

    /// A copy of the elements.
    pub fn to_vec(self) -> Vec<E::Get<'m>> {
        let mut elements = Vec::with_capacity(self.len());
        elements.extend(self.iter());
        elements
    }
}

/// Copies the first `len` elements to an array that has just been allocated.
fn copy_to_new<E: Element>(old: Gc<Array<E>>, new: Gc<Array<E>>, len: usize) {
    // Filling a new array needs the barrier only if the array was born watched.
    if E::KIND != FieldKind::Slot || new.header().is_watched() {
        return new.copy_from(0, old, 0..len);
    }
    for (old, new) in old.elements().iter().zip(new.elements()).take(len) {
        new.store(old.load(Acquire), Relaxed);
    }
}

#[cold]
#[track_caller]
fn out_of_bounds(index: usize, len: usize) -> ! {
    panic!("index {index} is out of bounds for a vector of length {len}")
}
