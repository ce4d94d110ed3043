//! The dump: a snapshot laid out for a person, in at most 100 columns.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use crate::human::{figure, grouped, percent};
use crate::units::{millis, per_second, ratio};
use crate::{
    ByteSize, ConcurrentSummary, CounterSummary, Distribution, KindSummary, PhaseRole,
    PhaseSummary, Snapshot, StallSummary, Throughput, Window,
};

const PAGE_WIDTH: usize = 100;
const LABEL_WIDTH: usize = 30;
const HEADINGS: [&str; 7] = ["Count", "Sum ms", "Share", "Mean ms", "p99 ms", "Max ms", "Imbal."];

impl Display for Snapshot {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Window { index, start, length } = self.window;
        writeln!(f, "GC statistics, window {index}: {} from {}", ms(length), ms(start))?;
        writeln!(f, "Total GC count: {}", self.collections)?;
        for (cause, count) in &self.causes {
            writeln!(f, "  {cause}: {count}")?;
        }
        writeln!(f)?;
        write_times(f, self)?;
        writeln!(f)?;
        write_delays(f, self)?;
        writeln!(f)?;
        write_memory(f, self)?;
        for kind in &self.kinds {
            writeln!(f)?;
            write_kind(f, kind)?;
            writeln!(f)?;
            write_phase_table(f, &kind.phases)?;
        }
        for ConcurrentSummary { name, lengths, phases } in &self.concurrent {
            writeln!(f, "\n{name}s, beside the mutators: {}", lengths.count)?;
            field(f, "  Total length", ms(lengths.total))?;
            field(f, "  Percentiles (ms)", percentiles(lengths))?;
            writeln!(f)?;
            write_phase_table(f, phases)?;
        }
        let paused = self.kinds.iter().flat_map(|kind| &kind.phases);
        if paused.chain(self.concurrent.iter().flat_map(|work| &work.phases)).any(is_per_worker) {
            writeln!(f, "\n* The mean over the section's workers. Imbal. is slowest / mean.")?;
        }
        Ok(())
    }
}

fn write_times(f: &mut Formatter, snapshot: &Snapshot) -> fmt::Result {
    field(f, "Total GC time", ms(snapshot.gc_time))?;
    for &(name, time) in &snapshot.outside_pauses {
        field(f, &format!("  {name}"), format!("{} of CPU outside pauses", ms(time)))?;
    }
    field(f, "Total GC CPU time", ms(snapshot.gc_cpu_time))?;
    field(f, "Allocation slow paths", ms(snapshot.slow_path_time))?;
    if !snapshot.verification.is_zero() {
        field(f, "Verification", format!("{} (in no pause)", ms(snapshot.verification)))?;
    }
    Ok(())
}

fn write_delays(f: &mut Formatter, snapshot: &Snapshot) -> fmt::Result {
    let Snapshot { window, pauses, stalls, .. } = snapshot;
    let share = ratio(pauses.total, window.length);
    let share = share.map_or_default(|it| format!(" ({} of the window)", percent(it)));
    field(f, "Total mutator paused time", ms(pauses.total) + &share)?;
    field(f, "  Pauses", pauses.count)?;
    if let Some(thread) = &snapshot.slowest_thread {
        let (time, name) = (ms(thread.time_to_safepoint), thread.name.escape_debug());
        field(f, "  Longest time to safepoint", format!("{time}, waiting for {name}"))?;
    }
    if stalls.count > 0 {
        field(f, "Total mutator stalled time", ms(stalls.total) + " (summed over threads)")?;
    }
    for &StallSummary { cause, count, total, max } in &snapshot.stall_causes {
        let summary = format!("{count}, for {} in all and {} at most", ms(total), ms(max));
        field(f, &format!("  {} stalls", cause.name()), summary)?;
    }
    field(f, "Longest delay", ms(snapshot.longest_delay))?;
    for (label, delays) in
        [("  Pause percentiles (ms)", pauses), ("  Stall percentiles (ms)", stalls)]
    {
        if delays.count > 0 {
            field(f, label, percentiles(delays))?;
        }
    }
    Ok(())
}

fn write_memory(f: &mut Formatter, snapshot: &Snapshot) -> fmt::Result {
    let Snapshot { window, allocated, committed, side_tables, .. } = *snapshot;
    let rate = per_second(allocated.bytes(), window.length);
    let rate = rate.map_or_default(|rate| format!(" ({}/s)", ByteSize(rate as u64)));
    field(f, "Allocated", amount(snapshot.allocated_objects, allocated) + &rate)?;
    field(f, "Freed", amount(snapshot.freed_objects, snapshot.freed))?;
    field(f, "Throughput of all kinds", throughput(snapshot.throughput))?;
    field(f, "Used", snapshot.used)?;
    field(f, "Committed", committed)?;
    field(f, "Limit", snapshot.limit)?;
    if committed == ByteSize::ZERO {
        return field(f, "Side tables", side_tables);
    }
    let overhead = percent(side_tables.bytes() as f64 / committed.bytes() as f64);
    field(f, "Side tables", format!("{side_tables} ({overhead} of committed)"))
}

fn write_kind(f: &mut Formatter, kind: &KindSummary) -> fmt::Result {
    writeln!(f, "{} collections: {}", kind.name, kind.collections)?;
    field(f, "  Total pause", format!("{} (CPU {})", ms(kind.pauses.total), ms(kind.cpu_time)))?;
    field(f, "  Pause percentiles (ms)", percentiles(&kind.pauses))?;
    if !kind.reclaiming_time.is_zero() {
        write_results(f, kind)?;
    }
    for counter in &kind.counters {
        field(f, &format!("  {}", counter.name), grouped(counter.sum))?;
    }
    Ok(())
}

fn write_results(f: &mut Formatter, kind: &KindSummary) -> fmt::Result {
    field(f, "  Freed", amount(kind.freed_objects, kind.freed))?;
    field(f, "  Survived", kind.survived)?;
    if kind.promoted_is_estimate {
        field(f, "  Promoted", format!("about {} (estimated from a sample)", kind.promoted))?;
    } else if kind.promoted > ByteSize::ZERO {
        field(f, "  Promoted", kind.promoted)?;
    }
    field(f, "  Reclaiming time", ms(kind.reclaiming_time) + " (in and outside pauses)")?;
    field(f, "  Mean throughput", throughput(kind.mean_throughput))?;
    field(f, "  Last throughput", throughput(kind.last_throughput))
}

/// The columns are as wide as their figures need. A name that does not fit beside them gets a line
/// to itself.
fn write_phase_table(f: &mut Formatter, phases: &[PhaseSummary]) -> fmt::Result {
    let rows: Vec<_> = phases.iter().map(|phase| (label(phase), cells(phase))).collect();
    let mut widths = HEADINGS.map(str::len);
    for (_, cells) in &rows {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.len().max(*width);
        }
    }
    let room = PAGE_WIDTH.saturating_sub(widths.iter().map(|width| width + 2).sum());
    let longest = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let name_width = longest.max(LABEL_WIDTH).min(room);

    let write_row = |f: &mut Formatter, mut label: &str, cells: &[String]| {
        if label.chars().count() > name_width {
            writeln!(f, "{}", std::mem::take(&mut label))?;
        }
        let cells = cells.iter().zip(widths).map(|(cell, width)| format!("  {cell:>width$}"));
        writeln!(f, "{label:name_width$}{}", cells.collect::<String>().trim_end())
    };
    write_row(f, "  Phase", &HEADINGS.map(String::from))?;
    for (phase, (label, cells)) in phases.iter().zip(&rows) {
        write_row(f, label, cells)?;
        for CounterSummary { name, sum } in &phase.counters {
            writeln!(f, "{}{name}: {}", indent(phase.depth + 1), grouped(*sum))?;
        }
    }
    Ok(())
}

fn is_per_worker(phase: &PhaseSummary) -> bool {
    !matches!(phase.role, PhaseRole::Serial | PhaseRole::Other)
}

fn indent(depth: usize) -> String {
    "  ".repeat(depth + 1)
}

fn label(phase: &PhaseSummary) -> String {
    format!("{}{}{}", indent(phase.depth), phase.name, if is_per_worker(phase) { " *" } else { "" })
}

fn cells(phase: &PhaseSummary) -> Vec<String> {
    if phase.count == 0 {
        return vec!["0".into(), "skipped".into()];
    }
    let [total, mean, p99, max] = [phase.total, phase.mean, phase.p99, phase.max].map(figure);
    let share = phase.share.map_or("-".into(), percent);
    let imbalance = phase.imbalance.map_or_default(|ratio| format!("{ratio:.2}"));
    vec![phase.count.to_string(), total, share, mean, p99, max, imbalance]
}

fn field(f: &mut Formatter, label: &str, value: impl Display) -> fmt::Result {
    let (label, width) = (format!("{label}:"), LABEL_WIDTH - 1);
    writeln!(f, "{label:width$} {value}")
}

fn ms(time: Duration) -> String {
    figure(time) + " ms"
}

fn percentiles(times: &Distribution) -> String {
    let Distribution { p50, p90, p99, p999, max, .. } = *times;
    // Past a second, decimals would only push the line off the page.
    let decimals = |time| if time < Duration::from_secs(1) { 3 } else { 0 };
    let [p50, p90, p99, p999, max] =
        [p50, p90, p99, p999, max].map(|time| format!("{:.*}", decimals(time), millis(time)));
    format!("p50 {p50}, p90 {p90}, p99 {p99}, p99.9 {p999}, max {max}")
}

fn amount(objects: u64, size: ByteSize) -> String {
    format!("{} objects, {size}", grouped(objects))
}

fn throughput(rates: Option<Throughput>) -> String {
    let Some(Throughput { objects_per_second, bytes_per_second }) = rates else {
        return "-".into();
    };
    let (objects, bytes) = (objects_per_second.round() as u64, bytes_per_second.round() as u64);
    format!("{} objects/s, {}/s", grouped(objects), ByteSize(bytes))
}
