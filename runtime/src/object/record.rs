//! Records: objects with named, typed fields at constant offsets.

use gclab_heap::Words;

use crate::{Field, Gc, Mutator, Object, OutOfMemory, Scope, Store};

/// Declares record types.
///
/// For `struct Node { next: Option<Node>, .. }` it makes:
/// - the type `Node`, which is only ever used as `Gc<Node>`, `Root<Node>` and so on;
/// - `Node::new_in(s, next, ..)`, which allocates one in a [`Scope`] and takes every field in order;
/// - `Node::new(m, next, ..)`, the same outside a scope, where it may collect;
/// - `Node::try_new(m, next, ..)`, the fast path of that alone, which never collects;
/// - the trait `NodeFields`, which gives `Gc<Node>` the methods `next()`, `set_next(value)` and the
///   atomic `compare_exchange_next(current, new)`.
///   Import it along with `Node` to use them in another module.
///
/// [`Field`] lists the types that a field can have. A record's fields take at most 62 words; a
/// 64-bit number takes two and any other field one. A field named like a method of [`Gc`] (`root`
/// or `mutator`, say) is read with `NodeFields::root(node)`.
///
/// ```
/// use gclab::{Bytes, Heap, Nil};
///
/// gclab::record! {
///     /// A person, and perhaps their friend.
///     pub struct Person { name: Bytes, height: f64, friend: Option<Person> }
/// }
///
/// let heap = Heap::builder().build()?;
/// let m = &mut heap.attach()?;
/// let name = Bytes::from_slice(m, b"Narcissus")?.root();
/// let person = Person::new(m, &name, 1.8, Nil)?;
/// person.set_friend(person);
/// assert_eq!(person.friend(), Some(person));
/// assert_eq!(person.name().len(), 9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[macro_export]
macro_rules! record {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field:ident: $type:ty),* $(,)?
        }
    )*) => {$($crate::__private::paste! {
        $(#[$attribute])*
        $visibility enum $name {}

        #[doc = concat!("The fields of a `Gc<", stringify!($name), ">`.")]
        #[allow(dead_code, reason = "a program need not both read and write each field")]
        $visibility trait [<$name Fields>]<'m> {$(
            #[doc = concat!("Reads `", stringify!($field), "`.")]
            $(#[$field_attribute])*
            fn $field(self) -> <$type as $crate::Field>::Get<'m>;

            #[doc = concat!("Writes `", stringify!($field), "`.")]
            fn [<set_ $field>](self, value: impl $crate::Store<$type>);

            #[doc = concat!("Atomically writes `", stringify!($field), "` if it holds `current`.")]
            /// If not, gives what it holds.
            fn [<compare_exchange_ $field>](
                self,
                current: impl $crate::Exchange<$type>,
                new: impl $crate::Exchange<$type>,
            ) -> ::core::result::Result<(), <$type as $crate::Field>::Get<'m>>;
        )*}

        #[allow(dead_code, unused_imports, non_camel_case_types, reason = "generated")]
        #[allow(clippy::too_many_arguments, clippy::new_ret_no_self, reason = "generated")]
        const _: () = {
            enum __Index { $($field),* }

            const __FIELDS: &[$crate::__private::FieldInfo] = &[$($crate::__private::FieldInfo {
                name: stringify!($field),
                kind: <$type as $crate::Field>::KIND,
            }),*];

            const fn __offset(index: usize) -> $crate::__private::Words {
                $crate::__private::FieldInfo::offset(__FIELDS, index)
            }

            static __INFO: $crate::__private::TypeInfo = $crate::__private::TypeInfo::new(
                stringify!($name),
                $crate::__private::Layout::Record(__FIELDS),
            );

            impl $crate::Object for $name {
                #[inline(always)]
                fn info() -> &'static $crate::__private::TypeInfo {
                    &__INFO
                }
            }

            impl $name {
                #[doc = concat!("Allocates a `", stringify!($name), "`, which may collect.")]
                /// Roots among the arguments are read afterwards.
                #[inline(always)]
                $visibility fn new<'m>(
                    __mutator: &'m mut $crate::Mutator,
                    $($field: impl $crate::Store<$type>),*
                ) -> ::core::result::Result<$crate::Gc<'m, $name>, $crate::OutOfMemory> {
                    let __size = const { $crate::__private::FieldInfo::record_size(__FIELDS) };
                    let __record = $crate::__private::allocate(__mutator, __size)?;
                    $(
                        let __at = const { __offset(__Index::$field as usize) };
                        $crate::__private::initialise::<$name, $type>(__record, __at, $field);
                    )*
                    ::core::result::Result::Ok(__record)
                }

                /// The same in a scope, so with no collection.
                #[inline(always)]
                $visibility fn new_in<'s>(
                    __scope: &'s $crate::Scope,
                    $($field: impl $crate::Store<$type>),*
                ) -> ::core::result::Result<$crate::Gc<'s, $name>, $crate::OutOfMemory> {
                    let __size = const { $crate::__private::FieldInfo::record_size(__FIELDS) };
                    let __record = $crate::__private::allocate_in(__scope, __size)?;
                    $(
                        let __at = const { __offset(__Index::$field as usize) };
                        $crate::__private::initialise::<$name, $type>(__record, __at, $field);
                    )*
                    ::core::result::Result::Ok(__record)
                }

                /// The same if it takes only the fast path. This never collects, so the caller keeps
                /// its references; on `None`, use `new`.
                #[inline(always)]
                $visibility fn try_new<'m>(
                    __mutator: &'m $crate::Mutator,
                    $($field: impl $crate::Store<$type>),*
                ) -> ::core::option::Option<$crate::Gc<'m, $name>> {
                    let __size = const { $crate::__private::FieldInfo::record_size(__FIELDS) };
                    let __record = $crate::__private::try_allocate(__mutator, __size)?;
                    $(
                        let __at = const { __offset(__Index::$field as usize) };
                        $crate::__private::initialise::<$name, $type>(__record, __at, $field);
                    )*
                    ::core::option::Option::Some(__record)
                }
            }

            impl<'m> [<$name Fields>]<'m> for $crate::Gc<'m, $name> {$(
                #[inline(always)]
                fn $field(self) -> <$type as $crate::Field>::Get<'m> {
                    let offset = const { __offset(__Index::$field as usize) };
                    $crate::__private::get::<$name, $type>(self, offset)
                }

                #[inline(always)]
                fn [<set_ $field>](self, value: impl $crate::Store<$type>) {
                    let offset = const { __offset(__Index::$field as usize) };
                    $crate::__private::set::<$name, $type>(self, offset, value)
                }

                #[inline]
                fn [<compare_exchange_ $field>](
                    self,
                    current: impl $crate::Exchange<$type>,
                    new: impl $crate::Exchange<$type>,
                ) -> ::core::result::Result<(), <$type as $crate::Field>::Get<'m>> {
                    let offset = const { __offset(__Index::$field as usize) };
                    $crate::__private::exchange::<$name, $type>(self, offset, current, new)
                }
            )*}
        };
    })*};
}

/// Allocates a record whose fields the caller initialises at once.
#[inline(always)]
pub fn allocate<T: Object>(m: &mut Mutator, size: Words) -> Result<Gc<'_, T>, OutOfMemory> {
    let (m, words) = m.allocate(T::info(), size)?;
    Ok(Gc::new(m, words))
}

/// The same in a scope.
#[inline(always)]
pub fn allocate_in<T: Object>(s: &Scope, size: Words) -> Result<Gc<'_, T>, OutOfMemory> {
    Ok(Gc::new(s, s.allocate(T::info(), size)?))
}

/// The same, on the fast path alone.
#[inline(always)]
pub fn try_allocate<T: Object>(m: &Mutator, size: Words) -> Option<Gc<'_, T>> {
    Some(Gc::new(m, m.fresh_words(m.bump(T::info(), size, size)?)))
}

/// Gives a field of a new record its first value. New records are young, so there is no barrier.
#[inline(always)]
pub fn initialise<T: Object, F: Field>(record: Gc<T>, offset: Words, value: impl Store<F>) {
    super::gc::initialise::<F>(&record.words[offset.count()..], value.encode(record.m.get()));
}

/// Reads a field.
#[inline(always)]
pub fn get<T: Object, F: Field>(record: Gc<'_, T>, offset: Words) -> F::Get<'_> {
    record.read::<F>(&record.words[offset.count()..])
}

/// Writes a field.
#[inline(always)]
pub fn set<T: Object, F: Field>(record: Gc<T>, offset: Words, value: impl Store<F>) {
    record.write::<F>(offset, &record.words[offset.count()..], value.encode(record.m.get()));
}

/// Writes a field of one word if it holds `current`.
#[inline]
pub fn exchange<'m, T: Object, F: Field>(
    record: Gc<'m, T>,
    offset: Words,
    current: impl Store<F>,
    new: impl Store<F>,
) -> Result<(), F::Get<'m>> {
    let (current, new) = (current.encode(record.m.get()), new.encode(record.m.get()));
    record.exchange::<F>(offset, &record.words[offset.count()], current, new)
}
