//! Building and running the Java workloads on HotSpot, and reading its pauses.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{build_directory, source, tool};
use crate::job::Job;
use crate::outcome::{Repeat, field};

pub const INSTALL: &str = "Install one with `micromamba create -n jdk25 -c conda-forge openjdk=25` \
                           or from your distribution, and point JAVA_HOME at it.";
/// The environment variable that asks the Java workloads to measure their live data.
pub const LIVE_DATA_SWITCH: &str = "MEASURE_LIVE";
const VERSION: u32 = 25;
/// How the names of the collectors' safepoints start. The VM has others, which are left out.
const COLLECTORS: [&str; 5] = ["Serial", "Parallel", "G1", "Shenandoah", "Z"];

/// How objects are laid out. Every collector runs with compact headers.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Compressed,
    /// ZGC cannot compress references.
    Uncompressed,
}

impl Layout {
    pub const ALL: [Layout; 2] = [Layout::Compressed, Layout::Uncompressed];

    pub fn name(self) -> &'static str {
        match self {
            Layout::Compressed => "compressed references",
            Layout::Uncompressed => "uncompressed references",
        }
    }

    /// The flags that give this layout on Serial, which every JDK has and which takes one core.
    pub fn on_serial(self) -> &'static [&'static str] {
        match self {
            Layout::Compressed => &["-XX:+UseSerialGC"],
            Layout::Uncompressed => &["-XX:+UseSerialGC", "-XX:-UseCompressedOops"],
        }
    }
}

/// A JDK, with the workloads compiled for it.
#[derive(Clone)]
pub struct Jdk {
    java: PathBuf,
    classes: PathBuf,
    pub version: String,
}

impl Jdk {
    /// Takes the first JDK of the right version in `JAVA_HOME`, then on `PATH`.
    pub fn build() -> Result<Jdk> {
        let home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin"));
        let path = env::var_os("PATH").unwrap_or_default();
        let found = home.into_iter().chain(env::split_paths(&path)).find_map(|bin| {
            let banner = tool(Command::new(bin.join("java")).arg("--version")).ok()?;
            let (major, version) = version(&banner)?;
            (major == VERSION && bin.join("javac").exists()).then(|| (bin, version.to_owned()))
        });
        let (bin, version) =
            found.with_context(|| format!("no JDK {VERSION} in JAVA_HOME or on PATH"))?;
        let classes = build_directory()?;
        tool(Command::new(bin.join("javac")).arg("-d").arg(&classes).args(sources()?))?;
        Ok(Jdk { java: bin.join("java"), classes, version })
    }

    /// Fails if this JDK was built without the collector that `flags` choose.
    pub fn supports(&self, flags: &[&str]) -> Result<()> {
        tool(Command::new(&self.java).args(flags).arg("--version")).map(drop)
    }

    pub fn command(&self, flags: &[&str], job: &Job, repeats: u32) -> Command {
        let mut command = Command::new(&self.java);
        command.args(flags).args(["-XX:+UseCompactObjectHeaders", "-XX:+UseTransparentHugePages"]);
        if let Some(mib) = job.heap_mib {
            command.args([format!("-Xms{mib}m"), format!("-Xmx{mib}m")]);
        }
        // The limit defaults to the heap's size, which may be less than the buffer of `Steps`.
        command.arg("-XX:MaxDirectMemorySize=32m");
        command.args(["-Xlog:safepoint:stderr:timenanos", "-cp"]).arg(&self.classes);
        command.arg("Workloads").args(job.arguments(repeats));
        command
    }
}

fn sources() -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(source(""))?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<_> = paths.collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "java"));
    Ok(paths)
}

/// The major and the whole version in the output of `java --version`.
fn version(banner: &str) -> Option<(u32, &str)> {
    let version = banner.split_whitespace().nth(1)?;
    Some((version.split(['.', '-', '+']).next()?.parse().ok()?, version))
}

#[derive(Debug, PartialEq)]
pub struct Pause {
    start_ns: i64,
    length_ns: i64,
}

/// The collector's pauses in a safepoint log.
pub fn pauses(log: &str) -> Result<Vec<Pause>> {
    let is_collection = |line: &&str| {
        let name = line.split_once("] Safepoint \"").map_or("", |(_, name)| name);
        COLLECTORS.iter().any(|collector| name.starts_with(collector))
    };
    let read = |line| pause(line).with_context(|| format!("cannot read the safepoint {line:?}"));
    log.lines().filter(is_collection).map(read).collect()
}

fn pause(line: &str) -> Option<Pause> {
    let nanos = |label| line.split_once(label)?.1.split_once("ns")?.0.trim().parse::<i64>().ok();
    // "Leaving safepoint" is not counted, since the program may already be running again.
    let length_ns = nanos("Reaching safepoint:")? + nanos("At safepoint:")?;
    Some(Pause { start_ns: nanos("[")? - nanos("Total:")?, length_ns })
}

/// Reads the line of a repeat, and gives it the pauses that started while it was timed.
pub fn repeat(line: &str, pauses: &[Pause]) -> Result<Repeat> {
    let timed = field::<i64>(line, "start_ns")?..field(line, "end_ns")?;
    let within = pauses.iter().filter(|pause| timed.contains(&pause.start_ns));
    let (total, longest) = within.fold((0, 0), |(total, longest), pause| {
        (total + pause.length_ns, pause.length_ns.max(longest))
    });
    Repeat::with_pauses(line, total as f64 / 1e6, longest as f64 / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn safepoint(name: &str, end_ms: i64, at_ms: i64) -> String {
        format!(
            "[{end_ms}000000ns] Safepoint \"{name}\", Time since last: 5 ns, Reaching safepoint: \
             1000000 ns, At safepoint: {at_ms}000000 ns, Leaving safepoint: 2000000 ns, Total: \
             {}000000 ns, Threads: 0 runnable, 10 total\n",
            at_ms + 3
        )
    }

    #[test]
    fn a_repeat_gets_only_the_collections_within_it() {
        let log = [
            safepoint("G1CollectFull", 101, 20),
            safepoint("G1CollectForAllocation", 130, 4),
            safepoint("CleanClassLoaderDataMetaspaces", 150, 9),
            safepoint("G1PauseRemark", 170, 2),
            safepoint("G1CollectFull", 300, 20),
        ];
        let line = "checksum=ff wall_ms=100.0 cpu_ms=120.0 start_ns=100000000 end_ns=200000000 \
                    peak_rss_kib=64 anonymous_kib=8 anonymous_huge_kib=0 shared_kib=0 \
                    shared_huge_kib=0";
        let repeat = repeat(line, &pauses(&log.concat()).unwrap()).unwrap();
        assert_eq!((repeat.checksum, repeat.pause_ms, repeat.max_pause_ms), (255, 8.0, 5.0));
    }

    #[test]
    fn a_safepoint_in_another_format_is_an_error() {
        assert!(pauses("[1ns] Safepoint \"ZMarkEndOld\", Total: 3 ms").is_err());
    }

    #[test]
    fn versions_are_read_from_the_banner() {
        assert_eq!(version("openjdk 25.0.2-internal 2026-01-20"), Some((25, "25.0.2-internal")));
        assert_eq!(version("java 17 2021-09-14 LTS"), Some((17, "17")));
        assert_eq!(version("Unrecognized option"), None);
    }
}
