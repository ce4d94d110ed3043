//! A model has one heap, so no wait can close a cycle of heaps.

#[derive(Default)]
pub struct DeadlockDetector(());

impl DeadlockDetector {
    pub fn thread_runs(&self) {}

    pub fn thread_stops(&self) {}

    pub fn may_wait(&mut self) -> bool {
        true
    }

    pub fn stop_ends(&mut self) {}
}
