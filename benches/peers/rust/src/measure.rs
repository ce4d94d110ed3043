//! Times one repeat, and describes it in the line that the harness reads from every contender.

use std::error::Error;
use std::fs;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use crate::workload::{Finished, Job, Workload};

/// Each field of the line that gives memory, with the kernel's name for it.
const MEMORY: [(&str, &str); 5] = [
    ("peak_rss_kib", "VmHWM:"),
    ("anonymous_kib", "RssAnon:"),
    ("anonymous_huge_kib", "AnonHugePages:"),
    ("shared_kib", "RssShmem:"),
    ("shared_huge_kib", "ShmemPmdMapped:"),
];

pub fn repeat(workload: Workload, job: Job) -> Result<String, Box<dyn Error>> {
    let (cpu, start) = (cpu_time()?, Instant::now());
    let Finished { checksum, pauses, live } = workload(job);
    let (wall, cpu) = (start.elapsed(), cpu_time()? - cpu);
    let memory = memory()?;
    drop(live);

    let [wall, cpu, pause, longest] =
        [wall, cpu, pauses.total, pauses.longest].map(|time| time.as_secs_f64() * 1e3);
    Ok(format!(
        "checksum={:016x} wall_ms={wall} cpu_ms={cpu} pause_ms={pause} max_pause_ms={longest}{memory}",
        checksum.0
    ))
}

fn cpu_time() -> Result<Duration, Box<dyn Error>> {
    Ok(clock_gettime(ClockId::ProcessCPUTime).try_into()?)
}

fn memory() -> Result<String, Box<dyn Error>> {
    // Reading may touch a new huge page, so the totals are read after their huge parts.
    let report =
        fs::read_to_string("/proc/self/smaps_rollup")? + &fs::read_to_string("/proc/self/status")?;
    let field = |(name, key)| {
        let kib = report.split_whitespace().skip_while(|&word| word != key).nth(1);
        let kib = kib.ok_or_else(|| format!("the kernel does not report {key}"))?;
        Ok(format!(" {name}={kib}"))
    };
    MEMORY.into_iter().map(field).collect()
}
