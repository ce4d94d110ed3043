//! Telling a limit of the machine from a fault of the collector.

use std::error::Error;
use std::{hint, io};

use gclab::BuildError;
use gclab_os::Resource;

use crate::{Fault, FaultKind};

/// An allocation of this size comes straight from the system, and not from the allocator's reserve.
const PROBE_BYTES: usize = 128 << 20;

impl Fault {
    /// The fault of a check that ran out of `resource`, with the limits that are set on that.
    /// `problem` says what could not be done.
    ///
    /// ```
    /// use gclab_check::{Fault, FaultKind};
    ///
    /// let fault = Fault::limit(gclab_os::Resource::OpenFiles, "cannot make a pipe");
    /// assert_eq!(fault.kind, FaultKind::Limit);
    /// assert!(fault.problem.starts_with("the machine's limit on open files"));
    /// ```
    pub fn limit(resource: Resource, problem: &str) -> Fault {
        let limits = resource.limits();
        let set_by =
            if limits.is_empty() { String::new() } else { format!(" ({})", limits.join(", ")) };
        let problem = format!("the machine's limit on {resource}{set_by} was reached: {problem}");
        Fault::new(FaultKind::Limit, problem)
            .with_hint("this says nothing of the collector: raise the limit, and check again")
    }

    pub(crate) fn no_heap(error: &BuildError) -> Fault {
        match (error, error.source()) {
            (BuildError::Reserve { .. }, Some(cause)) => {
                Fault::limit(Resource::Memory, &format!("{error}: {cause}"))
            }
            _ => Fault::new(FaultKind::Panic, format!("no heap can be built: {error}")),
        }
    }

    /// The system gives the same error for too many threads as for no room for a stack, so this
    /// tries whether there is room.
    pub(crate) fn no_thread(stack_bytes: usize, cause: &io::Error) -> Fault {
        let mut probe = Vec::<u8>::new();
        let has_room = probe.try_reserve_exact(stack_bytes + PROBE_BYTES).is_ok();
        hint::black_box(&probe);
        let resource = if has_room { Resource::Threads } else { Resource::Memory };
        Fault::limit(resource, &format!("cannot start a thread: {cause}"))
    }
}
