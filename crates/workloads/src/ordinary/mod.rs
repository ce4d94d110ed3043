//! The ordinary programs, which are written as applications are, with no thought of collectors.

pub(crate) mod interpreter;
pub(crate) mod json;
pub(crate) mod order_book;
pub(crate) mod ropes;
pub(crate) mod routes;
pub(crate) mod terms;
pub(crate) mod text_index;
pub(crate) mod type_checker;

use gclab::{Gc, OutOfMemory};

type Made<'s, T> = Result<Gc<'s, T>, OutOfMemory>;
