//! How one run went, and the summary of that for people.

use std::fmt;

use gclab::timing::Distribution;
use gclab::{ByteSize, Heap, Snapshot};

use super::plan::Plan;
use super::window::Measured;
use crate::failure::Failure;
use crate::units::{counted, time};

/// One run, complete or not. It displays as the closing summary.
pub(super) struct RunReport<'a> {
    pub(super) plan: &'a Plan,
    pub(super) heap: &'a Heap,
    /// Which run it is, from 1.
    pub(super) repeat: u32,
    /// The checksum, or why there is none.
    pub(super) result: Result<u64, &'a Failure>,
    pub(super) measured: &'a Measured,
}

impl RunReport<'_> {
    pub(super) fn checksum(&self) -> Option<String> {
        self.result.ok().map(|checksum| format!("{checksum:016x}"))
    }

    fn title(&self) -> String {
        let (mut title, repeats) = (self.plan.title(self.heap), &self.plan.repeats);
        if *repeats > 1 {
            title += &format!(", run {} of {repeats}", self.repeat);
        }
        title
    }

    fn outcome(&self) -> String {
        match self.result {
            Ok(checksum) if self.plan.verify && self.measured.collections_so_far > 0 => {
                format!("checksum {checksum:016x}; every collection passed verification")
            }
            Ok(checksum) => format!("checksum {checksum:016x}"),
            Err(Failure::OutOfMemory { .. }) => "out of memory".to_owned(),
            Err(failure) if failure.is_interruption() => failure.to_string(),
            Err(_) => "failed".to_owned(),
        }
    }

    fn coverage(&self) -> String {
        let window = self.measured.snapshot.window;
        let mut text = format!("{}: ", window.index);
        text += &match (self.measured.cut_by, self.result) {
            (Some(why), _) => {
                format!("only since the reset at {} ({})", time(window.start), why.name())
            }
            (None, Ok(_)) => "the whole run".to_owned(),
            (None, Err(_)) => "the run so far".to_owned(),
        };
        if self.plan.reset_after.is_some_and(|due| self.measured.collections_so_far < due) {
            text += " (too few collections for --reset-after)";
        }
        text
    }

    fn times(&self) -> String {
        let Measured { snapshot, cpu, .. } = self.measured;
        let mut text = format!("{} wall", time(snapshot.window.length));
        if !snapshot.verification.is_zero() {
            text += &format!(" ({} of it verifying)", time(snapshot.verification));
        }
        format!("{text}, {} CPU", time(*cpu))
    }

    fn heap_size(&self) -> String {
        let Snapshot { used, committed, limit, .. } = self.measured.snapshot;
        match self.plan.fixed_heap {
            Some(size) => format!("{used} in use of a fixed {size}"),
            None => format!("{used} in use of {committed}, which can grow to {limit}"),
        }
    }
}

impl fmt::Display for RunReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let snapshot = &self.measured.snapshot;
        writeln!(f, "{}", self.title())?;
        let rows = [
            ("Result", self.outcome()),
            ("Window", self.coverage()),
            ("Time", self.times()),
            ("Allocated", allocation(snapshot)),
            ("Collections", collections(snapshot)),
            ("Paused", pauses(snapshot)),
            ("Stalled", stalls(snapshot, self.plan.threads)),
            ("Heap", self.heap_size()),
        ];
        rows.iter().try_for_each(|(label, text)| writeln!(f, "  {label:13}{text}"))
    }
}

fn allocation(snapshot: &Snapshot) -> String {
    let Snapshot { allocated, allocated_objects, window, .. } = *snapshot;
    let mut text = format!("{allocated} in {}", counted(allocated_objects, "object"));
    if !window.length.is_zero() {
        let rate = ByteSize((allocated.bytes() as f64 / window.length.as_secs_f64()) as u64);
        text += &format!(" ({rate}/s)");
    }
    text
}

fn collections(snapshot: &Snapshot) -> String {
    let kinds = snapshot.kinds.iter();
    let counts: Vec<_> =
        kinds.map(|kind| format!("{} {}", kind.collections, kind.name.to_lowercase())).collect();
    if counts.is_empty() { "none".to_owned() } else { counts.join(", ") }
}

fn pauses(Snapshot { pauses, window, .. }: &Snapshot) -> String {
    if pauses.count == 0 || window.length.is_zero() {
        return "never".to_owned();
    }
    let share = 100.0 * pauses.total.div_duration_f64(window.length);
    format!("{} ({share:.1}% of the time): {}", time(pauses.total), percentiles(pauses))
}

fn stalls(Snapshot { stalls, .. }: &Snapshot, threads: usize) -> String {
    if stalls.count == 0 {
        return "never".to_owned();
    }
    let summed = if threads > 1 { format!(" over {threads} threads") } else { String::new() };
    format!("{}{summed}: {}", time(stalls.total), percentiles(stalls))
}

fn percentiles(&Distribution { p50, p99, max, .. }: &Distribution) -> String {
    format!("median {}, p99 {}, longest {}", time(p50), time(p99), time(max))
}
