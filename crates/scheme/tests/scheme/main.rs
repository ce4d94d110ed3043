//! The Scheme, through its public API.

mod bundled;
mod errors;
mod fuzz;
mod heap;
mod limits;
mod standard;
mod support;
