//! Tests of gclab as a whole. Each runs on every collector, unless it pins one's own behaviour.

mod support;

mod barriers;
mod defragmenting;
mod exhaustion;
mod finalization;
mod heaps;
mod model;
mod objects;
mod options;
mod policies;
mod roots;
mod sharing;
mod threads;
mod timing;
mod tracing;
mod verifier;
mod weak;
mod workloads;
