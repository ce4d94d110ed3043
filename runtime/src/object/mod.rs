//! Typed objects: references to them, their fields, and the two shapes that they come in.

mod array;
pub(crate) mod array_kind;
mod field;
mod filling;
mod gc;
pub(crate) mod record;
mod value;

pub use array::{Array, Bytes, Element};
pub use array_kind::{ArrayKind, Plain};
pub(crate) use field::{Bits, Fits};
pub use field::{Exchange, Field, Store, Traced};
pub use gc::{Gc, Object};
pub use value::{Any, Constant, Int, Nil, Value};
