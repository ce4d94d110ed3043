//! Tests of gclab as a whole. Each runs on every collector, unless it pins one's own behaviour.

mod support;

mod model;
mod workloads;
