//! Signals on Unix.
#![expect(unsafe_code, reason = "calls the system")]

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::{io, mem, process, ptr, thread};

use signal_hook::iterator::Signals;

use super::Signal;

pub(super) fn listen(
    request_to_end: &Arc<AtomicUsize>,
    handler: impl Fn(Signal) + Send + 'static,
) -> io::Result<()> {
    // A script's background jobs start with SIGINT and SIGQUIT ignored, and the script may still
    // send them. So only an ignored SIGHUP is taken as the user's choice.
    let mut wanted = Signal::ALL.to_vec();
    wanted.retain(|&signal| signal != Signal::Hangup || !is_ignored(signal));
    let mut arrivals = Signals::new(wanted.iter().copied().map(number))?;
    for signal in wanted.into_iter().filter(|signal| signal.asks_to_end()) {
        let flag = Arc::clone(request_to_end);
        signal_hook::flag::register_usize(number(signal), flag, signal.code())?;
    }
    let serve = move || arrivals.forever().filter_map(from_number).for_each(handler);
    thread::Builder::new().name("signals".to_owned()).spawn(serve).map(drop)
}

pub(super) fn end_process(signal: Signal) -> ! {
    // This returns only for a signal that is harmless by default, and none of ours is.
    let _ = signal_hook::low_level::emulate_default_handler(number(signal));
    process::abort()
}

fn number(signal: Signal) -> c_int {
    match signal {
        Signal::Interrupt => libc::SIGINT,
        Signal::Terminate => libc::SIGTERM,
        Signal::Hangup => libc::SIGHUP,
        Signal::Quit => libc::SIGQUIT,
        Signal::User1 => libc::SIGUSR1,
    }
}

fn from_number(wanted: c_int) -> Option<Signal> {
    Signal::ALL.into_iter().find(|&signal| number(signal) == wanted)
}

fn is_ignored(signal: Signal) -> bool {
    // SAFETY: zero is a valid value for each field of a `sigaction`.
    let mut current: libc::sigaction = unsafe { mem::zeroed() };
    // SAFETY: `current` is writable, and with no new action the call changes nothing.
    let is_known = unsafe { libc::sigaction(number(signal), ptr::null(), &mut current) } == 0;
    is_known && current.sa_sigaction == libc::SIG_IGN
}
