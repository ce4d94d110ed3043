//! Experiments on a model of collectors, whose every figure is known.

mod figures;
mod model;
mod outputs;
#[cfg(unix)]
mod processes;
mod schedule;
mod search;
mod sweeps;
mod variants;
