//! The parts that collectors are made of, each against a simple model.

mod support;

mod bump;
mod free_lists;
mod gate;
mod holes;
mod marks;
mod workers;
