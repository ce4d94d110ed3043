//! The record behind a vector or a hash table, and when its array grows.
//!
//! Growth happens in a scope, which cannot collect, so a large array may find no room although a
//! collection would make some. The next scope then makes that room. So a container tries to grow
//! while it still has space, carries on if that fails, and tries again a little later.

use std::marker::PhantomData;

use gclab_heap::{FieldInfo, FieldKind, Layout, Words};

use crate::object::{Encoded, assert_same_heap, record};
use crate::{Array, Element, Gc, Mutator, Object, OutOfMemory, Scope};

const FIELDS: &[FieldInfo] = &[
    FieldInfo { name: "array", kind: FieldKind::Slot },
    FieldInfo { name: "len", kind: FieldKind::Raw(Words(1)) },
    FieldInfo { name: "limit", kind: FieldKind::Raw(Words(1)) },
];
const ARRAY: Words = FieldInfo::offset(FIELDS, 0);
const LEN: Words = FieldInfo::offset(FIELDS, 1);
const LIMIT: Words = FieldInfo::offset(FIELDS, 2);
const SIZE: Words = FieldInfo::record_size(FIELDS);

pub(super) const LAYOUT: Layout = Layout::Record(FIELDS);

/// Makes a generic type a container: a heap type for each instance, and the constructors.
macro_rules! container {
    ($name:ident<$($parameter:ident: $bound:path),+>) => {
        impl<$($parameter: $bound),+> $crate::Object for $name<$($parameter),+> {
            #[inline]
            fn info() -> &'static gclab_heap::TypeInfo {
                let name = || {
                    format!("{}<{}>", stringify!($name), [$($parameter::type_name()),+].join(", "))
                };
                $crate::object::generic::info::<Self>(name, &super::growable::LAYOUT)
            }
        }

        impl<$($parameter: $bound),+> $name<$($parameter),+> {
            /// Allocates an empty one, which may collect.
            #[inline]
            pub fn new(m: &mut $crate::Mutator) -> Result<Gc<'_, Self>, OutOfMemory> {
                super::growable::new(m)
            }

            /// The same in a scope, which never collects.
            #[inline]
            pub fn new_in(s: &Scope) -> Result<Gc<'_, Self>, OutOfMemory> {
                super::growable::new_in(s)
            }
        }
    };
}
pub(super) use container;

/// Allocates an empty container, which may collect.
#[inline]
pub(super) fn new<T: Object>(m: &mut Mutator) -> Result<Gc<'_, T>, OutOfMemory> {
    record::allocate(m, T::info(), SIZE).map(initialise)
}

/// The same in a scope.
#[inline]
pub(super) fn new_in<T: Object>(s: &Scope) -> Result<Gc<'_, T>, OutOfMemory> {
    record::allocate_in(s, T::info(), SIZE).map(initialise)
}

#[inline(always)]
fn initialise<T: Object>(container: Gc<T>) -> Gc<T> {
    for offset in [ARRAY, LEN, LIMIT] {
        record::initialise::<T, u32>(container, offset, 0);
    }
    container
}

/// A container of type `T` whose array has elements of type `E`.
///
/// After a race its fields may disagree, so the array's own length bounds every access.
pub(super) struct Growable<'m, T, E>(Gc<'m, T>, PhantomData<E>);

impl<'m, T: Object, E: Element> Growable<'m, T, E> {
    #[inline(always)]
    pub(super) fn of(container: Gc<'m, T>) -> Self {
        Growable(container, PhantomData)
    }

    /// Until the first growth this is null, which reads as an array of length zero.
    #[inline(always)]
    pub(super) fn array(&self) -> Gc<'m, Array<E>> {
        record::get::<T, Array<E>>(self.0, ARRAY)
    }

    /// The number of items.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        record::get::<T, u32>(self.0, LEN) as usize
    }

    #[inline(always)]
    pub(super) fn set_len(&self, len: usize) {
        record::set::<T, u32>(self.0, LEN, len as u32);
    }

    /// The length at which the container next tries to grow.
    #[inline(always)]
    pub(super) fn limit(&self) -> usize {
        record::get::<T, u32>(self.0, LIMIT) as usize
    }

    #[inline]
    pub(super) fn set_limit(&self, limit: usize) {
        record::set::<T, u32>(self.0, LIMIT, limit as u32);
    }

    #[inline]
    pub(super) fn set_array(&self, array: Gc<Array<E>>, limit: usize) {
        record::set::<T, Array<E>>(self.0, ARRAY, array);
        self.set_limit(limit);
    }

    /// Makes the container as it was when new.
    pub(super) fn reset(&self) {
        record::set::<T, Array<E>>(self.0, ARRAY, Encoded::ZERO);
        self.set_len(0);
        self.set_limit(0);
    }

    /// Carries on after a failed growth, unless the container holds `most` items already.
    ///
    /// The attempts began at the length `first`. The gap between them doubles, so the second comes
    /// while the room that was made for it is still free, and a heap that really has no room is
    /// asked to collect only a logarithmic number of times.
    pub(super) fn postpone_growth(&self, first: usize, most: usize) -> Result<(), OutOfMemory> {
        let last = self.limit().max(self.len());
        self.set_limit(most.min(last + last.saturating_sub(first).max(1)));
        (self.len() < most).ok_or(OutOfMemory)
    }

    /// Allocates zeroed room for more than `capacity` items of `stride` elements: for twice as many,
    /// or for fewer if the heap has no room for that.
    #[inline(always)]
    pub(super) fn larger_array<'s, F: Element>(
        &self,
        s: &'s Scope,
        capacity: usize,
        least: usize,
        stride: usize,
    ) -> Result<Gc<'s, Array<F>>, OutOfMemory> {
        assert_same_heap(self.0.mutator(), s);
        let with_extra = |extra: usize| {
            Array::<F>::new_in(s, (capacity + extra.max(least)) * stride, Encoded::ZERO)
        };
        with_extra(capacity).or_else(|_| with_extra(capacity / 4))
    }
}
