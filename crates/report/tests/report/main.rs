//! Recordings of real heaps, made through the library.

mod findings;
mod page;
mod peak;
mod support;
mod trace;
