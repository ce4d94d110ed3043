//! What dominated the longest pause.

use std::time::Duration;

use gclab::timing::human::{grouped, millis, time};

use super::{Finding, Topic, has_option, percent};
use crate::history::{LongestStop, Run, fraction};
use crate::sample::{Leaf, Sample};

/// A pause shorter than this is not worth advice.
pub(super) const NOTICEABLE: Duration = Duration::from_millis(1);

pub(super) fn finding(run: &Run, stop: &LongestStop) -> Finding {
    let Sample { id, kind, cause, pause, survived, .. } = stop.sample;
    let (length, median) = (time(stop.length), time(run.totals.pauses.p50));
    let mut evidence = match stop.collections {
        1 => format!("GC({id}), {kind} ({cause}), took {length}; the median pause is {median}."),
        count => format!(
            "It took {length}, and held {count} collections. The largest part was in GC({id}), {kind} \
             ({cause}), which took {}.",
            time(pause)
        ),
    };
    let leaf = stop.sample.largest_leaf();
    let other = stop.sample.unaccounted();
    let Some(leaf) = leaf.filter(|leaf| leaf.time >= other) else {
        let headline = "The longest pause was mostly outside any timed phase".to_owned();
        evidence += &format!(" {} of it is Other.", time(other));
        return Finding {
            topic: Topic::LongestPause,
            headline,
            evidence,
            advice: starved(&stop.sample),
        };
    };

    let (name, share) = (leaf.slices[0].name, fraction(millis(leaf.time), millis(stop.length)));
    let headline = match share {
        0.5.. => format!("{name} took {} of the longest pause", percent(share)),
        _ => format!("{name} was the largest part of the longest pause, at {}", percent(share)),
    };
    let advice = if name == "Time To Safepoint" {
        let thread = stop.sample.slowest_thread.as_deref().unwrap_or("another thread");
        evidence += &format!(" The collector waited for {thread} to stop.");
        Some(
            "A thread stops only when it allocates or polls, and only while it has a core. Use \
             fewer `--threads`, or poll in long loops."
                .to_owned(),
        )
    } else {
        if survived.bytes() > 0 {
            evidence += &format!(" {survived} survived it{}.", first_counter(&leaf));
        }
        starved(&stop.sample).or_else(|| advice(run, &stop.sample))
    };
    let advice = advice.filter(|_| stop.length >= NOTICEABLE);
    Finding { topic: Topic::LongestPause, headline, evidence, advice }
}

/// The phase's main count of work, in brackets, if it has one.
fn first_counter(leaf: &Leaf) -> String {
    let counters = || leaf.slices.iter().flat_map(|slice| &slice.counters);
    counters().next().map_or_default(|&(name, _)| {
        let sum = counters().filter(|counter| counter.0 == name).map(|counter| counter.1).sum();
        format!(" ({name}: {})", grouped(sum))
    })
}

/// Blames the machine if the workers together had a core for less than half of the pause.
fn starved(sample: &Sample) -> Option<String> {
    (sample.pause >= NOTICEABLE && sample.cpu < sample.pause / 2).then(|| {
        let cpu = time(sample.cpu);
        format!("It had only {cpu} of processor time. Try again with the machine idle.")
    })
}

fn advice(run: &Run, sample: &Sample) -> Option<String> {
    if sample.is_full {
        let fact = "A full collection takes time in proportion to the live data, so a larger heap \
                    makes such pauses rarer, but no shorter.";
        return Some(fact.to_owned());
    }
    let goal = (millis(sample.pause) / 4.0).ceil();
    has_option(run, "nursery").then(|| {
        format!(
            "Less survives a smaller nursery. For shorter young pauses, though more of them, try \
             a pause goal: `--set nursery={goal}ms`."
        )
    })
}
