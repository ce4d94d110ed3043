//! Fields whose type is known only at run time, as in an interpreter.

use std::fmt;

use gclab_heap::{Address, FieldKind, Header, Slot, TypeInfo};

use super::Bits;
use super::field::assert_same_heap;
use crate::{Field, Gc, Mutator, Object, Root, Store, Traced};

/// The type of a field that holds any [`Value`].
#[derive(Debug)]
pub enum Any {}

/// No object: what to store in an `Option<T>` or [`Any`] field to leave it empty.
#[derive(Clone, Copy, Debug)]
pub struct Nil;

/// An integer that an [`Any`] field holds without allocating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int(Slot);

impl Int {
    /// The integer, if it fits in 31 bits: from -2^30 to 2^30 - 1.
    #[inline]
    pub const fn new(value: i32) -> Option<Int> {
        if let Some(slot) = Slot::int(value) { Some(Int(slot)) } else { None }
    }
}

/// A value that means nothing to the heap, for a language's booleans, characters and the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant(Slot);

impl Constant {
    /// The constant with this number, if it is below 2^29.
    #[inline]
    pub const fn new(number: u32) -> Option<Constant> {
        if let Some(slot) = Slot::constant(number) { Some(Constant(slot)) } else { None }
    }
}

/// What an [`Any`] field holds: [`Nil`], an [`Int`], a [`Constant`], or an object of any type.
///
/// ```
/// use gclab::{Any, Array, Bytes, Heap, Int};
///
/// let heap = Heap::builder().build()?;
/// let m = &mut heap.attach()?;
/// let text = Bytes::from_slice(m, b"text")?.root();
/// let values = Array::<Any>::new(m, 2, &text)?;
/// values.set(1, Int::new(42).unwrap());
/// assert_eq!(values.get(0).cast::<Bytes>().map(|text| text.len()), Some(4));
/// assert_eq!(values.get(1).as_int(), Some(42));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'m> {
    m: &'m Mutator,
    slot: Slot,
}

impl<'m> Value<'m> {
    #[inline(always)]
    pub(crate) fn slot(self) -> Slot {
        self.slot
    }

    /// Whether it is [`Nil`].
    #[inline]
    pub fn is_nil(self) -> bool {
        self.slot == Slot::NULL
    }

    /// The integer, if it is an [`Int`].
    #[inline]
    pub fn as_int(self) -> Option<i32> {
        self.slot.as_int()
    }

    /// The constant's number, if it is a [`Constant`].
    #[inline]
    pub fn as_constant(self) -> Option<u32> {
        self.slot.as_constant()
    }

    /// The object, if it is one of type `T`.
    #[inline]
    pub fn cast<T: Object>(self) -> Option<Gc<'m, T>> {
        let object = Gc::new(self.m, self.m.memory().window(self.slot.reference()?));
        T::info().describes(object.header()).then_some(object)
    }

    /// The name of the object's type, if it is an object.
    pub fn type_name(self) -> Option<&'static str> {
        TypeInfo::of(self.header()?).map(TypeInfo::name)
    }

    /// Where the object is until the next collection, if it is an object. For tools that show or
    /// check a heap.
    pub fn address(self) -> Option<Address> {
        self.slot.reference()
    }

    /// The word at that [`address`](Value::address), which in a damaged heap may be no header.
    pub fn header(self) -> Option<Header> {
        Some(self.m.memory().header(self.address()?))
    }

    /// Keeps the value until the root is dropped.
    #[inline]
    pub fn root(self) -> Root<Any> {
        self.m.root(self)
    }

    /// The mutator that this borrows.
    #[inline]
    pub fn mutator(self) -> &'m Mutator {
        self.m
    }
}

/// Equal values are the same object, or the same integer or constant, or both nil.
impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot
            && (std::ptr::eq(self.m, other.m) || self.slot.reference().is_none())
    }
}

impl Eq for Value<'_> {}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.type_name(), self.slot.reference()) {
            (Some(name), Some(address)) => write!(f, "{name} at {address}"),
            _ => self.slot.fmt(f),
        }
    }
}

impl Field for Any {
    type Get<'m> = Value<'m>;
    const KIND: FieldKind = FieldKind::Slot;

    #[inline(always)]
    fn decode(m: &Mutator, bits: Bits) -> Value<'_> {
        Value { m, slot: bits.slot() }
    }
}

impl Traced for Any {}

impl Store<Any> for Value<'_> {
    #[inline(always)]
    fn encode(self, m: &Mutator) -> Bits {
        assert_same_heap(self.m, m);
        self.slot.into()
    }
}

impl Store<Any> for Int {
    #[inline(always)]
    fn encode(self, _: &Mutator) -> Bits {
        self.0.into()
    }
}

impl Store<Any> for Constant {
    #[inline(always)]
    fn encode(self, _: &Mutator) -> Bits {
        self.0.into()
    }
}

impl Store<Any> for Nil {
    #[inline(always)]
    fn encode(self, _: &Mutator) -> Bits {
        Slot::NULL.into()
    }
}

impl<T: Object> Store<Option<T>> for Nil {
    #[inline(always)]
    fn encode(self, _: &Mutator) -> Bits {
        Slot::NULL.into()
    }
}
