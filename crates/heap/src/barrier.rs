//! The write barrier, from the collector's side.

use crate::{Address, Header, Slot};

/// Which stores into slots call the collector's [`Barrier`]. The mutator's inlined test is the
/// same in each case: one mask against the header of the object that it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Watch {
    /// None.
    Nothing = 0,
    /// Stores into objects whose header [is watched](Header::is_watched).
    Flagged = Header::WATCHED,
    /// All, except those that initialise a new record, or fill a new array that is not born
    /// [watched](crate::Placement::watched).
    Everything = Header::PRESENT,
    /// Those among them that overwrite a reference, as snapshot marking needs. Reads of weak
    /// references are [reported](Barrier::after_weak_read) too.
    Overwrites = Header::PRESENT | Header::WATCHED,
}

impl Watch {
    /// Whether a store into an object with this header leaves the fast path.
    #[inline(always)]
    pub fn traps(self, header: Header) -> bool {
        header.0 & self as u32 != 0
    }
}

/// A store that is about to happen.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    /// The object written to.
    pub object: Address,
    /// The slot written to.
    pub slot: Address,
    /// What the slot holds now.
    pub old: Slot,
    /// What it will hold.
    pub new: Slot,
}

/// A barrier's note to the next pause, which finds it in [`Pause::log`](crate::Pause::log).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogEntry {
    /// The object that the note is about.
    pub object: Address,
    /// The slot that it is about, or null for the whole object.
    pub slot: Address,
}

/// The write barrier's slow path. Mutators call it, several at once, without taking any lock.
pub trait Barrier: Send + Sync {
    /// Sees a store before it happens. `log` is the calling mutator's own buffer.
    fn before_store(&self, store: Store, log: &mut Vec<LogEntry>);

    /// With [`Watch::Overwrites`], sees that a mutator is about to read the weak reference or the
    /// ephemeron `holder`, and may clear it first.
    fn before_weak_read(&self, holder: Address) {
        let _ = holder;
    }

    /// With [`Watch::Overwrites`], sees that a mutator has got hold of `object` through a weak
    /// reference or an ephemeron.
    fn after_weak_read(&self, object: Address, log: &mut Vec<LogEntry>) {
        let _ = (object, log);
    }

    /// The entries at which a mutator's log is full, and is given to [`drain`](Barrier::drain).
    /// Asked once. By default a log grows until the next pause.
    fn log_limit(&self) -> usize {
        usize::MAX
    }

    /// Deals with a full log, which is then emptied. Unlike the other methods, this is timed.
    fn drain(&self, log: &[LogEntry]) {
        let _ = log;
    }
}
