//! Running a contender in a fresh process, with a time limit.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

use crate::outcome::{Outcome, Repeat};

/// What a process left behind.
pub struct Output {
    /// `None` if it ran out of time.
    status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

/// This program again, with one of its hidden commands.
pub fn this_program(subcommand: &str) -> Result<Command> {
    // Unlike its path, this still names the running program after a rebuild.
    let running = std::path::Path::new("/proc/self/exe");
    ensure!(running.exists(), "this benchmark needs Linux, whose /proc gives the peak memory");
    let mut command = Command::new(running);
    command.arg(subcommand);
    Ok(command)
}

pub fn run(mut command: Command, limit: Duration) -> Result<Output> {
    // Files, since a pipe needs a reader, which would compete for the cores.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(Output { status, stdout: text(stdout)?, stderr: text(stderr)? })
}

fn text(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Output {
    /// How it ended. `parse` reads the line of one repeat.
    pub fn outcome(&self, parse: impl Fn(&str) -> Result<Repeat>) -> Result<Outcome> {
        let Some(status) = self.status else { return Ok(Outcome::TimedOut) };
        if status.success() {
            let lines = self.stdout.lines().filter(|line| line.starts_with("checksum="));
            let repeats: Vec<_> = lines.map(parse).collect::<Result<_>>()?;
            ensure!(!repeats.is_empty(), "no measurements in {:?}", self.stdout);
            return Ok(Outcome::Finished(repeats));
        }
        let lines = self.stderr.lines().chain(self.stdout.lines());
        let messages: Vec<_> = lines.filter(|line| !line.contains("] Safepoint ")).collect();
        let full = |line: &&str| line.contains("out of memory") || line.contains("OutOfMemory");
        if messages.iter().any(full) {
            return Ok(Outcome::OutOfMemory);
        }
        Ok(Outcome::Crashed(format!("{status}\n{}", messages[..messages.len().min(12)].join("\n"))))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    fn outcome(code: Option<i32>, stderr: &str) -> Result<Outcome> {
        let status = code.map(|code| ExitStatus::from_raw(code << 8));
        Output { status, stdout: String::new(), stderr: stderr.into() }.outcome(Repeat::parse)
    }

    #[test]
    fn failures_are_told_apart() {
        assert_eq!(outcome(None, "").unwrap(), Outcome::TimedOut);
        assert_eq!(outcome(Some(1), "Error: out of memory").unwrap(), Outcome::OutOfMemory);
        assert_eq!(outcome(Some(1), "java.lang.OutOfMemoryError").unwrap(), Outcome::OutOfMemory);
        assert!(matches!(outcome(Some(101), "panicked"), Ok(Outcome::Crashed(_))));
    }

    #[test]
    fn success_without_measurements_is_an_error() {
        assert!(outcome(Some(0), "").is_err());
    }
}
