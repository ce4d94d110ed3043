//! An R7RS Scheme whose data lives on gclab's collected heap, through its public API alone.
//!
//! A [`Program`] is compiled once, without a heap, and can then be run on any mutator.
//!
//! ```
//! use gclab::Heap;
//! use gclab_scheme::{Host, Program, Settings, Source};
//!
//! let program = Program::compile(Source::new("double.scm", "(display (* 2 (read)))"))?;
//! let m = &mut Heap::builder().build()?.attach()?;
//! let (mut input, mut output, mut errors) = (&b"21"[..], Vec::new(), Vec::new());
//! let settings = Settings::default();
//! let host = Host { input: &mut input, output: &mut output, errors: &mut errors, settings };
//! assert_eq!(program.run(m, host)?, 0);
//! assert_eq!(output, b"42");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Text goes through `syntax` (the reader), `expand` (macros), `compile` and `bytecode` to `vm`.
//! The standard procedures are in `primitives`, and in the Scheme of the `library` directory.
#![forbid(unsafe_code)]

mod bytecode;
mod compile;
mod data;
mod error;
mod expand;
mod host;
mod number;
mod ports;
mod primitives;
mod program;
mod source;
mod syntax;
mod vm;
pub mod workloads;

pub use error::{Diagnostic, Error};
pub use host::{Digest, Host, Settings};
pub use ports::PendingOutput;
pub use program::Program;
pub use source::{Location, Source};
