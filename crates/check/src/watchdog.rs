//! Surviving a collector that panics or never finishes.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

use crate::{Fault, FaultKind};

/// The names of the kit's threads start with this. Their panics are reported, and not printed.
pub(crate) const THREAD_PREFIX: &str = "gclab check";
/// A limit is counted in this many waits, so that a process that was suspended loses only one.
const TICKS: u32 = 20;

/// The stack that work is given. Only the part that is used takes memory.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stack {
    /// Enough for a collector that recurses, except on the longest chains.
    Large,
    /// Any recursion over a long chain overflows it.
    Small,
}

impl Stack {
    fn bytes(self) -> usize {
        match self {
            Stack::Large => 256 << 20,
            Stack::Small => 256 << 10,
        }
    }

    /// An overflow ends the process with a message that names the thread, so the name explains it.
    fn thread(self) -> thread::Builder {
        let name = format!("{THREAD_PREFIX}: a collector must not recurse over the heap");
        thread::Builder::new().name(name).stack_size(self.bytes())
    }
}

thread_local! {
    /// The file and line of this thread's last panic.
    static PANICKED_AT: Cell<Option<String>> = const { Cell::new(None) };
}

fn is_kit_thread() -> bool {
    thread::current().name().is_some_and(|name| name.starts_with(THREAD_PREFIX))
}

/// Keeps the kit's threads from printing their panics, of which shrinking causes hundreds.
fn quieten_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if is_kit_thread() {
                PANICKED_AT.set(panic.location().map(|at| format!("{}:{}", at.file(), at.line())));
            } else {
                previous(panic);
            }
        }));
    });
}

/// Runs `work`, and makes a fault of its panic.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let place = PANICKED_AT.take();
        let text = match payload.downcast::<Fault>() {
            Ok(fault) => return *fault,
            Err(payload) => match payload.downcast::<String>() {
                Ok(text) => *text,
                Err(other) => other.downcast_ref::<&str>().map_or("no message", |text| text).into(),
            },
        };
        classify(&text, place)
    })
}

/// Raises a fault that [`catch`] has given, for an outer one to give again.
pub(crate) fn raise(fault: Fault) -> ! {
    panic::resume_unwind(Box::new(fault))
}

/// Raises `fault` in a check. In a user's own test nothing would catch that, so there it panics with
/// the fault's text.
pub(crate) fn fail(fault: Fault) -> ! {
    if is_kit_thread() { raise(fault) } else { panic!("{}", fault.problem) }
}

fn classify(text: &str, place: Option<String>) -> Fault {
    let kit = file!().trim_end_matches("watchdog.rs");
    if text.starts_with("heap verification failed") {
        let (problem, path) = text.split_once("\n  reached by: ").unzip();
        let fault = Fault::new(FaultKind::Verification, problem.unwrap_or(text));
        Fault { path: path.map(String::from), ..fault }
    } else if text.starts_with("the phases of GC") {
        Fault::new(FaultKind::Verification, text).with_hint(
            "drop one phase's timer before the next starts, and time a child inside its parent",
        )
    } else if place.as_ref().is_some_and(|place| place.starts_with(kit)) {
        Fault::new(FaultKind::Scenario, text)
    } else {
        let place = place.map_or_default(|place| format!(" at {place}"));
        Fault::new(FaultKind::Panic, format!("the collector panicked{place}: {text}"))
    }
}

/// Runs `work` on a thread of its own, and gives up on it once the count that it is handed has
/// stood still for `limit`. Also gives that count. A thread that hangs is left running.
pub(crate) fn watch(
    stack: Stack,
    limit: Duration,
    work: impl FnOnce(&AtomicUsize) -> Result<(), Fault> + Send + 'static,
) -> (Result<(), Fault>, usize) {
    quieten_panics();
    let (progress, (sender, ended)) = (Arc::new(AtomicUsize::new(0)), mpsc::channel());
    let count = Arc::clone(&progress);
    let body = move || sender.send(catch(|| work(&count)).flatten());
    let thread = match stack.thread().spawn(body) {
        Ok(thread) => thread,
        Err(cause) => return (Err(Fault::no_thread(stack.bytes(), &cause)), 0),
    };

    let (mut seen, mut still) = (0, 0);
    while still < TICKS {
        match ended.recv_timeout(limit / TICKS) {
            Ok(result) => {
                // Under a limit, the next thread may need the room that this one's stack takes.
                drop(thread.join());
                return (result, progress.load(Relaxed));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => unreachable!("its panics are caught"),
        }
        let now = progress.load(Relaxed);
        (seen, still) = (now, if now == seen { still + 1 } else { 0 });
    }
    let problem = format!("the collector hangs: it had not finished after {limit:?}");
    let hint = "look for an endless loop: does the scan always advance, and is an object that is \
                already marked or forwarded left alone? If it is only slow, build it with \
                optimisation, or raise the timeout";
    (Err(Fault::new(FaultKind::Hang, problem).with_hint(hint)), seen)
}
