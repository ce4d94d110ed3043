//! The two forms of an enum that [`record!`](crate::record) declares.
//!
//! The enum has a parameter that decides the types of its fields. `Rope` alone is
//! `Rope<Declared>`, which names the heap type. [`Gc::get`](crate::Gc::get) gives a
//! `Rope<Read<'m>>`, and patterns infer that, so a program seldom needs these names.

use std::convert::Infallible;
use std::marker::PhantomData;

use crate::Field;

/// A form of an enum.
pub trait View {
    /// What the enum holds for a field that was declared with the type `F`.
    type Of<F: Field>;
}

/// The form that names a heap type, as in `Gc<Rope>`. Its fields have no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Declared {}

impl View for Declared {
    type Of<F: Field> = Infallible;
}

/// The form that has been read from the heap. Each field is what reading it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Read<'m>(PhantomData<&'m ()>);

impl<'m> View for Read<'m> {
    type Of<F: Field> = F::Get<'m>;
}
