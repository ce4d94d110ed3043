//! Loom's primitives, with the interface of `parking_lot`'s.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub use loom::sync::atomic::AtomicBool;

pub struct Mutex<T>(loom::sync::Mutex<T>);

/// Empty only during a wait.
pub struct MutexGuard<'a, T>(Option<loom::sync::MutexGuard<'a, T>>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Mutex<T> {
        Mutex(loom::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard(Some(self.0.lock().unwrap()))
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().unwrap()
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().unwrap()
    }
}

pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub fn new() -> Condvar {
        Condvar(loom::sync::Condvar::new())
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }

    /// Never times out, so that a lost wake-up is a deadlock.
    pub fn wait_for<T>(&self, guard: &mut MutexGuard<T>, _: Duration) {
        guard.0 = Some(self.0.wait(guard.0.take().unwrap()).unwrap());
    }

    pub fn wait_while<T>(
        &self,
        guard: &mut MutexGuard<T>,
        mut condition: impl FnMut(&mut T) -> bool,
    ) {
        while condition(guard) {
            self.wait_for(guard, Duration::MAX);
        }
    }
}
