//! All that gclab asks of the operating system.

mod child;
mod files;
mod resources;
mod signals;
mod usage;

pub use child::ChildProcess;
pub use files::{copy_file_access, is_descriptor_path, link_unnamed_file};
pub use resources::{OutOfMemoryKills, Resource};
pub use signals::{Signal, SignalListener};
pub use usage::{ThreadClock, peak_resident_bytes, process_cpu_time, thread_cpu_time};
