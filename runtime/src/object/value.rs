//! Fields whose type is known only at run time, as in an interpreter.

use std::fmt;

use gclab_heap::{Address, FieldKind, Header, Slot, TypeInfo};

use super::Bits;
use super::field::assert_same_heap;
use crate::mutator::MutatorRef;
use crate::{Field, Gc, Mutator, Object, Root, Store, Traced};

/// The type of a field that holds any [`Value`].
#[derive(Debug)]
pub enum Any {}

/// No object: what to store in an `Option<T>` or [`Any`] field to leave it empty.
#[derive(Clone, Copy, Debug)]
pub struct Nil;

/// An integer that an [`Any`] field holds without allocating.
///
/// ```
/// use gclab::Int;
///
/// let large = Int::new(1 << 29).unwrap();
/// assert_eq!(large.checked_sub(Int::from(1)).map(Int::get), Some((1 << 29) - 1));
/// assert_eq!(large.checked_add(large), None);
/// assert!(Int::from(-1) < large);
/// ```
// It is held as its slot is, twice the integer and one, so arithmetic needs no shifts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Int(i32);

impl Int {
    /// The integer, if it fits in 31 bits: from -2^30 to 2^30 - 1.
    #[inline]
    pub const fn new(value: i32) -> Option<Int> {
        if let Some(slot) = Slot::int(value) { Some(Int(slot.0 as i32)) } else { None }
    }

    /// The integer.
    #[inline(always)]
    pub const fn get(self) -> i32 {
        self.0 >> 1
    }

    /// The sum, if it fits.
    #[inline(always)]
    pub fn checked_add(self, other: Int) -> Option<Int> {
        self.0.checked_add(other.0.wrapping_sub(1)).map(Int)
    }

    /// The difference, if it fits.
    #[inline(always)]
    pub fn checked_sub(self, other: Int) -> Option<Int> {
        self.0.checked_sub(other.0.wrapping_sub(1)).map(Int)
    }

    /// The product, if it fits.
    #[inline(always)]
    pub fn checked_mul(self, other: Int) -> Option<Int> {
        self.get().checked_mul(other.0.wrapping_sub(1)).map(|twice| Int(twice | 1))
    }
}

impl From<i16> for Int {
    #[inline(always)]
    fn from(value: i16) -> Int {
        Int(2 * i32::from(value) + 1)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Int").field(&self.get()).finish()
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
    m: MutatorRef<'m>,
    slot: Slot,
}

impl<'m> Value<'m> {
    /// Anything that an [`Any`] field can be given, as a value.
    #[inline(always)]
    pub fn new(m: &'m Mutator, value: impl Store<Any>) -> Value<'m> {
        Any::decode(m, value.encode(m))
    }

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

    /// The [`Int`] itself, if it is one.
    #[inline(always)]
    pub fn to_int(self) -> Option<Int> {
        self.slot.as_int().map(|_| Int(self.slot.0 as i32))
    }

    /// Whether it is the same as `other`, such as an [`Int`] or a [`Constant`].
    #[inline(always)]
    pub fn is(self, other: impl Store<Any>) -> bool {
        self.slot == other.encode(self.m.get()).slot()
    }

    /// The constant's number, if it is a [`Constant`].
    #[inline]
    pub fn as_constant(self) -> Option<u32> {
        self.slot.as_constant()
    }

    /// The object, if it is one of type `T`.
    #[inline]
    pub fn cast<T: Object>(self) -> Option<Gc<'m, T>> {
        if self.slot.as_int().is_some() || self.slot.as_constant().is_some() {
            return None;
        }
        // Null needs no test of its own: it reads a word of zero, which this makes no type's header.
        let object = T::decode(self.m.get(), self.slot.into());
        T::has_header(Header(object.header().0 | 1)).then_some(object)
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
        Some(self.m.get().memory().header(self.address()?))
    }

    /// Keeps the value until the root is dropped.
    #[inline]
    pub fn root(self) -> Root<Any> {
        self.m.get().root(self)
    }

    /// The mutator that this borrows.
    #[inline]
    pub fn mutator(self) -> &'m Mutator {
        self.m.get()
    }
}

/// Equal values are the same object, or the same integer or constant, or both nil.
impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot
            && (std::ptr::addr_eq(self.m.get(), other.m.get()) || self.slot.reference().is_none())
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

    fn type_name() -> String {
        "Any".into()
    }

    #[inline(always)]
    fn decode(m: &Mutator, bits: Bits) -> Value<'_> {
        Value { m: m.thin(), slot: bits.slot() }
    }
}

impl Traced for Any {}

impl Store<Any> for Value<'_> {
    #[inline(always)]
    fn encode(self, m: &Mutator) -> Bits {
        assert_same_heap(self.m.get(), m);
        self.slot.into()
    }
}

impl Store<Any> for Int {
    #[inline(always)]
    fn encode(self, _: &Mutator) -> Bits {
        Slot(self.0 as u32).into()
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
