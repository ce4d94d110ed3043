//! The types that fields can have, and what can be stored in each.

use gclab_heap::{Address, FieldKind, Slot, Words};

use crate::{Any, Gc, Mutator, Object};

/// A field's contents. Only this crate makes them, so no other can forge a reference.
#[derive(Clone, Copy, Debug)]
pub struct Bits(pub(crate) u64);

impl Bits {
    #[inline(always)]
    pub(crate) fn slot(self) -> Slot {
        Slot(self.0 as u32)
    }
}

/// Bits that were read from a field or encoded for one, to be stored in another of the same type.
#[derive(Clone, Copy)]
pub(crate) struct Encoded(pub(crate) Bits);

impl Encoded {
    /// Zero, or null.
    pub(crate) const ZERO: Encoded = Encoded(Bits(0));
}

#[diagnostic::do_not_recommend]
impl<F: Field> Store<F> for Encoded {
    #[inline(always)]
    fn encode(self, _: &Mutator) -> Bits {
        self.0
    }
}

impl From<Slot> for Bits {
    #[inline(always)]
    fn from(slot: Slot) -> Bits {
        Bits(slot.0.into())
    }
}

/// A type that a record's field can have.
///
/// | Field | Reads as | Can be given |
/// |---|---|---|
/// | `T`, an [`Object`] | `Gc<T>` | `Gc<T>`, `&Root<T>`, `&SharedRoot<T>` |
/// | `Option<T>` | `Option<Gc<T>>` | those, `Option<Gc<T>>`, `&Root<Option<T>>`, [`Nil`](crate::Nil) |
/// | [`Any`] | [`Value`](crate::Value) | any of those, `Value`, `&Root<Any>`, [`Int`](crate::Int), [`Constant`](crate::Constant), [`StackSlot`](crate::StackSlot) |
/// | `bool`, `u8`, `i32`, `u32`, `f32`, `i64`, `u64`, `f64` | itself | itself |
///
/// A 64-bit number is two words, so threads that race on one may see half of each value.
pub trait Field: 'static {
    /// What reading the field gives.
    type Get<'m>: Copy;

    #[doc(hidden)]
    const KIND: FieldKind;

    /// Whether zero bits are a value of this type. They are not for a reference that is never null.
    #[doc(hidden)]
    const HAS_ZERO: bool = true;

    /// The type's name, as a part of the names of generic types.
    #[doc(hidden)]
    fn type_name() -> String;

    #[doc(hidden)]
    fn decode(m: &Mutator, bits: Bits) -> Self::Get<'_>;
}

/// A [`Field`] that may refer to an object, and so can be a [`Root`](crate::Root).
pub trait Traced: Field {}

/// A value that can be stored in a field of type `F`; see [`Field`] for the table.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in a field of type `{F}`",
    note = "pass a root as `&root`, and no object as `Nil`"
)]
pub trait Store<F: Field> {
    #[doc(hidden)]
    fn encode(self, m: &Mutator) -> Bits;
}

/// A [`Store`] for a field that can be compared and exchanged atomically: any [`Traced`] field,
/// `i32` or `u32`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be exchanged atomically in a field of type `{F}`",
    note = "only references, `Any`, `i32` and `u32` can be"
)]
pub trait Exchange<F: Field>: Store<F> {}

impl<F: Traced, S: Store<F>> Exchange<F> for S {}
impl Exchange<i32> for i32 {}
impl Exchange<u32> for u32 {}

/// Whatever a field of this type holds, one of type `F` can hold too.
#[diagnostic::on_unimplemented(message = "a `{Self}` cannot be stored in a field of type `{F}`")]
pub trait Fits<F> {}

impl<T: Object> Fits<T> for T {}
impl<T: Object> Fits<Option<T>> for T {}
impl<T: Object> Fits<Option<T>> for Option<T> {}
impl<F: Traced> Fits<Any> for F {}

impl<T: Object> Field for T {
    type Get<'m> = Gc<'m, T>;
    const KIND: FieldKind = FieldKind::Slot;
    const HAS_ZERO: bool = false;

    fn type_name() -> String {
        T::info().name().into()
    }

    #[inline(always)]
    fn decode(m: &Mutator, bits: Bits) -> Gc<'_, T> {
        Gc::new(m, m.memory().window(Address::from_offset(bits.slot().0)))
    }
}

impl<T: Object> Field for Option<T> {
    type Get<'m> = Option<Gc<'m, T>>;
    const KIND: FieldKind = FieldKind::Slot;

    fn type_name() -> String {
        format!("Option<{}>", T::info().name())
    }

    #[inline(always)]
    fn decode(m: &Mutator, bits: Bits) -> Option<Gc<'_, T>> {
        // Decoded even if null, so that copying a field to another needs no branch.
        (bits.slot() != Slot::NULL).then_some(T::decode(m, bits))
    }
}

impl<T: Object> Traced for T {}
impl<T: Object> Traced for Option<T> {}

impl<T: Object + Fits<F>, F: Traced> Store<F> for Gc<'_, T> {
    #[inline(always)]
    fn encode(self, m: &Mutator) -> Bits {
        assert_same_heap(self.m.get(), m);
        Slot::to(self.address()).into()
    }
}

impl<T: Object, F: Traced> Store<F> for Option<Gc<'_, T>>
where
    Option<T>: Fits<F>,
{
    #[inline(always)]
    fn encode(self, m: &Mutator) -> Bits {
        self.map_or(Slot::NULL.into(), |object| Store::<T>::encode(object, m))
    }
}

/// A thread has one mutator on each heap, and it never moves.
#[inline(always)]
pub(crate) fn assert_same_heap(owner: &Mutator, m: &Mutator) {
    #[cold]
    fn foreign_object() -> ! {
        panic!("this object belongs to another heap")
    }
    if !std::ptr::addr_eq(owner, m) {
        foreign_object();
    }
}

macro_rules! raw_fields {
    ($($number:ty: $words:literal words, $encode:expr, $decode:expr;)*) => {$(
        impl Field for $number {
            type Get<'m> = $number;
            const KIND: FieldKind = FieldKind::Raw(Words($words));

            fn type_name() -> String {
                stringify!($number).into()
            }

            #[inline(always)]
            fn decode(_: &Mutator, bits: Bits) -> $number {
                let decode: fn(u64) -> $number = $decode;
                decode(bits.0)
            }
        }

        impl Store<$number> for $number {
            #[inline(always)]
            fn encode(self, _: &Mutator) -> Bits {
                let encode: fn($number) -> u64 = $encode;
                Bits(encode(self))
            }
        }
    )*};
}

raw_fields! {
    bool: 1 words, u64::from, |bits| bits != 0;
    u8: 1 words, u64::from, |bits| bits as u8;
    i32: 1 words, |number| number.cast_unsigned().into(), |bits| bits as i32;
    u32: 1 words, u64::from, |bits| bits as u32;
    f32: 1 words, |number| number.to_bits().into(), |bits| f32::from_bits(bits as u32);
    i64: 2 words, i64::cast_unsigned, u64::cast_signed;
    u64: 2 words, |number| number, |bits| bits;
    f64: 2 words, f64::to_bits, f64::from_bits;
}
