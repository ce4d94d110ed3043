//! Loom's primitives, in place of those that the protocol synchronises with.

pub use gclab_loom::parking_lot::{Condvar, Mutex, MutexGuard};
pub use loom::sync::atomic::AtomicBool;
