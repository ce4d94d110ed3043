//! Decides when to reset, dump and report, for every thread that can ask.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use gclab::{Collection, Heap, HeapBuilder, Stall};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::ending::Ending;
use super::events::Events;
use super::exports::Exports;
use super::json;
use super::plan::{Plan, Target};
use super::report::RunReport;
use super::window::{Measured, Reset, Window};
use crate::console;
use crate::failure::Failure;
use crate::output::Output;

/// How long the end waits for a collection to be announced. A blocked log can delay that for ever.
const PATIENCE: Duration = Duration::from_secs(2);

/// No method waits for a collection to start or end while it holds a lock, since the thread that
/// collects needs the locks to announce it. None prints while it holds `state`, so the files can be
/// finished even if the log is blocked. An output that is a blocked pipe does hold them up.
pub(super) struct Monitor {
    plan: Plan,
    /// Whether an option has asked for standard output, which then holds nothing else.
    pub(super) stdout_is_taken: bool,
    /// Keeps messages in the order of their windows. It is locked before `state`.
    terminal: Mutex<()>,
    state: Mutex<State>,
    announced: Condvar,
}

struct State {
    stage: Stage,
    window: Window,
    /// The collections that have been announced.
    collections: u64,
    json: Option<Output>,
    events: Option<Events>,
    exports: Option<Exports>,
    /// The report of the last run, which waits until the files are safe.
    last_words: Message,
}

/// Text for the terminal.
#[derive(Default)]
struct Message {
    stdout: String,
    stderr: String,
}

impl Message {
    fn print(self) -> Result<(), Failure> {
        console::print(&self.stdout)?;
        console::eprint(&self.stderr)
    }
}

#[derive(Clone, Copy)]
enum Stage {
    Running {
        repeat: u32,
    },
    /// The last run has been reported, and no other has begun.
    Idle,
    /// The command is ending, and only the heap's first `collections` count.
    Closed {
        collections: u64,
    },
}

impl Monitor {
    /// Starts to watch the first run.
    pub(super) fn new(
        plan: Plan,
        json: Option<Output>,
        events: Option<Output>,
        exports: Option<Exports>,
    ) -> Result<Monitor, Failure> {
        let stdout_is_taken = json.iter().chain(&events).any(|output| output.is_stdout)
            || exports.as_ref().is_some_and(|exports| exports.use_stdout);
        let events = events.map(Events::new).transpose()?;
        let stage = Stage::Running { repeat: 1 };
        let (window, last_words) = (Window::first(), Message::default());
        let state =
            Mutex::new(State { stage, window, collections: 0, json, events, exports, last_words });
        let (terminal, announced) = Default::default();
        Ok(Monitor { plan, stdout_is_taken, terminal, state, announced })
    }

    /// Has the heap tell the exports, if there are any, of each stop that the figures count.
    pub(super) fn feed_exports(
        self: &Arc<Self>,
        heap: HeapBuilder,
        ending: &Ending,
    ) -> HeapBuilder {
        let Some(exports) = &self.state.lock().exports else { return heap };
        let (monitor, ending) = (Arc::clone(self), ending.clone());
        exports.inspect(heap).on_stop(move |_, stop| {
            let state = monitor.state.lock();
            let counts = stop.collections.iter().all(|collection| state.counts(collection));
            if let Some(exports) = state.exports.as_ref().filter(|_| counts) {
                ending.if_failed(exports.record(stop));
            }
        })
    }

    /// Records a collection, and dumps or resets if that is now due.
    pub(super) fn collected(&self, heap: &Heap, collection: &Collection) -> Result<(), Failure> {
        let _terminal = self.plan.dump_every.map(|_| self.terminal.lock());
        let mut state = self.state.lock();
        if !state.counts(collection) {
            return Ok(());
        }
        state.collections += 1;
        self.announced.notify_all();
        if let Some(events) = &mut state.events {
            events.collection(collection)?;
        }

        let in_window = state.window.share_of(state.collections);
        if !matches!(state.stage, Stage::Running { .. }) {
            Ok(())
        } else if self.plan.dump_every.is_some_and(|interval| in_window >= interval) {
            dump(state, heap, Reset::DumpEvery)
        } else if self.plan.reset_after == Some(state.collections) {
            state.reset(heap, Reset::WarmedUp).map(drop)
        } else {
            Ok(())
        }
    }

    pub(super) fn stalled(&self, stall: &Stall) -> Result<(), Failure> {
        let state = &mut *self.state.lock();
        if let Stage::Closed { .. } = state.stage {
            return Ok(());
        }
        state.exports.iter().for_each(|exports| exports.recording.record_stall(stall));
        state.events.as_mut().map_or(Ok(()), |events| events.stall(stall))
    }

    /// Prints the dump and resets it.
    pub(super) fn dump(&self, heap: &Heap, why: Reset) -> Result<(), Failure> {
        let _terminal = self.terminal.lock();
        let state = self.state.lock();
        match state.stage {
            Stage::Running { .. } | Stage::Idle => dump(state, heap, why),
            Stage::Closed { .. } => Ok(()),
        }
    }

    /// Resets the figures because a Scheme program has asked.
    pub(super) fn reset_for_program(&self, heap: &Heap) -> Result<(), Failure> {
        self.state.lock().reset(heap, Reset::Program).map(drop)
    }

    /// Opens a window for a run after the first.
    pub(super) fn begin_repeat(&self, heap: &Heap, repeat: u32) -> Result<(), Failure> {
        let state = &mut *self.state.lock();
        if let Stage::Idle = state.stage {
            state.reset(heap, Reset::Repeat)?;
            state.stage = Stage::Running { repeat };
        }
        Ok(())
    }

    /// Reports a run that has reached its end.
    pub(super) fn completed(&self, heap: &Heap, checksum: u64) -> Result<(), Failure> {
        let _terminal = self.terminal.lock();
        let mut state = self.state.lock();
        let Stage::Running { repeat } = state.stage else { return Ok(()) };
        state.stage = Stage::Idle;
        let (plan, measured) = (&self.plan, &state.window.measure(heap));
        let report = RunReport { plan, heap, repeat, result: Ok(checksum), measured };
        let mut message = self.publish(&mut state, &report)?;
        if repeat == plan.repeats {
            state.last_words = message;
            return Ok(());
        }
        drop(state);
        // An empty line parts this run's figures from the next run's.
        message.stderr += if plan.shows_figures { "\n" } else { "" };
        message.print()
    }

    /// Finishes the outputs, with the run that `failure` cut short, if there is one. It prints
    /// nothing, and nothing is written to the outputs afterwards.
    pub(super) fn close(&self, heap: &Heap, failure: Option<&Failure>) -> Result<(), Failure> {
        let mut state = self.state.lock();
        let (plan, measured) = (&self.plan, &state.window.measure(heap));
        let collections = measured.collections_so_far;
        let stage = mem::replace(&mut state.stage, Stage::Closed { collections });
        // The events and the log must hold every collection that the figures count.
        self.announced.wait_while_for(&mut state, |it| it.collections < collections, PATIENCE);
        log::set_max_level(log::LevelFilter::Off);
        let exports = state.exports.take();
        let warning = exports.map(|it| it.finish(heap, &plan.title(heap), failure)).transpose();
        let published = match (stage, failure) {
            (Stage::Running { repeat }, Some(failure)) => {
                let report = RunReport { plan, heap, repeat, result: Err(failure), measured };
                self.publish(&mut state, &report).map(|message| state.last_words = message)
            }
            _ => state.flush_events(),
        };
        state.events = None;
        state.last_words.stderr.extend(warning?);
        published
    }

    /// Prints the report of the last run, once the monitor is closed.
    pub(super) fn print_last_words(&self) -> Result<(), Failure> {
        let _terminal = self.terminal.lock();
        let message = mem::take(&mut self.state.lock().last_words);
        message.print()
    }

    /// Writes a run to the outputs, and gives what to print of it.
    fn publish(&self, state: &mut State, report: &RunReport) -> Result<Message, Failure> {
        // Each output is written even if the other fails.
        let events = state.flush_events();
        state.json.as_mut().map_or(Ok(()), |output| json::write(output, report))?;
        events?;
        let prints_checksum =
            matches!(self.plan.target, Target::Workload(_)) && !self.stdout_is_taken;
        let checksum = report.checksum().filter(|_| prints_checksum);
        let stderr = match report.result {
            Err(Failure::ClosedPipe) => String::new(),
            _ if !self.plan.shows_figures => String::new(),
            // The dump would bury the message that follows.
            Err(failure) if !failure.is_interruption() => format!("{report}\n"),
            _ => format!("{}\n{report}", dump_text(report.measured)),
        };
        Ok(Message { stdout: checksum.map_or_default(|it| it + "\n"), stderr })
    }
}

impl State {
    fn counts(&self, collection: &Collection) -> bool {
        !matches!(self.stage, Stage::Closed { collections } if collections <= collection.id)
    }

    fn reset(&mut self, heap: &Heap, why: Reset) -> Result<Measured, Failure> {
        let ended = self.window.reset(heap, why);
        if let Some(exports) = &self.exports {
            exports.recording.mark_reset(&ended.snapshot, why.name());
        }
        if let Some(events) = &mut self.events {
            events.reset(&ended, why)?;
        }
        Ok(ended)
    }

    fn flush_events(&mut self) -> Result<(), Failure> {
        self.events.as_mut().map_or(Ok(()), Events::flush)
    }
}

/// Resets the figures, and prints the dump of the window that has ended once `state` is unlocked.
fn dump(mut state: MutexGuard<State>, heap: &Heap, why: Reset) -> Result<(), Failure> {
    let ended = state.reset(heap, why)?;
    drop(state);
    console::eprint(&(dump_text(&ended) + "\n"))
}

fn dump_text(measured: &Measured) -> String {
    format!("{}\n", measured.snapshot.to_string().trim_end())
}
