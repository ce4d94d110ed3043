//! Killing an orphan on a Unix whose kernel does not offer to, such as macOS.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A shell that sleeps on a pipe from this process, and kills a child once that pipe closes. The
/// system closes the pipe however this process ends.
#[derive(Debug)]
pub(super) struct Watcher(Child);

impl Watcher {
    pub(super) fn new(child: &Child) -> io::Result<Watcher> {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(format!("read -r line; kill -s KILL {}", child.id()));
        // In a group of its own, it survives the terminal's signals.
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(Watcher)
    }
}

impl Drop for Watcher {
    /// The shell must be gone before the pipe closes, since the child's id may have been reused.
    fn drop(&mut self) {
        super::kill(&mut self.0);
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    fn waiting_for_input() -> Child {
        Command::new("cat").stdin(Stdio::piped()).spawn().unwrap()
    }

    #[test]
    fn the_child_is_killed_when_the_pipe_closes() {
        let mut child = waiting_for_input();
        let (_input, mut watcher) = (child.stdin.take(), Watcher::new(&child).unwrap());
        drop(watcher.0.stdin.take());
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGKILL));
    }

    #[test]
    fn a_watcher_that_is_dropped_kills_nothing() {
        let mut child = waiting_for_input();
        drop(Watcher::new(&child).unwrap());
        assert!(child.wait().unwrap().success());
    }
}
