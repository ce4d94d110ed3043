//! Choosing the kind of each collection, from counts alone, so that a run is repeatable.
//!
//! The aim is the least work for each word allocated. A full collection and the young ones after it
//! have an average cost per word. One more young collection would cost about what the last did, and
//! would make room for the free memory less what it promotes. It is worth doing while that is
//! cheaper per word than the average; after that, starting afresh is.

use gclab_heap::{Demand, MarkBitmap, Span, Tally, Words};

// Costs are in objects marked.
const COST_OF_A_PAUSE: f64 = 1000.0;
const COST_OF_A_WORD: f64 = 1.0 / 64.0;
/// A trip through the barrier's slow path, and a cache miss to scan the object.
const COST_OF_A_LOG_ENTRY: f64 = 4.0;
const COST_OF_A_REMEMBERED_SLOT: f64 = 0.25;
const COST_OF_A_ROOT: f64 = 0.25;
/// Finding a hole and moving the cursor to it. Old garbage cuts the free memory into ever more.
const COST_OF_A_HOLE: f64 = 6.0;

/// A young collection must beat the average by this factor, so that old garbage goes in the end.
const MARGIN: f64 = 0.9;
/// When mutators can use less than this share of the free memory, defragment.
const DEFRAGMENT_BELOW: f64 = 0.75;
/// Compaction costs about two and a half markings, so below this share it is the better buy.
const COMPACT_BELOW: f64 = 0.4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    Young,
    Full,
    Compact,
}

pub(crate) struct Policy {
    capacity: f64,
    young_allowed: bool,
    /// The words that the last collection kept.
    retained: f64,
    /// The share of the free memory that mutators could use, the last time that they ran out.
    usable: f64,
    /// The cost of the last full collection and of all since, and the words allocated since it.
    cost: f64,
    allocated: f64,
    /// The expected cost of marking the young survivors, and their size.
    young_cost: f64,
    young_words: f64,
    /// The cost of the remembered set in the last young collection; it fades while none is done.
    remembering_cost: f64,
    /// The cost of the roots that a young collection would scan, and of them all.
    young_roots_cost: f64,
    all_roots_cost: f64,
    /// The cost of the holes that mutators have been given in this cycle, and in the last.
    holes_cost: f64,
    last_holes_cost: f64,
    /// Whether all old objects are watched, without which there can be no young collection.
    watched: bool,
    /// Whether the next full collection should watch its survivors.
    young_may_pay: bool,
    young_demanded: bool,
    last_was_young: bool,
}

fn marking_cost(marked: Tally) -> f64 {
    f64::from(marked.objects) + f64::from(marked.words.0) * COST_OF_A_WORD
}

impl Policy {
    pub(crate) fn new(capacity: Words, young_allowed: bool) -> Policy {
        Policy {
            capacity: capacity.0.into(),
            young_allowed,
            retained: 0.0,
            usable: 1.0,
            cost: 0.0,
            allocated: 0.0,
            young_cost: 0.0,
            young_words: 0.0,
            remembering_cost: 0.0,
            young_roots_cost: 0.0,
            all_roots_cost: 0.0,
            holes_cost: 0.0,
            last_holes_cost: 0.0,
            watched: true,
            young_may_pay: young_allowed,
            young_demanded: false,
            last_was_young: false,
        }
    }

    pub(crate) fn resize(&mut self, capacity: Words) {
        self.capacity = capacity.0.into();
    }

    /// `used` is the size of all objects. If the mutators ran out of holes, `wasted` is the free
    /// memory that they could not use.
    pub(crate) fn choose(&mut self, demand: Demand, used: Words, wasted: Option<Words>) -> Choice {
        // Asked first: it must give the answer that the mutators have been running under.
        let (can_be_young, young_pays) = (self.remembers_stores(), self.young_pays());
        let allocated = (f64::from(used.0) - self.retained).max(0.0);
        self.allocated += allocated;
        self.last_holes_cost = std::mem::take(&mut self.holes_cost);
        self.young_demanded = self.young_allowed && demand == Demand::Young;
        if let Some(wasted) = wasted {
            self.usable = allocated / (allocated + f64::from(wasted.0)).max(1.0);
        }
        // After young collections much of the fragmentation may be old garbage.
        let fragmented = wasted.is_some() && self.usable < COMPACT_BELOW && !self.last_was_young;
        match demand {
            Demand::Young if can_be_young => Choice::Young,
            Demand::Any if young_pays => Choice::Young,
            Demand::LastResort => Choice::Compact,
            _ if fragmented => Choice::Compact,
            _ => Choice::Full,
        }
    }

    pub(crate) fn count_holes(&mut self, holes: usize) {
        self.holes_cost += holes as f64 * COST_OF_A_HOLE;
    }

    /// Notes the root slots of the collection that is about to run.
    pub(crate) fn count_roots(&mut self, young: usize, all: usize) {
        let all_roots_cost = all as f64 * COST_OF_A_ROOT;
        // The next full collection has these roots to scan, whatever the last had.
        self.cost = (self.cost + all_roots_cost - self.all_roots_cost).max(0.0);
        (self.young_roots_cost, self.all_roots_cost) =
            (young as f64 * COST_OF_A_ROOT, all_roots_cost);
    }

    /// Whether the next collection may be young, so that the barrier must be on.
    pub(crate) fn remembers_stores(&self) -> bool {
        self.young_pays() || (self.watched && self.young_demanded)
    }

    pub(crate) fn watches_survivors(&self) -> bool {
        self.young_may_pay || self.young_demanded
    }

    pub(crate) fn wants_to_defragment(&self) -> bool {
        self.usable < DEFRAGMENT_BELOW
    }

    fn young_pays(&self) -> bool {
        self.young_allowed && self.watched && self.young_would_pay()
    }

    fn young_would_pay(&self) -> bool {
        let free = (self.capacity - self.retained) * self.usable;
        let average = (self.cost + self.last_holes_cost) / (self.allocated + free).max(1.0);
        self.cost_of_young() < MARGIN * average * (free - self.young_words)
    }

    fn cost_of_young(&self) -> f64 {
        let scanning = self.remembering_cost + self.young_roots_cost;
        COST_OF_A_PAUSE + self.young_cost + scanning + self.last_holes_cost
    }

    pub(crate) fn after_young(&mut self, survivors: Tally, entries: usize, slots: Words) {
        (self.young_cost, self.young_words) = (marking_cost(survivors), survivors.words.0.into());
        self.remembering_cost =
            entries as f64 * COST_OF_A_LOG_ENTRY + f64::from(slots.0) * COST_OF_A_REMEMBERED_SLOT;
        self.cost += self.cost_of_young();
        self.retained += self.young_words;
        self.last_was_young = true;
    }

    /// `young_share` is the share of the `live` words that were allocated in the last cycle.
    pub(crate) fn after_full(&mut self, live: Tally, young_share: f64) {
        // While a program builds its data all of it is young, which says nothing of later cycles.
        let building = f64::from(live.words.0) > 2.0 * self.retained;
        self.watched = self.watches_survivors();
        self.start_afresh(live);
        self.young_cost = marking_cost(live) * young_share;
        self.young_words = self.retained * young_share;
        self.young_may_pay = self.young_allowed && (building || self.young_would_pay());
    }

    pub(crate) fn after_compaction(&mut self, live: Tally) {
        (self.watched, self.usable) = (true, 1.0);
        self.start_afresh(live);
    }

    fn start_afresh(&mut self, live: Tally) {
        self.retained = live.words.0.into();
        self.cost = COST_OF_A_PAUSE + marking_cost(live) + self.all_roots_cost;
        (self.allocated, self.last_holes_cost) = (0.0, 0.0);
        self.remembering_cost *= 0.75;
        self.last_was_young = false;
    }
}

/// Some cells of the bitmap as they were before a full collection cleared it. Comparing them with
/// the new marks tells what a young collection would have had to mark.
pub(crate) struct MarkSample {
    stride: usize,
    cells: Vec<u64>,
}

impl MarkSample {
    const CELLS: usize = 2048;

    pub(crate) fn take(marks: &MarkBitmap, used: Span) -> MarkSample {
        let cells = used.end.word_index().div_ceil(MarkBitmap::CELL.count());
        // Odd, so that it does not fall in step with objects whose size is a power of two.
        let stride = (cells / MarkSample::CELLS) | 1;
        MarkSample {
            stride,
            cells: (0..cells).step_by(stride).map(|cell| marks.cell(cell)).collect(),
        }
    }

    /// The share of the marked words that were not marked before.
    pub(crate) fn share_of_new_marks(&self, marks: &MarkBitmap) -> f64 {
        let (mut new, mut all) = (0, 0);
        for (index, before) in self.cells.iter().enumerate() {
            let now = marks.cell(index * self.stride);
            new += (now & !before).count_ones();
            all += now.count_ones();
        }
        if all == 0 { 1.0 } else { f64::from(new) / f64::from(all) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CAPACITY: Words = Words(12 << 20);
    const LIVE: Tally = Tally { objects: 1 << 20, words: Words(4 << 20) };

    /// The kinds of twenty collections of a full heap, as letters. `young` of the `live` data is new
    /// at each, and there are so many `roots` that no young collection scans.
    fn choices(live: Tally, young: f64, roots: usize) -> String {
        let mut policy = Policy::new(CAPACITY, true);
        let share = |count: u32| (f64::from(count) * young) as u32;
        let survivors = Tally { objects: share(live.objects), words: Words(share(live.words.0)) };
        let collect = |_| {
            let choice = policy.choose(Demand::Any, CAPACITY, Some(Words::ZERO));
            policy.count_roots(0, roots);
            match choice {
                Choice::Young => policy.after_young(survivors, 0, Words::ZERO),
                _ => policy.after_full(live, young),
            }
            if choice == Choice::Young { 'y' } else { 'F' }
        };
        (0..20).map(collect).collect()
    }

    fn fulls(choices: &str) -> usize {
        choices.matches('F').count()
    }

    #[test]
    fn collections_are_young_while_little_survives_and_full_while_much_does() {
        let [few, many] = [0.01, 1.0].map(|young| choices(LIVE, young, 0));
        assert!((1..=3).contains(&fulls(&few)) && fulls(&many) >= 19, "{few} {many}");
    }

    #[test]
    fn many_roots_make_young_collections_pay_though_nothing_is_alive() {
        let [shallow, deep] = [0, 10_000_000].map(|roots| choices(Tally::default(), 1.0, roots));
        assert!(fulls(&shallow) == 20 && fulls(&deep) <= 2, "{shallow} {deep}");
    }

    #[test]
    fn a_full_collection_comes_sooner_when_old_garbage_makes_many_holes() {
        let youngs_before_a_full = |new_holes: usize| {
            let (mut policy, live) =
                (Policy::new(CAPACITY, true), Tally { objects: 20_000, ..LIVE });
            policy.after_full(live, 0.0);
            (0..50).position(|cycle| {
                policy.count_holes(cycle * new_holes);
                let choice = policy.choose(Demand::Any, CAPACITY, Some(Words::ZERO));
                policy.after_young(Tally::default(), 0, Words::ZERO);
                choice == Choice::Full
            })
        };
        assert_eq!(
            [0, 2000].map(youngs_before_a_full).map(|it| it < Some(6) && it.is_some()),
            [false, true]
        );
    }

    #[test]
    fn waste_brings_defragmentation_and_more_waste_a_compaction() {
        let verdicts = [10, 30, 70].map(|percent| {
            let (mut policy, wasted) = (Policy::new(CAPACITY, false), CAPACITY / 100 * percent);
            let choice = policy.choose(Demand::Any, CAPACITY - wasted, Some(wasted));
            (choice == Choice::Compact, policy.wants_to_defragment())
        });
        assert_eq!(verdicts, [(false, false), (false, true), (true, true)]);
    }
}
