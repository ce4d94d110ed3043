//! The log of one collection, in the form of G1's.

use std::iter::successors;
use std::time::Duration;

use log::Level;

use crate::human::figure;
use crate::rows::{Content, Reading, Row, Spread};
use crate::units::millis;
use crate::{Collection, ConcurrentWork, Phase, PhaseTimes, Stall, Target};

const SUMMARY_TARGET: &str = "gc";
const WORKER_TARGET: &str = "gc::phases::task";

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
        if log::max_level() < Level::Info {
            return;
        }
        for line in self.lines(|target, level| log::log_enabled!(target: target, level)) {
            log::log!(target: line.target, line.level, "{}", line.text);
        }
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
            printer.push(SUMMARY_TARGET, Level::Info, 0, &summary);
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
    /// Writes the stall to the `log` crate, at `Debug`, if it took 0.1 ms or more. A run can have
    /// many thousands of shorter ones.
    pub fn log(&self) {
        if self.length < Duration::from_micros(100) {
            return;
        }
        let (name, length) = (self.thread.name().unwrap_or("unnamed"), millis(self.length));
        log::debug!(target: SUMMARY_TARGET, "Allocation Stall ({}) {length:.3}ms", name.escape_debug());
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
        let text = format!("Pause {kind} ({cause}) {before}->{after}({capacity}) {pause:.3}ms");
        self.push(SUMMARY_TARGET, Level::Info, 0, &text);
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
                self.push(target, level, indent, &format!("{}: skipped", row.name));
            }
            return;
        };

        let workers = self.times.workers();
        if row.section.is_none() || workers == 1 {
            let (value, unit) = (number(row, spread.sum), if is_count(row) { "" } else { "ms" });
            return self.push(target, level, indent, &format!("{}: {value}{unit}", row.name));
        }
        let label = format!("{}{}: ", row.name, if is_count(row) { "" } else { " (ms)" });
        self.push(target, level, indent, &format!("{label}{}", statistics(row, spread)));
        if workers_enabled {
            let values = (0..workers).map(|worker| self.reading.value(row, worker));
            let values: Vec<_> = values.map(|v| v.map_or("-".into(), |v| number(row, v))).collect();
            let indent = indent + label.chars().count();
            self.push(WORKER_TARGET, Level::Trace, indent, &values.join("  "));
        }
    }

    fn print_slowest_thread(&mut self, row: &Row) {
        if let Some(thread) = &self.collection.slowest_thread
            && (row.phase, &row.content) == (thread.phase, &Content::Time)
        {
            let (target, level) = self.destination(row);
            let text = format!("Slowest Thread: {}", thread.name.escape_debug());
            self.push(target, level, 2 * (row.depth + 2), &text);
        }
    }

    fn print_verification(&mut self) {
        if let Some(time) = self.collection.verification {
            let text = format!("Verification (not in the pause): {:.3}ms", millis(time));
            self.push(Target::Phases.name(), Level::Debug, 0, &text);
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

    fn push(&mut self, target: &'static str, level: Level, indent: usize, text: &str) {
        if !(self.enabled)(target, level) {
            return;
        }
        let text = format!("GC({}) {:indent$}{text}", self.collection.id, "");
        self.lines.push(LogLine { level, target, text });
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
