//! Short jobs that must not wait for a long one to end.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use crossbeam::queue::SegQueue;

/// The [errands](super::Workers::send_on_errand) that no helper has started. A job that keeps a
/// helper for long, such as a concurrent marking, runs them between its steps.
///
/// ```
/// use gclab_heap::Workers;
///
/// let errands = Workers::new(2, false).errands();
/// while errands.are_waiting() {
///     errands.run_one();
/// }
/// ```
#[derive(Clone, Default)]
pub struct Errands(Arc<SegQueue<Box<dyn FnOnce() + Send>>>);

impl Errands {
    pub(super) fn push(&self, errand: impl FnOnce() + Send + 'static) {
        self.0.push(Box::new(errand));
    }

    /// Whether there are any.
    pub fn are_waiting(&self) -> bool {
        !self.0.is_empty()
    }

    /// Runs the oldest, if there is one. A panic in it is not passed on.
    pub fn run_one(&self) {
        drop(self.0.pop().map(|errand| panic::catch_unwind(AssertUnwindSafe(errand))));
    }
}

impl fmt::Debug for Errands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Errands").field(&self.0.len()).finish()
    }
}
