//! One compile error for a field whose type is not allowed.
//!
//! [`record!`](crate::record) uses a field's type `T` in a dozen places, and each would give an
//! error of its own. So it uses `<Checked<T, { any_type::<T>() }> as Outcome>::Type` instead, which
//! is `T` if that is a [`Field`]. If not, the constant fails to compile, and the compiler reports
//! nothing further about a type that depends on it.

use std::marker::PhantomData;

use crate::Field;

/// The type `T`, and the result of a check of it.
#[derive(Debug)]
pub struct Checked<T: ?Sized, const PASSED: bool>(PhantomData<T>);

/// Gives a checked type back.
pub trait Outcome {
    /// The type.
    type Type: ?Sized;
}

impl<T: ?Sized, const PASSED: bool> Outcome for Checked<T, PASSED> {
    type Type = T;
}

/// A trait's message cannot depend on the type, so each piece of advice has a trait of its own.
macro_rules! checks {
    ($($check:ident, $bound:ident: $advice:literal;)*) => {$(
        /// Any [`Field`].
        #[diagnostic::on_unimplemented(
            message = "a record's field cannot have the type `{Self}`",
            label = $advice,
            note = "a field is an object (a `record!`, `Array`, `Text`, `Vector`, `Map`, `Owned` and so on), an `Option` of one, `Any`, `bool`, `u8`, `i32`, `u32`, `f32`, `i64`, `u64` or `f64`"
        )]
        pub trait $bound {}

        #[diagnostic::do_not_recommend]
        impl<F: Field> $bound for F {}

        /// Compiles only for a [`Field`].
        pub const fn $check<T: $bound + ?Sized>() -> bool {
            true
        }
    )*};
}

checks! {
    string, FieldNotString: "use `gclab::Text` for a string";
    vec, FieldNotVec: "use `gclab::Vector` for a growable array";
    hash_map, FieldNotHashMap: "use `gclab::Map` for a map";
    pointer, FieldNotPointer: "name a record with no pointer around it, or wrap a Rust value in `gclab::Owned`";
    any_type, FieldType: "declare it with `gclab::record!`, or wrap it in `gclab::Owned`";
}
