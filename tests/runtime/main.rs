//! Tests of gclab as a whole. Each runs on every collector, unless it pins one's own behaviour.
//! What any collector must do is in the conformance kit, which `conformance` runs.

mod support;

mod bounded_pauses;
mod broken;
mod cliffs;
mod collections;
mod concurrent;
mod conformance;
mod defragmenting;
mod delays;
mod enums;
mod exhaustion;
mod faulty;
mod finalization;
mod heaps;
mod inspection;
mod objects;
mod options;
mod policies;
mod roots;
mod scopes;
mod sharing;
mod timing;
mod tracing;
mod two_heaps;
mod verifier;
mod weak;
mod workloads;
