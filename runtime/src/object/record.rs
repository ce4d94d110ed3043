//! Records: objects with named, typed fields at constant offsets.

use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;

use gclab_heap::{TypeInfo, Window, Words};

use crate::{Field, Gc, Mutator, Object, OutOfMemory, Scope, Store};

/// Declares record types: structs and enums, any number in one invocation.
///
/// # Structs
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
///
/// # Enums
///
/// For `enum Rope { Leaf { text: Text }, .. }` it makes:
/// - the Rust enum `Rope`, which [`Gc::get`] gives for a `match`. Each field in it is what reading
///   that field gives. As a type, `Rope` is used as a struct's name is;
/// - `Rope::leaf(m, text)` and `Rope::leaf_in(s, text)`, and so on for each variant, in snake case.
///   A variant named `If` has `r#if` and `if_in`;
/// - if all the variants have a field of one name and type, the trait `RopeFields`, which reads it.
///
/// Variants are immutable. Each is a heap type of its own, with only its own fields and no tag.
///
/// ```
/// use gclab::{Gc, Heap, Text};
///
/// gclab::record! {
///     enum Rope { Leaf { text: Text }, Pair(Rope, Rope), Empty }
/// }
///
/// fn len(rope: Gc<Rope>) -> usize {
///     match rope.get() {
///         Rope::Leaf { text } => text.len(),
///         Rope::Pair(left, right) => len(left) + len(right),
///         Rope::Empty => 0,
///     }
/// }
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let s = m.scope()?;
/// let leaf = Rope::leaf_in(s, Text::new_in(s, "knot")?)?;
/// assert_eq!(len(Rope::pair_in(s, leaf, leaf)?), 8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[macro_export]
macro_rules! record {
    ($($declarations:tt)*) => {
        $crate::__private::record! { $crate; $($declarations)* }
    };
}

/// Allocates a record of the heap type `info`, whose fields the caller initialises at once.
#[inline(always)]
pub fn allocate<'m, T: Object>(
    m: &'m mut Mutator,
    info: &'static TypeInfo,
    size: Words,
) -> Result<Gc<'m, T>, OutOfMemory> {
    let (m, words) = m.allocate(info, size)?;
    Ok(new_record(m, words))
}

/// The same, in a scope.
#[inline(always)]
pub fn allocate_in<'s, T: Object>(
    s: &'s Scope,
    info: &'static TypeInfo,
    size: Words,
) -> Result<Gc<'s, T>, OutOfMemory> {
    Ok(new_record(s, s.allocate(info, size)?))
}

/// The same, on the fast path alone.
#[inline(always)]
pub fn try_allocate<'m, T: Object>(
    m: &'m Mutator,
    info: &'static TypeInfo,
    size: Words,
) -> Option<Gc<'m, T>> {
    Some(new_record(m, m.fresh_words(m.bump(info, size, size)?)))
}

#[inline(always)]
fn new_record<'m, T: Object>(m: &'m Mutator, words: &'m Window) -> Gc<'m, T> {
    if T::IS_ENUM {
        // A match needs the first variant's number, which was given before this variant's. The
        // fence makes it visible to every thread that comes to see this object.
        fence(Acquire);
    }
    Gc::new(m, words)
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
