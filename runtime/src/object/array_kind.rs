//! Array types of a program's own.

use gclab_heap::{FieldKind, Layout, TypeInfo};

use crate::Element;

/// What tells one type of [`Array`](crate::Array) from another with the same elements. Declare one
/// with [`array!`](crate::array).
pub trait ArrayKind<E: Element>: 'static {
    #[doc(hidden)]
    fn info() -> &'static TypeInfo;
}

/// The kind of an array that is known only by its elements.
#[derive(Debug)]
pub enum Plain {}

impl<E: Element> ArrayKind<E> for Plain {
    #[inline(always)]
    fn info() -> &'static TypeInfo {
        E::array_info()
    }
}

/// The shape of an array of `E`.
pub const fn array_layout<E: Element>() -> Layout {
    match E::KIND {
        FieldKind::Slot => Layout::SlotArray,
        FieldKind::Raw(_) => Layout::RawArray { element_bytes: E::BYTES as u8 },
    }
}

/// Declares array types that [`Value::cast`](crate::Value::cast) tells apart, and that have their
/// own names in the heap.
///
/// ```
/// use gclab::{Any, Array, Heap, Nil};
///
/// gclab::array! {
///     /// The variables that a function has captured.
///     type Closure = [Any];
/// }
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let closure = Closure::new(m, 2, Nil)?.as_value();
/// assert_eq!(closure.type_name(), Some("Closure"));
/// assert!(closure.cast::<Array<Any>>().is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[macro_export]
macro_rules! array {
    ($($declarations:tt)*) => {
        $crate::__private::array! { $crate; $($declarations)* }
    };
}
