//! Child processes that never outlive their parent.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(all(unix, any(test, not(target_os = "linux"))))]
mod watcher;

use std::io;
use std::marker::PhantomData;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use wait_timeout::ChildExt;

/// A child process that is killed when this value is dropped, or when this process ends in any way,
/// SIGKILL included. Ctrl-C and Ctrl-Z reach the child as usual, but Ctrl-\ does not.
///
/// ```
/// use std::process::Command;
///
/// let mut command = Command::new(env!("CARGO"));
/// command.arg("--version");
/// assert!(gclab_os::ChildProcess::spawn(command)?.wait()?.success());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct ChildProcess {
    child: Child,
    _tether: system::Tether,
    /// Linux kills the child when the thread that started it ends, so this cannot leave that thread.
    _not_send: PhantomData<*const ()>,
}

impl ChildProcess {
    /// Starts `command`, and closes this process's copies of the streams that it was given.
    pub fn spawn(mut command: Command) -> io::Result<ChildProcess> {
        system::prepare(&mut command);
        let mut child = command.spawn()?;
        let tether = system::Tether::new(&child).inspect_err(|_| kill(&mut child))?;
        Ok(ChildProcess { child, _tether: tether, _not_send: PhantomData })
    }

    /// Waits for the child to end.
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }

    /// Waits for the child to end, and gives `None` if it is still running after `limit`.
    pub fn wait_timeout(&mut self, limit: Duration) -> io::Result<Option<ExitStatus>> {
        self.child.wait_timeout(limit)
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        kill(&mut self.child);
    }
}

/// Does nothing to a child that has already been waited for.
fn kill(child: &mut Child) {
    if child.kill().is_ok() {
        // The wait only frees the child's entry in the process table.
        let _ = child.wait();
    }
}
