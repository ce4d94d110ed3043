//! The slots outside the heap from which a trace starts.

mod array;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use self::array::{RootArray, RootSnapshot};
use crate::{Scope, Slot};

/// A slot outside the heap.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct RootSlot(AtomicU32);

impl RootSlot {
    /// A root that holds `value`.
    #[inline(always)]
    pub fn new(value: Slot) -> RootSlot {
        RootSlot(AtomicU32::new(value.0))
    }

    /// What it holds.
    #[inline(always)]
    pub fn get(&self) -> Slot {
        Slot(self.0.load(Relaxed))
    }

    /// Replaces what it holds.
    #[inline(always)]
    pub fn set(&self, value: Slot) {
        self.0.store(value.0, Relaxed);
    }
}

/// Where roots come from. Each kind is timed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootKind {
    /// Handles held by Rust code.
    Local,
    /// An interpreter's stack of values.
    ValueStack,
    /// An interpreter's global variables.
    Globals,
    /// The constants of an interpreter's program.
    Constants,
    /// Handles that any thread can use, and the objects in finalization queues.
    Shared,
}

impl RootKind {
    /// Every kind.
    pub const ALL: [RootKind; 5] = [
        RootKind::Local,
        RootKind::ValueStack,
        RootKind::Globals,
        RootKind::Constants,
        RootKind::Shared,
    ];

    /// The kind's name in the log and the dump.
    pub fn name(self) -> &'static str {
        match self {
            RootKind::Local => "Local Roots",
            RootKind::ValueStack => "Value Stack Roots",
            RootKind::Globals => "Global Variable Roots",
            RootKind::Constants => "Constant Roots",
            RootKind::Shared => "Shared Roots",
        }
    }
}

/// Roots that lie together. No slot is in two ranges.
#[derive(Clone, Copy, Debug)]
pub struct RootRange<'a> {
    /// Where they come from.
    pub kind: RootKind,
    /// The roots, some of which may hold no reference.
    pub slots: &'a [RootSlot],
    /// How many of the first slots are known to refer to no young object.
    pub settled: usize,
    /// The array whose first slots these are, if they outlast the pause.
    pub array: Option<&'a RootArray>,
}

impl<'a> RootRange<'a> {
    /// The slots that a trace of `scope` has to read.
    pub fn within(&self, scope: Scope) -> &'a [RootSlot] {
        &self.slots[if scope == Scope::Young { self.settled } else { 0 }..]
    }

    /// What these roots refer to now, to be scanned after the pause by a collector that moves
    /// nothing meanwhile. Drop any earlier snapshot first. `None` if they must be scanned now.
    pub fn snapshot(&self) -> Option<RootSnapshot> {
        self.array.map(|array| array.snapshot(self.slots.len()))
    }
}
