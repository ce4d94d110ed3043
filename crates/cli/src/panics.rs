//! Turns panics into failures. The library reports a failed verification by panicking.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use crate::failure::Failure;

/// The message of the process's first panic. A collection that panics breaks the heap, so other
/// threads panic in turn, and one of those may be caught first.
static FIRST_MESSAGE: OnceLock<String> = OnceLock::new();

/// Makes panics print nothing, and keeps the message for [`catch`].
pub(crate) fn silence() {
    panic::set_hook(Box::new(|panic| {
        if let Some(message) = panic.payload_as_str() {
            FIRST_MESSAGE.get_or_init(|| message.to_owned());
        }
    }));
}

/// Runs `work`, and fails if it panics.
pub(crate) fn catch(work: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let message = FIRST_MESSAGE.get().map_or("an internal check failed", String::as_str);
        Err(Failure::Panic(message.trim_end().to_owned()))
    })
}
