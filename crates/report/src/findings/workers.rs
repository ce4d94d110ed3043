//! Which worker the others waited for.

use std::num::NonZero;
use std::time::Duration;

use gclab::timing::Slice;
use gclab::timing::human::{millis, time};

use super::{Finding, Topic, percent};
use crate::history::{Run, fraction};
use crate::sample::{Sample, WAITING, inside};

/// The work was shared evenly if the others did at least this much of what the busiest did.
const EVEN: f64 = 0.8;
/// If one worker did this much of a run's work, the others are no help.
const ALONE: f64 = 0.9;

/// One worker's part in a section.
struct Part {
    worker: usize,
    work: Duration,
    /// How long the section had run when it came.
    late: Duration,
}

/// About the longest parallel section of `sample`, if it has one and the heap has several workers.
pub(super) fn finding(run: &Run, sample: &Sample) -> Option<Finding> {
    let workers = run.heap.workers();
    let slices = &sample.slices;
    let is_section = |&at: &usize| {
        slices[at].worker.is_none() && slices.get(at + 1).is_some_and(|next| next.is_visit)
    };
    let sections = (0..slices.len()).filter(is_section).filter(|_| workers > 1);
    let at = sections.max_by_key(|&at| slices[at].length)?;
    let (section, parts) = (&slices[at], parts(inside(slices, at), &slices[at]));
    let (busiest, others) = parts.split_last()?;
    let mean =
        |of: fn(&Part) -> Duration| others.iter().map(of).sum::<Duration>() / others.len() as u32;

    let (name, worker) = (section.name, busiest.worker);
    let mut evidence = format!(
        "In GC({})'s {name}, which took {}, worker {worker} worked for {}",
        sample.id,
        time(section.length),
        time(busiest.work)
    );
    let headline = if others.is_empty() {
        evidence += ". No other joined in before it was done.";
        format!("Worker {worker} did {name} alone")
    } else {
        let work = mean(|part| part.work);
        evidence += &match others {
            [other] => format!(" and worker {} for {}", other.worker, time(work)),
            _ => format!(" and {} others for {} on average", others.len(), time(work)),
        };
        if fraction(millis(work), millis(busiest.work)) >= EVEN {
            evidence += ".";
            format!("The workers shared {name} evenly in the longest pause")
        } else {
            let late = mean(|part| part.late);
            let idle = section.length.saturating_sub(work + late);
            evidence += &format!(", coming {} late and idling for {}.", time(late), time(idle));
            if idle >= late {
                format!("In the longest pause, the others waited for worker {worker}")
            } else {
                format!("Help came late, so worker {worker} carried the longest pause")
            }
        }
    };

    let all = &run.history.work;
    let (leader, &most) = all.iter().enumerate().max_by_key(|&(_, work)| work)?;
    let share = fraction(millis(most), millis(all.iter().sum()));
    evidence += &format!(
        " Over the whole run, worker {leader} of {workers} did {} of the parallel work.",
        percent(share)
    );
    Some(Finding { topic: Topic::Workers, headline, evidence, advice: advice(workers, share) })
}

/// The parts of the workers that entered `section`, the busiest last.
fn parts(inside: &[Slice], section: &Slice) -> Vec<Part> {
    let visits = inside.iter().filter(|slice| slice.phase == section.phase);
    let part = |visit: &Slice| {
        let waits = inside.iter().filter(|it| it.name == WAITING && it.worker == visit.worker);
        let work = visit.length.saturating_sub(waits.map(|wait| wait.length).sum());
        Some(Part { worker: visit.worker?, work, late: visit.start.saturating_sub(section.start) })
    };
    let mut parts: Vec<_> = visits.filter_map(part).collect();
    parts.sort_by_key(|part| part.work);
    parts
}

fn advice(workers: usize, leader_share: f64) -> Option<String> {
    let cores = std::thread::available_parallelism().map_or(workers, NonZero::get);
    if workers > cores {
        Some(format!(
            "There are more workers than cores, so they take turns. Try `--workers {cores}`."
        ))
    } else if leader_share >= ALONE {
        let causes = "Short pauses, long chains of objects and busy cores all leave helpers idle.";
        Some(format!("{causes} `--workers 1` should be about as fast."))
    } else {
        None
    }
}
