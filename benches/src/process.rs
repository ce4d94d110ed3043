//! Running a contender in a fresh process, with a time limit.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gclab_compare::process::Output;

use crate::outcome::{Outcome, Repeat};

/// This program again, with one of its hidden commands.
pub fn this_program(subcommand: &str) -> Result<Command> {
    // Unlike its path, this still names the running program after a rebuild.
    let running = std::path::Path::new("/proc/self/exe");
    ensure!(running.exists(), "this benchmark needs Linux, whose /proc gives the peak memory");
    let mut command = Command::new(running);
    command.arg(subcommand);
    Ok(command)
}

pub fn run(command: Command, limit: Duration) -> Result<Output> {
    let context = format!("cannot run {command:?}");
    gclab_compare::process::run(command, Stdio::null(), limit, || false).context(context)
}

/// All that a process printed but its measurements. A JVM's warnings are on standard output.
pub fn messages(output: &Output) -> impl Iterator<Item = &str> {
    let is_measurement = |line: &str| {
        line.starts_with("checksum=")
            || line.starts_with("live_bytes=")
            || line.contains("] Safepoint \"")
    };
    let lines = output.stderr.lines().chain(output.stdout.lines());
    lines.filter(move |line| !line.trim().is_empty() && !is_measurement(line))
}

impl Outcome {
    /// How a process ended. `parse` reads the line of one repeat.
    pub fn of(output: &Output, parse: impl Fn(&str) -> Result<Repeat>) -> Result<Outcome> {
        let Some(status) = output.status else { return Ok(Outcome::TimedOut) };
        if status.success() {
            let lines = output.stdout.lines().filter(|line| line.starts_with("checksum="));
            let repeats: Vec<_> = lines.map(parse).collect::<Result<_>>()?;
            ensure!(!repeats.is_empty(), "no measurements in {:?}", output.stdout);
            return Ok(Outcome::Finished(repeats));
        }
        let messages: Vec<_> = messages(output).collect();
        let full = |line: &&str| line.contains("out of memory") || line.contains("OutOfMemory");
        if messages.iter().any(full) {
            return Ok(Outcome::OutOfMemory);
        }
        Ok(Outcome::Crashed(format!("{status}\n{}", messages[..messages.len().min(12)].join("\n"))))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::assert_matches;
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn outcome(code: Option<i32>, stderr: &str) -> Result<Outcome> {
        let status = code.map(|code| ExitStatus::from_raw(code << 8));
        Outcome::of(&Output { status, stdout: String::new(), stderr: stderr.into() }, Repeat::parse)
    }

    #[test]
    fn failures_are_told_apart() {
        assert_eq!(outcome(None, "").unwrap(), Outcome::TimedOut);
        assert_eq!(outcome(Some(1), "Error: out of memory").unwrap(), Outcome::OutOfMemory);
        assert_eq!(outcome(Some(1), "java.lang.OutOfMemoryError").unwrap(), Outcome::OutOfMemory);
        assert_matches!(outcome(Some(101), "panicked"), Ok(Outcome::Crashed(_)));
    }

    #[test]
    fn the_warnings_on_both_streams_are_kept() {
        let stdout = "[0.001s][warning][pagesize] Small pages\nlive_bytes=1\nchecksum=1\n".into();
        let stderr = "[5ns] Safepoint \"ZMarkEndOld\", Total: 3 ns\n\nVM warning: old\n".into();
        let output = Output { status: None, stdout, stderr };
        let expected = ["VM warning: old", "[0.001s][warning][pagesize] Small pages"];
        assert_eq!(messages(&output).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn success_without_measurements_is_an_error() {
        assert!(outcome(Some(0), "").is_err());
    }
}
