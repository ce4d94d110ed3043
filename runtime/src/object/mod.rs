//! Typed objects: references to them, their fields, and the two shapes that they come in.

mod array;
pub(crate) mod array_kind;
pub mod check;
pub(crate) mod enums;
mod field;
mod filling;
mod gc;
pub(crate) mod generic;
pub(crate) mod record;
mod value;
pub mod view;

pub use array::{Array, Bytes, Element};
pub use array_kind::{ArrayKind, Plain};
pub use enums::Enum;
pub(crate) use field::{Bits, Encoded, Fits, assert_same_heap};
pub use field::{Exchange, Field, Store, Traced};
pub(crate) use filling::STEP;
pub use gc::{Gc, Object};
pub use value::{Any, Constant, Int, Nil, Value};
