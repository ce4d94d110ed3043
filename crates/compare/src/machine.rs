//! Where a comparison ran.

use std::fmt;
use std::num::NonZero;

use gclab_timing::ByteSize;
use serde::Serialize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

/// What a reader needs to judge the times. It has no host or user name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Machine {
    /// The processor's model.
    pub cpu: String,
    /// The cores that the process may use.
    pub cores: usize,
    /// The physical memory.
    #[serde(rename = "memory_bytes")]
    pub memory: ByteSize,
    /// The operating system and its version.
    pub os: String,
    /// The instruction set.
    pub arch: &'static str,
    /// Whether this program has debug assertions, which slow it.
    pub debug_build: bool,
}

impl Machine {
    /// The machine that this is running on.
    pub fn this() -> Machine {
        let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let system =
            System::new_with_specifics(wanted.with_memory(MemoryRefreshKind::nothing().with_ram()));
        let cpu = system.as_ref().ok().and_then(|system| system.cpus().first());
        Machine {
            cpu: cpu.map_or("an unknown processor", |cpu| cpu.brand().trim()).to_owned(),
            cores: std::thread::available_parallelism().map_or(1, NonZero::get),
            memory: ByteSize(system.as_ref().map_or(0, System::total_memory)),
            os: System::long_os_version().unwrap_or_default(),
            arch: std::env::consts::ARCH,
            debug_build: cfg!(debug_assertions),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Machine { cpu, cores, memory, os, arch, .. } = self;
        let plural = if *cores == 1 { "" } else { "s" };
        write!(f, "{cpu} ({arch}), {cores} core{plural}, {memory}, {os}")
    }
}
