//! When to start a cycle, and whether the mutators have outrun it.
//!
//! A cycle starts when the free memory has fallen to its *runway*: a generous multiple of what the
//! mutators used during the last one. They may then use it up in step with the marking's progress,
//! after a head start, and must help whenever they are further on than that.

use gclab_heap::{Tally, Words};

/// The runway, as a multiple of what the last cycle needed.
const MARGIN: f64 = 2.0;
/// How much of a long runway is kept when a cycle needs less.
const MEMORY: f64 = 0.9;
/// The bounds of the runway, as shares of the heap that is not live. What one cycle uses survives
/// it, so with much more than half the next would have less.
const SHORTEST: f64 = 0.2;
const LONGEST: f64 = 0.55;
/// The share of the runway that may be used before anything is marked.
const HEAD_START: f64 = 0.4;
/// The share of the heap that is kept out of the runway, since the free memory is only an estimate.
const RESERVE: f64 = 0.015;
/// How far on a cycle counts as when it has marked as much as the last. More may be live by now.
const EXPECTED_PROGRESS: f64 = 0.8;
/// The bounds of the debt for one batch, which take about 1 and 100 microseconds to pay. It grows
/// geometrically, so it soon settles at what keeps the marking in step.
const LEAST_DEBT: f64 = 64.0;
const MOST_DEBT: f64 = 8192.0;
/// It is the most once this share of the rest of the runway has been used too soon.
const FULL_OVERRUN: f64 = 0.8;

pub(crate) struct Pacer {
    capacity: f64,
    /// What the last marking found.
    live: Option<Tally>,
    wanted_runway: f64,
    /// The free memory and the number of objects when this cycle began.
    free_at_start: f64,
    objects_at_start: f64,
    outrun: bool,
}

impl Pacer {
    pub(crate) fn new(capacity: Words) -> Pacer {
        Pacer {
            capacity: capacity.0.into(),
            live: None,
            wanted_runway: capacity.0.into(),
            free_at_start: 0.0,
            objects_at_start: 0.0,
            outrun: false,
        }
    }

    pub(crate) fn resize(&mut self, capacity: Words) {
        self.wanted_runway *= f64::from(capacity.0) / self.capacity;
        self.capacity = capacity.0.into();
    }

    /// The runway with this much wanted.
    fn runway(&self, wanted: f64) -> f64 {
        let live = self.live.map_or(0.0, |live| live.words.0.into());
        let spare = (self.capacity - live).max(0.0);
        wanted.clamp(SHORTEST * spare, LONGEST * spare)
    }

    pub(crate) fn is_due(&self, free: f64) -> bool {
        free <= self.runway(self.wanted_runway)
    }

    pub(crate) fn start(&mut self, free: f64, occupied: Tally) {
        (self.free_at_start, self.objects_at_start) = (free, occupied.objects.into());
        self.outrun = false;
    }

    /// The references that a mutator owes for its next `batches`, if it is ahead of the marking.
    pub(crate) fn debt(&mut self, free: f64, marked: Tally, batches: u32) -> Option<usize> {
        let (marked, at_most) = (f64::from(marked.objects), self.objects_at_start);
        let expected = self.live.map_or(at_most, |live| at_most.min(live.objects.into()));
        let progress = if marked < expected {
            EXPECTED_PROGRESS * marked / expected
        } else {
            let beyond = (marked - expected) / (at_most - expected).max(1.0);
            EXPECTED_PROGRESS + (1.0 - EXPECTED_PROGRESS) * beyond
        };
        let runway = (self.free_at_start - RESERVE * self.capacity).max(1.0);
        let allowed = runway * (HEAD_START + (1.0 - HEAD_START) * progress);
        let excess = self.used(free) - allowed;
        if excess <= 0.0 {
            return None;
        }
        self.outrun = true;
        let overrun = excess / (runway - allowed).max(1.0);
        let each = LEAST_DEBT * (MOST_DEBT / LEAST_DEBT).powf((overrun / FULL_OVERRUN).min(1.0));
        // A large object overruns all at once, and need pay no more than puts it back in step.
        let earned = (1.0 - HEAD_START) * EXPECTED_PROGRESS * runway;
        let in_step = expected.max(marked) * excess / earned;
        Some(in_step.clamp(each, each * f64::from(batches)) as usize)
    }

    /// `exhausted` says that memory ran out before the marking was done.
    pub(crate) fn finish(&mut self, live: Tally, free: f64, exhausted: bool) {
        self.know(live);
        let needed =
            if self.outrun || exhausted { self.capacity } else { MARGIN * self.used(free) };
        self.wanted_runway = self.runway(needed.max(MEMORY * self.wanted_runway));
    }

    pub(crate) fn know(&mut self, live: Tally) {
        self.live = Some(live);
    }

    fn used(&self, free: f64) -> f64 {
        self.free_at_start - free
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIVE: Tally = Tally { objects: 100_000, words: Words(400_000) };

    /// A pacer with a million words to spare, whose last cycle used so many.
    fn after_a_cycle_that_used(words: u32) -> Pacer {
        let mut pacer = Pacer::new(Words(1_400_000));
        for _ in 0..50 {
            pacer.start(500_000.0, LIVE);
            pacer.finish(LIVE, f64::from(500_000 - words), false);
        }
        pacer
    }

    fn runway(pacer: &Pacer) -> u32 {
        (0..1000).map(|it| it * 1000).take_while(|&free| pacer.is_due(free.into())).last().unwrap()
    }

    fn marked(objects: u32) -> Tally {
        Tally { objects, ..Tally::default() }
    }

    #[test]
    fn the_runway_is_twice_what_the_last_cycle_used_within_its_bounds() {
        let runways = [1000, 150_000, 400_000].map(|used| runway(&after_a_cycle_that_used(used)));
        assert_eq!(runways, [200_000, 300_000, 550_000]);
    }

    #[test]
    fn a_cycle_that_was_outrun_or_ran_out_gives_the_next_the_longest_runway() {
        for exhausted in [false, true] {
            let mut pacer = after_a_cycle_that_used(1000);
            pacer.start(200_000.0, LIVE);
            assert!(exhausted || pacer.debt(100_000.0, marked(0), 1).is_some());
            pacer.finish(LIVE, 100_000.0, exhausted);
            assert_eq!(runway(&pacer), 550_000);
        }
    }

    #[test]
    fn a_mutator_owes_nothing_while_the_marking_keeps_up_and_more_the_further_ahead_it_is() {
        let mut pacer = after_a_cycle_that_used(150_000);
        pacer.start(300_000.0, LIVE);
        assert_eq!(pacer.debt(200_000.0, marked(0), 1), None);
        assert_eq!(pacer.debt(60_000.0, marked(99_000), 1), None);
        let debts =
            [188_000, 120_000, 0].map(|free| pacer.debt(free.into(), marked(0), 1).unwrap());
        assert!(debts.is_sorted() && (64..70).contains(&debts[0]) && debts[2] == 8192, "{debts:?}");
    }

    #[test]
    fn a_cycle_that_starts_over_budget_has_the_mutators_help_from_the_first() {
        let mut pacer = after_a_cycle_that_used(150_000);
        pacer.start(-5000.0, LIVE);
        assert_eq!(pacer.debt(-6000.0, marked(0), 1), Some(8192));
    }

    #[test]
    fn a_large_object_pays_no_more_than_puts_it_back_in_step() {
        let mut pacer = after_a_cycle_that_used(150_000);
        pacer.start(300_000.0, LIVE);
        let debt = pacer.debt(175_000.0, marked(0), 1000).unwrap();
        assert_eq!(pacer.debt(175_000.0, marked(debt as u32 + 1), 1), None);
        assert!(pacer.debt(175_000.0, marked(debt as u32 - 100), 1).is_some());
    }
}
