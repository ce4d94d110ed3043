//! Checking that a table adds up.

use std::time::Duration;

use thiserror::Error;

use crate::{Phase, PhaseTimes};

/// A way in which a table does not add up. It means that a collector's timers are misplaced.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum TimingError {
    /// A phase's Other would be negative.
    #[error("the parts of {phase:?}{} take {parts:?}, more than its {whole:?}", on(.worker))]
    PartsExceedWhole {
        /// The parent phase.
        phase: &'static str,
        /// The worker, if the parts are its parallel phases. A section's whole is then its Total.
        worker: Option<usize>,
        /// The sum of the children.
        parts: Duration,
        /// The parent's own time.
        whole: Duration,
    },
    /// A phase has a time that is in no parent's sum.
    #[error("parts of {phase:?}{} were timed, but it was not", on(.worker))]
    UntimedParent {
        /// The parent phase.
        phase: &'static str,
        /// The worker, if the parts are its parallel phases.
        worker: Option<usize>,
    },
}

fn on(worker: &Option<usize>) -> String {
    worker.map_or_default(|worker| format!(" on worker {worker}"))
}

impl PhaseTimes {
    /// Checks that every recorded time is within its parent's, so that no Other is negative.
    ///
    /// A worker's phases must fit in its Total. A section must hold its serial children and the
    /// longest Total. The top-level phases must fit in `pause`.
    pub fn verify(&self, pause: Duration) -> Result<(), TimingError> {
        let active = self.slots.active_workers();
        for phase in self.tree.phases() {
            let name = self.tree.name(phase);
            let parallel = self.tree.is_parallel(phase);
            for &worker in &active {
                let whole = if parallel {
                    self.durations(phase).get(worker)
                } else {
                    self.worker_total(phase, worker)
                };
                check(name, Some(worker), self.parallel_children(phase, worker), whole)?;
            }
            if !parallel {
                let longest = active.iter().filter_map(|&id| self.worker_total(phase, id)).max();
                let parts = self.serial_children(phase).into_iter().chain(longest);
                let whole =
                    if phase == Phase::PAUSE { Some(pause) } else { self.durations(phase).get(0) };
                check(name, None, parts.reduce(Duration::saturating_add), whole)?;
            }
        }
        Ok(())
    }
}

fn check(
    phase: &'static str,
    worker: Option<usize>,
    parts: Option<Duration>,
    whole: Option<Duration>,
) -> Result<(), TimingError> {
    match (parts, whole) {
        (Some(_), None) => Err(TimingError::UntimedParent { phase, worker }),
        (Some(parts), Some(whole)) if parts > whole => {
            Err(TimingError::PartsExceedWhole { phase, worker, parts, whole })
        }
        _ => Ok(()),
    }
}
