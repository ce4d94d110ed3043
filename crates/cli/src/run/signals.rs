//! What signals do to a run.

use std::sync::{Arc, mpsc};

use gclab::Heap;
use gclab_os::{Signal, SignalListener};

use super::ending::Ending;
use super::monitor::Monitor;
use super::window::Reset;
use crate::failure::Failure;

/// Serves signals until the process ends.
pub(super) fn listen(
    heap: &Heap,
    monitor: &Arc<Monitor>,
    ending: &Ending,
) -> Result<SignalListener, Failure> {
    // A dump or a collection can block, and must not hold up a Ctrl-C, so they have their own thread.
    let (requests, requested) = mpsc::channel();
    let interrupted = ending.clone();
    let listener = SignalListener::start(move |signal| match signal.asks_to_end() {
        true => interrupted.if_failed(Err(Failure::Signal(signal))),
        // This fails only if a failed dump is already ending the run.
        false => _ = requests.send(signal),
    })
    .map_err(|cause| Failure::System { action: "listen for signals".to_owned(), cause })?;
    let (heap, monitor) = (heap.clone(), Arc::clone(monitor));
    ending.after_thread("requests", move || {
        for signal in requested {
            match signal {
                Signal::Quit => monitor.dump(&heap, Reset::Sigquit)?,
                _ => heap.collect().expect("this thread never attaches"),
            }
        }
        Ok(())
    })?;
    Ok(listener)
}
