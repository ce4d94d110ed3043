//! Whether promotion or the heap's size is what makes collection cost.

use gclab::timing::human::{counted, grouped, time};
use gclab::{ByteSize, HeapBuilder, Shortage, StallCause};

use super::{Finding, Topic, has_option, percent};
use crate::Census;
use crate::history::{Needed, Run, STRESS, size_fraction};

/// Pauses that take less of the run than this are no problem.
const CHEAP: f64 = 0.05;
/// A nursery pays off if less than this survives it.
const HIGH_SURVIVAL: f64 = 0.1;
/// A heap is tight if full collections must keep more than this of what they find.
const TIGHT: f64 = 0.4;

/// A headline, its evidence and any advice.
type Verdict = (&'static str, String, Option<String>);

pub(super) fn finding(run: &Run) -> Finding {
    let (headline, evidence, advice) = verdict(run);
    Finding { topic: Topic::Heap, headline: headline.to_owned(), evidence, advice }
}

fn verdict(run: &Run) -> Verdict {
    let (totals, young, full) = (&run.totals, &run.history.young, &run.history.full);
    if let Some((capture, shortage)) = run.capture.and_then(|it| Some((it, it.shortage?))) {
        return out_of_memory(run, shortage, &capture.census);
    }
    if totals.collections == 0 {
        let evidence =
            format!("The run allocated {} in a heap of {}.", totals.allocated, totals.committed);
        let advice = "To see the collector work, try a smaller `--heap` or `--stress 10000`.";
        return ("The heap never filled, so nothing was collected", evidence, Some(advice.into()));
    }
    let stressed = totals.causes.iter().find(|cause| cause.0 == STRESS).map_or(0, |cause| cause.1);
    if stressed > young.count + full.count {
        let evidence = format!(
            "It forced {} of {}, so they say nothing of promotion or of the heap's size.",
            grouped(stressed),
            counted(totals.collections, "collection")
        );
        let advice = "To tune the heap, leave out `--stress`.";
        return ("Stress testing set the pace", evidence, Some(advice.into()));
    }

    let (stops, paced) = (young.pause + full.pause, run.history.lanes.most_paced());
    let share = run.share(stops + paced);
    if share >= CHEAP && paced > stops {
        let stalls = totals.stall_causes.iter().find(|stalls| stalls.cause == StallCause::Pacer);
        let evidence = format!(
            "Threads had to help the collector, or wait for it, in {}. Those took up to {} of one \
             thread, and the pauses took {}.",
            counted(stalls.map_or(0, |stalls| stalls.count), "stall"),
            time(paced),
            time(stops)
        );
        let advice = larger_heap(run, "to give each cycle longer to finish");
        return ("The program allocates faster than the collector marks", evidence, advice);
    }
    if share < CHEAP {
        let evidence = format!(
            "The {} that the heap needed took {} of the run.",
            counted(young.count + full.count, "collection"),
            percent(share)
        );
        return ("Neither promotion nor the heap limit is a problem", evidence, None);
    }
    let is_at_limit = run.peak_capacity() >= run.heap.limit();
    let is_tight = is_at_limit && size_fraction(full.survived, full.before) >= TIGHT;
    let survival = size_fraction(young.survived, young.allocated);
    let dies_old = size_fraction(full.freed_old, young.promoted) >= 0.5;
    if full.pause > young.pause && is_tight {
        ("The heap limit is the problem", full_cost(run), larger_heap(run, "to collect less often"))
    } else if dies_old && (survival >= HIGH_SURVIVAL || full.pause > young.pause) {
        let evidence = format!(
            "{} They promoted {}, of which at least {} died old. Freeing that took {} and {} more \
             of the run.",
            young_cost(run),
            young.promoted,
            full.freed_old.min(young.promoted),
            counted(full.count, "full collection"),
            percent(run.share(full.pause))
        );
        ("Promotion is the problem", evidence, larger_nursery(run, "to give objects longer to die"))
    } else if full.pause > young.pause {
        let advice = larger_heap(run, "to collect less often");
        ("Tracing the live data again and again is the main cost", full_cost(run), advice)
    } else if survival >= HIGH_SURVIVAL {
        let evidence = format!("{} They promoted {}.", young_cost(run), young.promoted);
        let advice = larger_nursery(run, "to give objects longer to die");
        ("Much of what is allocated outlives the nursery", evidence, advice)
    } else {
        let evidence =
            format!("{} One came every {}.", young_cost(run), mean(young.allocated, young));
        let advice = larger_nursery(run, "to collect less often");
        ("Little survives, but young collections are frequent", evidence, advice)
    }
}

fn out_of_memory(run: &Run, shortage: Shortage, census: &Census) -> Verdict {
    let mut evidence = format!("In a heap of {} there was {shortage}.", run.heap.limit());
    if let Some(top) = census.types.first() {
        let share = percent(size_fraction(top.size, census.size()));
        evidence += &format!(" {} makes up {share} of that.", top.name);
    }
    let advice = "Look at what keeps it all alive with `--heap-snapshot`.";
    let advice = match larger_heap(run, "or more") {
        Some(larger) => format!("{larger} {advice}"),
        None => advice.to_owned(),
    };
    ("The heap limit is the problem: memory ran out", evidence, Some(advice))
}

fn full_cost(run: &Run) -> String {
    let full = &run.history.full;
    format!(
        "{} took {}, or {} of the run. On average each kept {} to free {}, in a heap of up to {}.",
        counted(full.count, "full collection"),
        time(full.pause),
        percent(run.share(full.pause)),
        mean(full.survived, full),
        mean(full.before.saturating_sub(full.survived), full),
        run.peak_capacity()
    )
}

fn young_cost(run: &Run) -> String {
    let young = &run.history.young;
    format!(
        "{} took {} of the run, tracing {} of survivors while {} was allocated.",
        counted(young.count, "young collection"),
        percent(run.share(young.pause)),
        young.survived,
        young.allocated
    )
}

fn mean(sum: ByteSize, over: &Needed) -> ByteSize {
    ByteSize(sum.bytes() / over.count.max(1))
}

/// Advises a larger nursery if the heap has room for one, and else a larger heap.
fn larger_nursery(run: &Run, purpose: &str) -> Option<String> {
    let young = &run.history.young;
    let free = run.peak_capacity().saturating_sub(mean(young.before, young));
    // A copying collector needs as much again in reserve.
    let room = ByteSize(free.bytes() / 2);
    if has_option(run, "nursery") && room.bytes() >= 4 * mean(young.allocated, young).bytes() {
        return Some(format!("Try `--set nursery={}` {purpose}.", room.compact()));
    }
    larger_heap(run, purpose)
}

/// Advises a heap of twice the size, unless there can be no larger.
fn larger_heap(run: &Run, purpose: &str) -> Option<String> {
    let (now, largest) = (run.peak_capacity(), *HeapBuilder::SIZES.end());
    let doubled = ByteSize::mib((now + now).bytes().div_ceil(ByteSize::mib(1).bytes()));
    (now < largest).then(|| format!("Try `--heap {}` {purpose}.", doubled.min(largest).compact()))
}
