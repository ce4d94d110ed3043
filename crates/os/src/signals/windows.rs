//! Console events on Windows, which calls a handler on a new thread for each.
#![expect(unsafe_code, reason = "calls the system")]

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::{io, process, thread};

use windows_sys::Win32::Foundation::{FALSE, STATUS_CONTROL_C_EXIT, TRUE};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT, SetConsoleCtrlHandler,
};
use windows_sys::core::BOOL;

use super::Signal;

static HANDLER: OnceLock<Box<dyn Fn(Signal) + Send + Sync>> = OnceLock::new();

pub(super) fn listen(
    request_to_end: &Arc<AtomicUsize>,
    handler: impl Fn(Signal) + Send + Sync + 'static,
) -> io::Result<()> {
    let request_to_end = Arc::clone(request_to_end);
    let handler = move |signal: Signal| {
        request_to_end.store(signal.code(), SeqCst);
        handler(signal);
    };
    HANDLER.set(Box::new(handler)).map_err(|_| io::ErrorKind::AlreadyExists)?;
    // SAFETY: `on_event` has the right signature, and can run on any thread at any time.
    let is_set = unsafe { SetConsoleCtrlHandler(Some(on_event), TRUE) } != FALSE;
    if is_set { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(super) fn end_process(_: Signal) -> ! {
    process::exit(STATUS_CONTROL_C_EXIT)
}

extern "system" fn on_event(event: u32) -> BOOL {
    let Some(handler) = HANDLER.get() else { return FALSE };
    match event {
        CTRL_C_EVENT | CTRL_BREAK_EVENT => handler(Signal::Interrupt),
        CTRL_CLOSE_EVENT => {
            handler(Signal::Hangup);
            // Windows ends the process as soon as this returns, and otherwise after five seconds.
            loop {
                thread::park();
            }
        }
        _ => return FALSE,
    }
    TRUE
}
