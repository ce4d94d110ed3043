//! All that the report knows of a run. The totals are exact, and the series are thinned.

use std::time::{Duration, Instant};

use gclab::timing::{Recorder, Slice};
use gclab::{ByteSize, Collection, Heap, Snapshot, Stall, WorldStop};

use crate::lanes::Lanes;
use crate::peak::Capture;
use crate::sample::{Longest, LongestStall, Occupancy, Sample, WAITING};
use crate::thinned::Thinned;

/// The most slices that the samples have in all, however many workers there are. The page takes
/// about 30 bytes for each.
const MOST_SLICES: usize = 80_000;

/// The most stalls that wait for a stop to be announced.
const MOST_UNPLACED: usize = 1 << 14;

/// The causes of collections that the heap did not need.
pub(crate) const STRESS: &str = "Stress";
const EXPLICIT: &str = "Explicit";

/// Sums over the young or the full collections that the heap needed.
#[derive(Default)]
pub(crate) struct Needed {
    pub(crate) count: u64,
    pub(crate) pause: Duration,
    /// Since the collection before each.
    pub(crate) allocated: ByteSize,
    pub(crate) before: ByteSize,
    pub(crate) survived: ByteSize,
    pub(crate) promoted: ByteSize,
    /// The least that they can have freed of what earlier collections had kept.
    pub(crate) freed_old: ByteSize,
}

/// The longest stop of the world.
pub(crate) struct LongestStop {
    pub(crate) length: Duration,
    pub(crate) collections: usize,
    /// The one that holds its largest part.
    pub(crate) sample: Sample,
}

pub(crate) struct History {
    recorder: Recorder,
    pub(crate) samples: Thinned<Longest>,
    pub(crate) occupancy: Thinned<Occupancy>,
    pub(crate) stalls: Thinned<LongestStall>,
    pub(crate) resets: Thinned<Duration>,
    pub(crate) lanes: Lanes,
    /// A stall can be announced before a stop that preceded it, so stalls wait here to be ordered.
    unplaced: Vec<Stall>,
    pub(crate) longest: Option<LongestStop>,
    pub(crate) young: Needed,
    pub(crate) full: Needed,
    /// Each worker's time in parallel sections, less its waiting.
    pub(crate) work: Vec<Duration>,
    /// The time spent verifying and inspecting the heap, which the program's clock leaves out.
    pub(crate) observing: Duration,
    /// The most that a full collection left.
    pub(crate) most_live: ByteSize,
    /// What the last collection left.
    left: ByteSize,
}

impl Default for History {
    fn default() -> History {
        History {
            recorder: Recorder::new(Instant::now()),
            samples: Thinned::default(),
            occupancy: Thinned::default(),
            stalls: Thinned::default(),
            resets: Thinned::default(),
            lanes: Lanes::default(),
            unplaced: Vec::new(),
            longest: None,
            young: Needed::default(),
            full: Needed::default(),
            work: Vec::new(),
            observing: Duration::ZERO,
            most_live: ByteSize::ZERO,
            left: ByteSize::ZERO,
        }
    }
}

impl History {
    /// `tables` has the slices of each of the stop's collections.
    pub(crate) fn record(&mut self, stop: &WorldStop, tables: Vec<Vec<Slice>>) {
        let collections = &stop.collections;
        self.recorder.record_stop(collections);
        if let Some(first) = collections.first() {
            self.place_stalls_before(first.at);
            self.lanes.keep_for(&stop.mutators);
        }
        let length = collections.iter().map(|collection| collection.pause).sum();
        let is_longest = self.longest.as_ref().is_none_or(|longest| length > longest.length);
        let mut main: Option<Sample> = None;
        for (collection, slices) in collections.iter().zip(tables) {
            let sample = Sample::new(collection, self.own_time(collection.at), slices);
            self.observing += collection.verification.unwrap_or_default();
            if is_longest
                && main.as_ref().is_none_or(|it| it.largest_part() < sample.largest_part())
            {
                main = Some(sample.clone());
            }
            self.lanes.pause(sample.at, sample.pause);
            self.occupancy.push(Occupancy::of(collection, sample.at));
            self.add_sizes(collection);
            self.add_work(&sample.slices);
            self.add_sample(sample);
        }
        if let Some(sample) = main {
            self.longest = Some(LongestStop { length, collections: collections.len(), sample });
        }
        self.observing += stop.inspection.as_ref().map_or(Duration::ZERO, |it| it.end - it.start);
    }

    pub(crate) fn record_stall(&mut self, stall: &Stall) {
        self.recorder.record_stall(stall.cause, stall.length);
        self.unplaced.push(stall.clone());
        if self.unplaced.len() > MOST_UNPLACED {
            self.place_stalls_before(self.unplaced[MOST_UNPLACED / 2].at);
        }
    }

    /// Puts the stalls that began before `moment` on the report's time line.
    pub(crate) fn place_stalls_before(&mut self, moment: Duration) {
        let due: Vec<_> = self.unplaced.extract_if(.., |stall| stall.at < moment).collect();
        for stall in due {
            let at = self.own_time(stall.at);
            self.lanes.stall(at, &stall);
            self.stalls.push(LongestStall { cause: stall.cause, at, length: stall.length });
        }
    }

    /// A moment since the last stop, by a clock that stands still while the heap is observed.
    pub(crate) fn own_time(&self, at: Duration) -> Duration {
        at.saturating_sub(self.observing)
    }

    fn add_sizes(&mut self, collection: &Collection) {
        let left = std::mem::replace(&mut self.left, collection.after);
        if collection.is_full {
            self.most_live = self.most_live.max(collection.survived);
        }
        if [STRESS, EXPLICIT].contains(&collection.cause) {
            return;
        }
        if collection.is_step {
            self.full.pause += collection.pause;
        } else {
            let sums = if collection.is_full { &mut self.full } else { &mut self.young };
            sums.count += 1;
            sums.pause += collection.pause;
            sums.allocated += collection.before.saturating_sub(left);
            sums.before += collection.before;
            sums.survived += collection.survived;
            sums.promoted += collection.promoted;
            sums.freed_old += left.saturating_sub(collection.after);
        }
    }

    fn add_work(&mut self, slices: &[Slice]) {
        for slice in slices {
            let Some(worker) = slice.worker else { continue };
            self.work.resize(self.work.len().max(worker + 1), Duration::ZERO);
            let work = &mut self.work[worker];
            if slice.is_visit {
                *work += slice.length;
            } else if slice.name == WAITING {
                *work = work.saturating_sub(slice.length);
            }
        }
    }

    fn add_sample(&mut self, sample: Sample) {
        let stretches = self.samples.items.len();
        self.samples.push(Longest(vec![sample]));
        let slices = || self.kept().map(|sample| sample.slices.len()).sum::<usize>();
        if self.samples.items.len() > stretches && slices() > MOST_SLICES {
            self.samples.halve();
        }
    }

    fn kept(&self) -> impl Iterator<Item = &Sample> {
        self.samples.items.iter().flat_map(|longest| &longest.0)
    }
}

/// A run that has ended.
pub(crate) struct Run<'a> {
    pub(crate) heap: &'a Heap,
    pub(crate) history: &'a History,
    pub(crate) capture: Option<&'a Capture>,
    /// What a dump would show if there had been no reset.
    pub(crate) totals: Snapshot,
    /// The collections that can be looked into, in order.
    pub(crate) samples: Vec<&'a Sample>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        heap: &'a Heap,
        history: &'a History,
        capture: Option<&'a Capture>,
        length: Duration,
    ) -> Run<'a> {
        let mut totals = history.recorder.snapshot(&heap.gauges());
        totals.window.length = history.own_time(length);
        let longest = history.longest.as_ref().map(|longest| &longest.sample);
        let mut samples: Vec<_> = history.kept().chain(longest).collect();
        samples.sort_by_key(|sample| sample.id);
        samples.dedup_by_key(|sample| sample.id);
        // So that young collections look the same in every report.
        totals
            .kinds
            .sort_by_key(|kind| samples.iter().any(|it| it.kind == kind.name && it.is_full));
        Run { heap, history, capture, totals, samples }
    }

    /// How long the run would have taken unobserved.
    pub(crate) fn own_time(&self) -> Duration {
        self.totals.window.length
    }

    /// `time` as a fraction of the run's [own time](Self::own_time).
    pub(crate) fn share(&self, time: Duration) -> f64 {
        fraction(time.as_secs_f64(), self.own_time().as_secs_f64())
    }

    /// The heap's size at its largest.
    pub(crate) fn peak_capacity(&self) -> ByteSize {
        let capacities = self.history.occupancy.items.iter().map(|stretch| stretch.capacity);
        capacities.fold(self.totals.committed, ByteSize::max)
    }
}

/// `part / whole`, or zero if `whole` is.
pub(crate) fn fraction(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// The same for sizes.
pub(crate) fn size_fraction(part: ByteSize, whole: ByteSize) -> f64 {
    fraction(part.bytes() as f64, whole.bytes() as f64)
}
