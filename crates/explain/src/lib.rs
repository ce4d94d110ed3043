//! Steps through a real collector's work on a tiny heap, for teaching and for finding faults.
//!
//! A [`Recording`] runs a [`Program`] on one collector, and makes a [`Frame`] of each thing that the
//! heap's [recorder](gclab_heap::record) sees. [`page`] puts recordings side by side in one file.
//!
//! ```
//! use gclab::collectors::{MARK_SWEEP, SEMISPACE};
//! use gclab_explain::{Program, Recording};
//!
//! let program = Program::script("loop", "new a \n link a.left a \n drop a \n collect")?;
//! let swept = Recording::new(&program, &MARK_SWEEP.into())?;
//! let copied = Recording::new(&program, &SEMISPACE.into())?;
//! assert!(swept.frames().iter().any(|frame| frame.sentence == "The memory of a is freed."));
//! let html = gclab_explain::page(&program, &[swept, copied]);
//! assert!(html.starts_with("<!doctype html>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod frame;
mod model;
mod narrator;
mod page;
mod program;
mod reachability;
mod recording;
mod scenarios;
mod scheme;
mod snapshot;
mod words;

pub use self::frame::{Cell, Colour, Contents, Fate, Frame, Link, LinkState, ObjectState};
pub use self::page::page;
pub use self::program::{Program, Variant};
pub use self::recording::{Error, Recording, Session};
pub use self::scenarios::{SCENARIOS, Scenario};
