//! The log of one collection, in the form of G1's.

use std::fmt::{Arguments, Write};
use std::iter::successors;
use std::time::Duration;

use log::Level;

use crate::human::figure;
use crate::rows::{Content, Reading, Row, Spread};
use crate::units::millis;
use crate::{Collection, ConcurrentWork, Phase, PhaseTimes, Stall, Target};

const SUMMARY_TARGET: &str = "gc";
const WORKER_TARGET: &str = "gc::phases::task";
/// Few lines are longer, so few have to grow as they are written.
const USUAL_LINE: usize = 128;

struct LogLine {
    /// The least detailed level at which it prints.
    level: Level,
    target: &'static str,
    text: String,
}

impl Collection {
    /// Writes the collection to the `log` crate: one line at `Info`, the phases and their counters
    /// at `Debug`, and each worker's values at `Trace`. With logging off it does nothing.
    pub fn log(&self) {
        if !Collection::is_logged() {
            return;
        }
        for line in self.lines(|target, level| log::log_enabled!(target: target, level)) {
            log::log!(target: line.target, line.level, "{}", line.text);
        }
    }

    /// Whether [`log`](Self::log) may write anything.
    pub fn is_logged() -> bool {
        log::max_level() >= Level::Info
    }

    /// What [`log`](Self::log) writes when every target is at `level`, with a newline after each
    /// line.
    pub fn log_text(&self, level: Level) -> String {
        let lines = self.lines(|_, line_level| line_level <= level);
        lines.into_iter().map(|line| line.text + "\n").collect()
    }

    fn lines(&self, enabled: impl Fn(&str, Level) -> bool) -> Vec<LogLine> {
        let printer = |times, length, lines| Printer {
            collection: self,
            times,
            reading: Reading::new(times, length),
            enabled: &enabled,
            lines,
        };
        let mut lines = Vec::new();
        if let Some(ConcurrentWork { phases, length, .. }) = &self.concurrent {
            let mut printer = printer(phases, *length, lines);
            let summary = format!("{} {:.3}ms", phases.tree().kind(), millis(*length));
            printer.push(SUMMARY_TARGET, Level::Info, 0, format_args!("{summary}"));
            phases.tree().rows().iter().for_each(|row| printer.print_row(row));
            lines = printer.lines;
        }
        let mut printer = printer(&self.phases, self.pause, lines);
        printer.print_summary();
        for row in self.phases.tree().rows() {
            printer.print_row(&row);
            printer.print_slowest_thread(&row);
        }
        printer.print_verification();
        printer.lines
    }
}

impl Stall {
    /// Writes the stall to the `log` crate, at `Debug`, if it is [noticeable](Stall::NOTICEABLE). A
    /// run can have many thousands of shorter ones.
    pub fn log(&self) {
        if self.length < Stall::NOTICEABLE {
            return;
        }
        let (cause, length) = (self.cause.name(), millis(self.length));
        let thread = self.thread.name().unwrap_or("unnamed").escape_debug();
        log::debug!(target: SUMMARY_TARGET, "Stall ({cause}) on {thread} {length:.3}ms");
    }
}

struct Printer<'a, F> {
    collection: &'a Collection,
    /// The collection's own table, or that of the concurrent work that it ended.
    times: &'a PhaseTimes,
    reading: Reading<'a>,
    enabled: F,
    lines: Vec<LogLine>,
}

impl<F: Fn(&str, Level) -> bool> Printer<'_, F> {
    fn print_summary(&mut self) {
        let Collection { cause, before, after, capacity, pause, .. } = *self.collection;
        let [before, after, capacity] = [before, after, capacity].map(|size| size.compact());
        let (kind, pause) = (self.collection.kind(), millis(pause));
        let text =
            format_args!("Pause {kind} ({cause}) {before}->{after}({capacity}) {pause:.3}ms");
        self.push(SUMMARY_TARGET, Level::Info, 0, text);
    }

    fn print_row(&mut self, row: &Row) {
        let (target, level) = self.destination(row);
        let (row_enabled, workers_enabled) =
            ((self.enabled)(target, level), (self.enabled)(WORKER_TARGET, Level::Trace));
        // As in G1, only the pause and the workers have an Other. The dump shows the rest.
        let is_inner_other = row.content == Content::Other && row.phase != Phase::PAUSE;
        if is_inner_other || !(row_enabled || workers_enabled) {
            return;
        }
        let indent = 2 * (row.depth + 1);
        let Some(spread) = self.reading.spread(row) else {
            if self.is_skipped(row) {
                self.push(target, level, indent, format_args!("{}: skipped", row.name));
            }
            return;
        };

        let workers = self.times.workers();
        if row.section.is_none() || workers == 1 {
            let (value, unit) = (number(row, spread.sum), if is_count(row) { "" } else { "ms" });
            return self.push(target, level, indent, format_args!("{}: {value}{unit}", row.name));
        }
        let label = format!("{}{}: ", row.name, if is_count(row) { "" } else { " (ms)" });
        self.push(target, level, indent, format_args!("{label}{}", statistics(row, spread)));
        if workers_enabled {
            let values = (0..workers).map(|worker| self.reading.value(row, worker));
            let values: Vec<_> = values.map(|v| v.map_or("-".into(), |v| number(row, v))).collect();
            let indent = indent + label.chars().count();
            self.push(WORKER_TARGET, Level::Trace, indent, format_args!("{}", values.join("  ")));
        }
    }

    fn print_slowest_thread(&mut self, row: &Row) {
        if let Some(thread) = &self.collection.slowest_thread
            && (row.phase, &row.content) == (thread.phase, &Content::Time)
        {
            let (target, level) = self.destination(row);
            let name = thread.name.escape_debug();
            let text = format_args!("Slowest Thread: {name}");
            self.push(target, level, 2 * (row.depth + 2), text);
        }
    }

    fn print_verification(&mut self) {
        if let Some(time) = self.collection.verification {
            let time = millis(time);
            let text = format_args!("Verification (not in the pause): {time:.3}ms");
            self.push(Target::Phases.name(), Level::Debug, 0, text);
        }
    }

    /// Whether a row without a value says so. Under a phase that did not run, nothing more does.
    fn is_skipped(&self, row: &Row) -> bool {
        let node = self.times.tree().node(row.phase);
        let parent_ran = node.parent.is_some_and(|parent| self.reading.ran(parent));
        row.content == Content::Time && !node.optional && parent_ran
    }

    fn destination(&self, row: &Row) -> (&'static str, Level) {
        let tree = self.times.tree();
        let ancestry = || successors(Some(row.phase), |&phase| tree.parent(phase));
        let target = ancestry().find_map(|phase| tree.node(phase).target).unwrap_or(Target::Phases);
        let declared = ancestry().filter(|&phase| phase != Phase::PAUSE);
        let level = declared.map(|phase| tree.node(phase).level).max().unwrap_or(Level::Debug);
        let least = match row.content {
            Content::Time | Content::Count(_) => Level::Info,
            _ => Level::Debug,
        };
        (target.name(), level.max(least))
    }

    fn push(&mut self, target: &'static str, level: Level, indent: usize, text: Arguments) {
        if !(self.enabled)(target, level) {
            return;
        }
        let mut line = String::with_capacity(USUAL_LINE);
        write!(line, "GC({}) {:indent$}{text}", self.collection.id, "").expect("a string grows");
        self.lines.push(LogLine { level, target, text: line });
    }
}

fn is_count(row: &Row) -> bool {
    matches!(row.content, Content::Count(_))
}

fn number(row: &Row, value: u64) -> String {
    if is_count(row) { value.to_string() } else { figure(Duration::from_nanos(value)) }
}

fn statistics(row: &Row, Spread { min, max, sum, workers }: Spread) -> String {
    let average = if is_count(row) {
        format!("{:.1}", sum as f64 / workers as f64)
    } else {
        number(row, sum / workers)
    };
    let sum = match row.content {
        Content::Moment(_) => String::new(),
        _ => format!(" Sum: {},", number(row, sum)),
    };
    let [min, max, diff] = [min, max, max - min].map(|value| number(row, value));
    format!("Min: {min}, Avg: {average}, Max: {max}, Diff: {diff},{sum} Workers: {workers}")
}
