//! What signals do to a run.

use std::sync::Arc;

use gclab::Heap;
use signal_hook::consts::{SIGINT, SIGQUIT, SIGTERM, SIGUSR1};
use signal_hook::iterator::Signals;

use super::ending::Ending;
use super::monitor::Monitor;
use super::window::Reset;
use crate::failure::Failure;

/// Serves signals on a new thread, until one of them ends the run.
pub(super) fn listen(heap: &Heap, monitor: &Arc<Monitor>, ending: &Ending) -> Result<(), Failure> {
    let mut signals = Signals::new([SIGQUIT, SIGUSR1, SIGINT, SIGTERM])
        .map_err(|cause| Failure::System { action: "listen for signals".to_owned(), cause })?;
    let (heap, monitor) = (heap.clone(), Arc::clone(monitor));
    ending.after_thread("signals", move || {
        for signal in &mut signals {
            match signal {
                SIGQUIT => monitor.dump(&heap, Reset::Sigquit)?,
                SIGUSR1 => heap.collect().expect("this thread never attaches"),
                _ => return Err(Failure::Signal(signal)),
            }
        }
        Ok(())
    })
}
