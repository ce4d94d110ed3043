//! The raw operations on the slots of one phase or counter.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use crate::slots::{Column, Slots};
use crate::units::nanos;

/// What a slot can hold: a `Duration` or a `u64` count.
pub trait Value: Copy + fmt::Debug + sealed::Raw {}

impl Value for Duration {}
impl Value for u64 {}

mod sealed {
    pub trait Raw {
        fn to_raw(self) -> u64;
        fn from_raw(raw: u64) -> Self;
    }
}

impl sealed::Raw for Duration {
    fn to_raw(self) -> u64 {
        nanos(self)
    }

    fn from_raw(raw: u64) -> Duration {
        Duration::from_nanos(raw)
    }
}

impl sealed::Raw for u64 {
    fn to_raw(self) -> u64 {
        self
    }

    fn from_raw(raw: u64) -> u64 {
        raw
    }
}

/// The slots of one phase or counter: one for each worker, or only slot 0 if it is serial.
///
/// A slot starts unset, which is not the same as zero. Only one thread at a time may write to a
/// slot, or additions may be lost. A method panics if it is given a worker that has no slot.
///
/// ```
/// # use std::{sync::Arc, time::{Duration, Instant}};
/// # use gclab_timing::{Phase, PhaseTimes, PhaseTree};
/// # let mut tree = PhaseTree::new("Full");
/// # let section = tree.serial(Phase::PAUSE, "Mark");
/// # let mark = tree.parallel(section, "Object Mark");
/// let times = PhaseTimes::new(Arc::new(tree), 3, Instant::now());
/// let marking = times.durations(mark);
/// marking.record(0, Duration::from_millis(4));
/// marking.record(2, Duration::ZERO);
///
/// assert_eq!(marking.get(1), None);
/// assert_eq!(marking.average(), Some(Duration::from_millis(2)));
/// ```
#[derive(Clone, Copy)]
pub struct Values<'a, T> {
    name: &'static str,
    slots: &'a Slots,
    column: Column,
    unit: PhantomData<T>,
}

impl<'a, T: Value> Values<'a, T> {
    pub(crate) fn new(name: &'static str, slots: &'a Slots, column: Column) -> Self {
        Values { name, slots, column, unit: PhantomData }
    }

    /// Sets the slot of `worker`.
    ///
    /// # Panics
    /// If it is already set.
    pub fn record(&self, worker: usize, value: T) {
        assert!(self.get(worker).is_none(), "{:?} is already set for worker {worker}", self.name);
        self.record_or_add(worker, value);
    }

    /// Adds to the slot of `worker`.
    ///
    /// # Panics
    /// If it is unset.
    pub fn add(&self, worker: usize, value: T) {
        assert!(self.get(worker).is_some(), "{:?} is unset for worker {worker}", self.name);
        self.record_or_add(worker, value);
    }

    /// Sets the slot of `worker`, or adds to it if it is set.
    pub fn record_or_add(&self, worker: usize, value: T) {
        self.slots.claim(self.column, worker).record_or_add(value.to_raw());
    }

    /// The value of `worker`, if it is set.
    pub fn get(&self, worker: usize) -> Option<T> {
        self.slots.get(self.column, worker).map(T::from_raw)
    }

    /// Every slot, in order of worker.
    pub fn iter(&self) -> impl Iterator<Item = Option<T>> + use<'a, T> {
        let values = *self;
        (0..self.slots.height(self.column)).map(move |worker| values.get(worker))
    }

    /// How many slots are set.
    pub fn participants(&self) -> usize {
        self.iter().flatten().count()
    }

    /// The sum of the slots that are set, if any is.
    pub fn sum(&self) -> Option<T> {
        self.iter().flatten().map(T::to_raw).reduce(u64::saturating_add).map(T::from_raw)
    }
}

impl Values<'_, Duration> {
    /// The mean of the slots that are set, if any is.
    pub fn average(&self) -> Option<Duration> {
        Some(self.sum()? / self.participants() as u32)
    }
}

impl Values<'_, u64> {
    /// The mean of the slots that are set, if any is.
    pub fn average(&self) -> Option<f64> {
        Some(self.sum()? as f64 / self.participants() as f64)
    }
}

impl<T: Value> fmt::Debug for Values<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
