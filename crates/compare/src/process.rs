//! Running a program in a fresh process, with a time limit.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use gclab_os::ChildProcess;

/// How often to ask whether the process is still wanted.
const POLL: Duration = Duration::from_millis(100);

/// What a process left behind.
#[derive(Clone, Debug)]
pub struct Output {
    /// `None` if it was killed for running out of time or being cancelled.
    pub status: Option<ExitStatus>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// Runs `command` on `input`, until it ends, `limit` has passed or it is `cancelled`. It never
/// outlives this process.
pub fn run(
    mut command: Command,
    input: Stdio,
    limit: Duration,
    cancelled: impl Fn() -> bool,
) -> io::Result<Output> {
    // Files, since a pipe needs a reader, which would compete for the cores.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let status = status(command, limit, cancelled)?;
    Ok(Output { status, stdout: text(stdout)?, stderr: text(stderr)? })
}

/// The same with the streams that `command` has, which gives only [`Output::status`].
pub(crate) fn status(
    command: Command,
    limit: Duration,
    cancelled: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    let (mut child, start) = (ChildProcess::spawn(command)?, Instant::now());
    let mut status = None;
    while status.is_none() && start.elapsed() < limit && !cancelled() {
        status = child.wait_timeout(limit.saturating_sub(start.elapsed()).min(POLL))?;
    }
    // Dropping a child that is still running kills it.
    Ok(status)
}

/// All that was written to `file`.
pub(crate) fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy_owned(bytes))
}
