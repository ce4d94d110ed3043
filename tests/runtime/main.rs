//! Tests of gclab as a whole. Each runs on every collector, unless it pins one's own behaviour.

mod support;

mod barriers;
mod exhaustion;
mod finalization;
mod heaps;
mod model;
mod objects;
mod options;
mod roots;
mod threads;
mod timing;
mod tracing;
mod verifier;
mod weak;
mod workloads;
