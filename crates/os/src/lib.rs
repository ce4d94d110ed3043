//! All that gclab asks of the operating system.
//!
//! This crate uses nothing that is newer than Rust 1.96, because that is the compiler with which
//! it is checked for Windows and macOS.

#[cfg(not(target_pointer_width = "64"))]
compile_error!("gclab needs a 64-bit target, because a heap reserves up to 4 GiB of address space");

mod child;
mod files;
mod limits;
mod mapping;
mod processor;
#[cfg(target_os = "linux")]
mod procfs;
mod resources;
mod signals;
mod usage;

pub use child::ChildProcess;
pub use files::{copy_file_access, is_descriptor_path, link_unnamed_file};
pub use limits::{memory_limit_bytes, reservable_bytes};
pub use mapping::Mapping;
pub use processor::Processor;
pub use resources::{OutOfMemoryKills, Resource};
pub use signals::{Signal, SignalListener};
pub use usage::{ThreadClock, peak_resident_bytes, process_cpu_time, thread_cpu_time};
