//! What a field, an array element or a root holds.

use std::fmt;

use crate::Address;

/// One word that is null, a reference, a 31-bit integer or a front end's constant.
///
/// | Low bits | Meaning |
/// |---|---|
/// | `x1` | an integer, in the upper 31 bits |
/// | `00` | a reference, or null if the whole word is zero |
/// | `10` | a constant, in the upper 30 bits |
///
/// ```
/// use gclab_heap::Slot;
///
/// let slot = Slot::int(-7).expect("it fits in 31 bits");
/// assert_eq!((slot.as_int(), slot.reference()), (Some(-7), None));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Slot(pub u32);

impl Slot {
    /// No object.
    pub const NULL: Slot = Slot(0);
    /// In place of the target of a weak reference, or the key of an ephemeron, that has died.
    pub const CLEARED: Slot = Slot(0xffff_fffa);
    /// The least integer that a slot holds.
    pub const MIN_INT: i32 = -(1 << 30);
    /// The greatest integer that a slot holds.
    pub const MAX_INT: i32 = (1 << 30) - 1;
    /// The greatest constant. The patterns above it are the heap's own, such as poison.
    pub const MAX_CONSTANT: u32 = (1 << 29) - 1;

    /// A reference to the object at `address`.
    #[inline]
    pub const fn to(address: Address) -> Slot {
        Slot(address.offset())
    }

    /// An integer, if it fits in 31 bits.
    #[inline]
    pub const fn int(value: i32) -> Option<Slot> {
        let fits = Slot::MIN_INT <= value && value <= Slot::MAX_INT;
        if fits { Some(Slot((value << 1) as u32 | 1)) } else { None }
    }

    /// A constant, if it is at most [`Slot::MAX_CONSTANT`].
    #[inline]
    pub const fn constant(value: u32) -> Option<Slot> {
        if value <= Slot::MAX_CONSTANT { Some(Slot(value << 2 | 2)) } else { None }
    }

    /// The object referred to, if any.
    #[inline]
    pub const fn reference(self) -> Option<Address> {
        if self.0 != 0 && self.0 & 3 == 0 { Some(Address::from_offset(self.0)) } else { None }
    }

    /// The integer held, if any.
    #[inline]
    pub const fn as_int(self) -> Option<i32> {
        if self.0 & 1 == 1 { Some(self.0 as i32 >> 1) } else { None }
    }

    /// The constant held, if any.
    #[inline]
    pub const fn as_constant(self) -> Option<u32> {
        if self.0 & 3 == 2 { Some(self.0 >> 2) } else { None }
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.reference(), self.as_int(), self.as_constant()) {
            _ if *self == Slot::CLEARED => f.write_str("nothing, having been cleared"),
            (Some(address), ..) => write!(f, "a reference to {address}"),
            (_, Some(int), _) => write!(f, "the integer {int}"),
            (.., Some(constant)) => write!(f, "the constant {constant}"),
            _ => f.write_str("null"),
        }
    }
}
