//! Reading the enums that [`record!`](crate::record) declares.
#![cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "a load that may be left out"))]

use gclab_heap::{FieldKind, Header, Window, Words};

use super::Bits;
use crate::{Field, Gc, Object};

/// An enum that [`record!`](crate::record) has declared.
pub trait Enum: Object {
    /// The enum with the values of its fields: see [`view`](crate::view).
    type Variant<'m>;

    #[doc(hidden)]
    fn read(object: Gc<'_, Self>) -> Self::Variant<'_>
    where
        Self: Sized;
}

impl<'m, T: Enum> Gc<'m, T> {
    /// The object's variant and its fields, to match on.
    #[inline(always)]
    pub fn get(self) -> T::Variant<'m> {
        T::read(self)
    }
}

/// The header, which tells the variant.
#[inline(always)]
pub fn header<T: Object>(object: Gc<T>) -> Header {
    object.header()
}

/// Reads the field at `OFFSET`, which has not changed since the object was made.
#[inline(always)]
pub fn get_immutable<T: Object, F: Field, const OFFSET: u32>(object: Gc<'_, T>) -> F::Get<'_> {
    let mut bits = u64::from(load::<OFFSET, 0>(object.words));
    if F::KIND == FieldKind::Raw(Words(2)) {
        bits |= u64::from(load::<OFFSET, 1>(object.words)) << 32;
    }
    F::decode(object.mutator(), Bits(bits))
}

/// A relaxed load of word `OFFSET + PART`. That is enough even for a reference, since the load that
/// found this object has acquired all that was written before it was made.
///
/// The compiler keeps an atomic load whose result is unused, so a match would load every field that
/// its pattern ignores. It does drop a pure instruction.
#[inline(always)]
fn load<const OFFSET: u32, const PART: u32>(words: &Window) -> u32 {
    assert!(((OFFSET + PART) as usize) < words.len());
    cfg_select! {
        target_arch = "x86_64" => {
            let value;
            // SAFETY: has the effect of the relaxed load below, whose index has been checked.
            unsafe {
                std::arch::asm!(
                    "mov {value:e}, dword ptr [{words} + {bytes}]",
                    words = in(reg) words.as_ptr(),
                    bytes = const (OFFSET + PART) * 4,
                    value = lateout(reg) value,
                    options(pure, readonly, nostack, preserves_flags),
                );
            }
            value
        }
        _ => words[(OFFSET + PART) as usize].load(std::sync::atomic::Ordering::Relaxed),
    }
}
