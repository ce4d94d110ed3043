//! All that gclab asks of the operating system.

mod usage;

pub use usage::{ThreadClock, peak_resident_bytes, process_cpu_time, thread_cpu_time};
