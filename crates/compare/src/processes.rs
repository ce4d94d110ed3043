//! Doing each run in a fresh `gclab run`, and reading the files that it writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{fs, io};

use gclab_timing::Timeline;
use serde::Deserialize;

use crate::{Interrupted, Mark, Outcome, Run, Runner, Sample, Variant, WINDOWS_MS, process};

/// The exit status of `gclab` for wrong usage.
const USAGE: i32 = 2;

/// A [`Runner`] that starts a process for each run, so that none inherits another's warm memory
/// and a crash ends only one.
#[derive(Clone, Debug)]
pub struct Processes<F> {
    /// `gclab`, or any program with its command line.
    pub program: PathBuf,
    /// The file that each run has as its standard input, if any.
    pub input: Option<PathBuf>,
    /// Whether to stop. It is asked several times a second.
    pub is_interrupted: F,
}

impl<F: Fn() -> bool> Runner for Processes<F> {
    fn run(&mut self, run: &Run) -> Result<Outcome, Interrupted> {
        let outcome = self.start(run).unwrap_or_else(|cause| {
            Err(Mark::Failed(format!("cannot measure {}: {cause}", self.program.display())))
        });
        // Ctrl-C reaches the child too, and how that ended says nothing of its collector.
        if (self.is_interrupted)() { Err(Interrupted) } else { Ok(outcome) }
    }
}

impl<F: Fn() -> bool> Processes<F> {
    fn start(&self, run: &Run) -> io::Result<Outcome> {
        let directory = tempfile::tempdir()?;
        let [json, events] = ["run.json", "events.csv"].map(|name| directory.path().join(name));
        let mut command = command(&self.program, run);
        command.arg("--json").arg(&json).arg("--events").arg(&events);
        let input = self.input.as_ref().map(fs::File::open).transpose()?;
        let stderr = tempfile::tempfile()?;
        command.stdin(input.map_or(Stdio::null(), Stdio::from));
        command.stdout(Stdio::null()).stderr(stderr.try_clone()?);
        let status = process::status(command, run.time_limit, &self.is_interrupted)?;
        let Some(status) = status else { return Ok(Err(Mark::TimedOut)) };
        if !status.success() {
            // A process that crashed may have written nothing.
            let json = fs::read_to_string(&json).unwrap_or_default();
            return Ok(Err(mark(status, &json, &process::text(stderr)?)));
        }
        let Line { window, sample } = serde_json::from_str(&fs::read_to_string(&json)?)?;
        let checksum = sample.checksum.filter(|_| run.target.is_deterministic);
        Ok(Ok(Sample { checksum, mmu: utilisations(window, fs::File::open(&events)?)?, ..sample }))
    }
}

fn command(program: &Path, Run { target, variant, heap, .. }: &Run) -> Command {
    let mut command = Command::new(program);
    command.args(["run", &target.name, "--collector", &variant.collector]);
    command.arg(format!("--heap={}", heap.bytes()));
    command.args(target.options().map(|(name, value)| format!("--{name}={value}")));
    command.args(target.params.iter().map(|(key, value)| format!("--param={key}={value}")));
    command.args(variant.settings.get(Variant::WORKERS).map(|count| format!("--workers={count}")));
    command.args(variant.options().map(|(key, value)| format!("--set={key}={value}")));
    // The log would be timed with the run.
    command.env_remove("RUST_LOG");
    command
}

#[derive(Deserialize)]
struct Line {
    window: Window,
    #[serde(flatten)]
    sample: Sample,
}

#[derive(Clone, Copy, Deserialize)]
struct Window {
    start_ms: f64,
    length_ms: f64,
}

#[derive(Deserialize)]
struct Event {
    time_ms: f64,
    /// A reset has none.
    pause_ms: Option<f64>,
    /// Only a stall has one.
    thread: Option<String>,
}

/// For each window, the least share of it that any thread had outside the pauses and its own stalls.
fn utilisations(run: Window, events: impl io::Read) -> io::Result<BTreeMap<u32, f64>> {
    let time = |ms: f64| Duration::from_nanos((ms * 1e6).round() as u64);
    let span = |start, length| time(start)..time(start + length);
    let (mut pauses, mut stalls) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for event in csv::Reader::from_reader(events).into_deserialize() {
        let Event { time_ms, pause_ms, thread } = event?;
        let delays = thread.map_or(&mut pauses, |thread| stalls.entry(thread).or_default());
        delays.push(span(time_ms, pause_ms.unwrap_or(0.0)));
    }
    let mut least = BTreeMap::new();
    for stalls in stalls.into_values().chain([Vec::new()]) {
        let delays = pauses.iter().cloned().chain(stalls);
        let timeline = Timeline::new(span(run.start_ms, run.length_ms), delays);
        for ms in WINDOWS_MS {
            let Some(share) = timeline.minimum_utilisation(time(ms.into())) else { break };
            least.entry(ms).and_modify(|least| *least = share.min(*least)).or_insert(share);
        }
    }
    Ok(least)
}

/// Why a process did not succeed.
fn mark(status: ExitStatus, json: &str, stderr: &str) -> Mark {
    #[derive(Deserialize)]
    struct Ending {
        status: String,
        error: String,
    }

    if let Ok(Ending { status, error }) = serde_json::from_str(json) {
        return match &*status {
            "out_of_memory" => Mark::OutOfMemory,
            "unsupported" => Mark::Refused(error),
            _ => Mark::Failed(error),
        };
    }
    // It wrote no line, so the run never began or it crashed.
    let printed = stderr.lines().rev().find_map(|line| line.strip_prefix("error: "));
    let cause = printed.map_or_else(
        || format!("{} ({status})", stderr.trim().lines().last().unwrap_or("no message")),
        str::to_owned,
    );
    if status.code() == Some(USAGE) { Mark::Refused(cause) } else { Mark::Failed(cause) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utilisation_comes_from_the_events_in_the_measured_window() {
        let events = "time_ms,kind,pause_ms\n1,Full,8\n10,Reset,\n12,Young,1.5\n16,Young,1\n";
        let mmu = utilisations(Window { start_ms: 10.0, length_ms: 25.0 }, events.as_bytes());
        assert_eq!(mmu.unwrap(), [(1, 0.0), (2, 0.25), (5, 0.5), (10, 0.75), (20, 0.875)].into());
    }

    #[test]
    fn a_stall_counts_only_against_its_own_thread() {
        let events = "time_ms,pause_ms,thread\n0,1,\n1,4,a\n5,3,b\n8,2,c\n";
        let mmu = utilisations(Window { start_ms: 0.0, length_ms: 10.0 }, events.as_bytes());
        assert_eq!(mmu.unwrap()[&10], 0.5);
    }

    #[cfg(unix)]
    #[test]
    fn a_refusal_in_mid_run_is_told_from_a_fault_and_a_crash() {
        use std::os::unix::process::ExitStatusExt;

        let [failure, usage, abort] = [1 << 8, 2 << 8, 6].map(ExitStatus::from_raw);
        let line = |status| format!(r#"{{"status":"{status}","error":"why"}}"#);
        assert_eq!(mark(failure, &line("unsupported"), ""), Mark::Refused("why".into()));
        assert_eq!(mark(usage, "", "error: why"), Mark::Refused("why".into()));
        // A Scheme program can exit with any status.
        assert_eq!(mark(usage, &line("failed"), ""), Mark::Failed("why".into()));
        let crash = Mark::Failed("stack overflow (signal: 6 (SIGABRT))".into());
        assert_eq!(mark(abort, "", "\nstack overflow\n"), crash);
    }
}
