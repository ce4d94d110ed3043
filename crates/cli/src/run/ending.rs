//! How any thread ends the command.

use std::sync::mpsc::{self, SyncSender};
use std::thread;

use crate::failure::Failure;
use crate::panics;

/// The usual size of a main thread's stack. Other threads get less unless they ask.
pub(super) const STACK_BYTES: usize = 8 << 20;

/// A line to the main thread. The first result that is sent down it is the command's.
#[derive(Clone)]
pub(super) struct Ending(SyncSender<Result<(), Failure>>);

impl Ending {
    /// Also gives the function that waits for the result.
    pub(super) fn new() -> (Ending, impl FnOnce() -> Result<(), Failure>) {
        let (sender, receiver) = mpsc::sync_channel(1);
        (Ending(sender), move || receiver.recv().expect("a thread always sends its result"))
    }

    /// Ends the command if `result` is a failure. The calling thread goes on meanwhile.
    pub(super) fn if_failed(&self, result: Result<(), Failure>) {
        if result.is_err() {
            self.send(result);
        }
    }

    /// Starts `work` on a new thread, and ends the command when it returns or panics.
    pub(super) fn after_thread(
        &self,
        name: &str,
        work: impl FnOnce() -> Result<(), Failure> + Send + 'static,
    ) -> Result<(), Failure> {
        let ending = self.clone();
        let builder = thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
        match builder.spawn(move || ending.send(panics::catch(work))) {
            Ok(_detached) => Ok(()),
            Err(cause) => Err(Failure::System { action: "start a thread".to_owned(), cause }),
        }
    }

    fn send(&self, result: Result<(), Failure>) {
        // This fails only if an earlier result has won.
        let _ = self.0.try_send(result);
    }
}
