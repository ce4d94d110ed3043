//! Requests from outside the process: signals on Unix, and console events on Windows.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

/// A signal that follows the first one this closely may be a copy of it. `timeout`, for one, sends
/// its signal to the process and then again to the process's group.
const COPY_WINDOW: Duration = Duration::from_millis(100);
/// How long the process has left after a Ctrl-C that may be such a copy.
const GRACE: Duration = Duration::from_secs(1);

/// A signal that a program can [listen](SignalListener) for. It displays as its Unix name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// SIGINT, which Ctrl-C sends. On Windows, Ctrl-Break sends it too.
    Interrupt,
    /// SIGTERM. Windows has none.
    Terminate,
    /// SIGHUP: the terminal or the console has been closed.
    Hangup,
    /// SIGQUIT, which Ctrl-\ sends. Windows has none.
    Quit,
    /// SIGUSR1. Windows has none.
    User1,
}

impl Signal {
    const ALL: [Signal; 5] =
        [Signal::Interrupt, Signal::Terminate, Signal::Hangup, Signal::Quit, Signal::User1];

    /// Whether it asks the program to end.
    pub fn asks_to_end(self) -> bool {
        matches!(self, Signal::Interrupt | Signal::Terminate | Signal::Hangup)
    }

    /// Ends the process as this signal does when nobody listens for it. A shell stops a loop or a
    /// script only if its child has ended in that way.
    pub fn end_process(self) -> ! {
        system::end_process(self)
    }

    /// What stands for this signal in an atomic, where zero stands for none.
    fn code(self) -> usize {
        self as usize + 1
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Signal::Interrupt => "SIGINT",
            Signal::Terminate => "SIGTERM",
            Signal::Hangup => "SIGHUP",
            Signal::Quit => "SIGQUIT",
            Signal::User1 => "SIGUSR1",
        })
    }
}

/// Takes over every [`Signal`] for the rest of the process's life, so that the program can end in
/// good order.
///
/// Once the program has been asked to end, another [`Interrupt`](Signal::Interrupt) or
/// [`Terminate`](Signal::Terminate) ends the process, whatever its threads are blocked on. A
/// [`Hangup`](Signal::Hangup) that is already ignored, as under `nohup`, stays ignored.
///
/// ```
/// let listener = gclab_os::SignalListener::start(|_| ())?;
/// // The program works here, and asks now and then whether to stop.
/// if let Some(signal) = listener.request_to_end() {
///     signal.end_process();
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct SignalListener {
    /// The [code](Signal::code) of the latest request to end.
    request_to_end: Arc<AtomicUsize>,
}

impl SignalListener {
    /// Has `handler` called on another thread for each signal. It must not block, since the same
    /// thread has to act on a second Ctrl-C. Start only one listener: on Windows a second fails.
    pub fn start(handler: impl Fn(Signal) + Send + Sync + 'static) -> io::Result<SignalListener> {
        let (request_to_end, first_request) = (Arc::default(), OnceLock::new());
        system::listen(&request_to_end, move |signal| {
            match first_request.get() {
                Some(first) => end_if_insistent(signal, Instant::elapsed(first)),
                None if signal.asks_to_end() => _ = first_request.set(Instant::now()),
                None => {}
            }
            handler(signal);
        })?;
        Ok(SignalListener { request_to_end })
    }

    /// The latest signal that has asked the program to end. It shows here as soon as it is
    /// delivered, which may be before the handler has run.
    pub fn request_to_end(&self) -> Option<Signal> {
        let code = self.request_to_end.load(SeqCst);
        Signal::ALL.into_iter().find(|signal| signal.code() == code)
    }
}

/// Acts on a signal that comes `delay` after the first request to end. A hangup never insists: both
/// the shell and the kernel send one when a terminal closes.
fn end_if_insistent(signal: Signal, delay: Duration) {
    match signal {
        Signal::Interrupt | Signal::Terminate if delay >= COPY_WINDOW => signal.end_process(),
        Signal::Interrupt => {
            thread::sleep(GRACE);
            signal.end_process()
        }
        _ => {}
    }
}
