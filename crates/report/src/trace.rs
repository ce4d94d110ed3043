//! Chrome trace events, written as the run goes.
//!
//! The file is the format's bare array. Perfetto loads one that lacks its closing bracket, so even
//! a process that is killed leaves a trace.

use std::io::{self, Write};
use std::thread::Thread;
use std::time::Duration;

use gclab::timing::{ConcurrentWork, Slice};
use gclab::{Collection, Stall, WorldStop};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::recording::Sink;

const UNNAMED: &str = "unnamed";

/// A row of the viewer, which takes it for a thread.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Track {
    Collections,
    Worker(usize),
    /// Work beside the mutators, which may go on through pauses: all of it, or one worker's part.
    Concurrent(Option<usize>),
    /// The stalls of the threads with this name. A pause can begin in the middle of one.
    Stalls(String),
    /// A name, and which of the threads with that name it is. Threads that come and go share tracks.
    Mutator(String, usize),
}

#[derive(Serialize)]
struct Event<'a, A> {
    name: &'a str,
    cat: &'a str,
    ph: char,
    #[serde(skip)]
    at: Duration,
    /// In microseconds, as is `dur`.
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    /// The scope of an instant.
    #[serde(skip_serializing_if = "Option::is_none")]
    s: Option<char>,
    pid: u32,
    tid: u32,
    args: A,
}

impl<'a, A> Event<'a, A> {
    fn new(ph: char, cat: &'a str, name: &'a str, at: Duration, args: A) -> Self {
        Event { name, cat, ph, at, ts: micros(at), dur: None, s: None, pid: 1, tid: 1, args }
    }
}

fn micros(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

struct Args<'a>(&'a [(&'a str, u64)]);

impl Serialize for Args<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().copied())
    }
}

#[derive(Serialize)]
struct PauseArgs {
    id: u64,
    cause: &'static str,
    before_bytes: u64,
    after_bytes: u64,
    survived_bytes: u64,
    promoted_bytes: u64,
    promoted_is_estimate: bool,
}

pub(crate) struct Trace {
    out: Sink,
    is_empty: bool,
    tracks: FxHashMap<Track, u32>,
}

impl Trace {
    pub(crate) fn new(out: Sink) -> Trace {
        Trace { out, is_empty: true, tracks: FxHashMap::default() }
    }

    /// `tables` has the slices of each of the stop's collections.
    pub(crate) fn stop(&mut self, stop: &WorldStop, tables: &[Vec<Slice>]) -> io::Result<()> {
        for (collection, slices) in stop.collections.iter().zip(tables) {
            self.collection(collection)?;
            self.table(collection.at, slices, |it| it.map_or(Track::Collections, Track::Worker))?;
            collection.concurrent.iter().try_for_each(|work| self.concurrent(work))?;
            let name = format!("Paused for GC({})", collection.id);
            self.halt(&stop.mutators, &name, collection.at, collection.pause)?;
        }
        let Some(walk) = &stop.inspection else { return Ok(()) };
        self.aside("Heap Inspection", walk.start, walk.end - walk.start)
    }

    fn collection(&mut self, collection: &Collection) -> io::Result<()> {
        let Collection { id, cause, at, pause, before, after, capacity, .. } = *collection;
        let args = PauseArgs {
            id,
            cause,
            before_bytes: before.bytes(),
            after_bytes: after.bytes(),
            survived_bytes: collection.survived.bytes(),
            promoted_bytes: collection.promoted.bytes(),
            promoted_is_estimate: collection.promoted_is_estimate,
        };
        let name = format!("Pause {}", collection.kind());
        self.slice(Track::Collections, pause, Event::new('X', "pause", &name, at, args))?;
        for (at, name, size) in
            [(at, "used", before), (at + pause, "used", after), (at + pause, "capacity", capacity)]
        {
            self.write(Event::new('C', "heap", "Heap", at, Args(&[(name, size.bytes())])))?;
        }
        collection.verification.map_or(Ok(()), |time| self.aside("Verification", at + pause, time))
    }

    fn concurrent(
        &mut self,
        ConcurrentWork { at, length, phases }: &ConcurrentWork,
    ) -> io::Result<()> {
        let event = Event::new('X', "concurrent", phases.tree().kind(), *at, Args(&[]));
        self.slice(Track::Concurrent(None), *length, event)?;
        self.table(*at, &phases.slices(*length), Track::Concurrent)
    }

    pub(crate) fn stall(&mut self, stall: &Stall) -> io::Result<()> {
        let track = Track::Stalls(stall.thread.name().unwrap_or(UNNAMED).to_owned());
        let name = format!("Stall ({})", stall.cause.name());
        self.slice(track, stall.length, Event::new('X', "stall", &name, stall.at, Args(&[])))
    }

    /// Writes a timed table of phases that began at `start`.
    fn table(
        &mut self,
        start: Duration,
        slices: &[Slice],
        track_of: fn(Option<usize>) -> Track,
    ) -> io::Result<()> {
        slices.iter().try_for_each(|slice| {
            let track = track_of(slice.worker);
            let category = if slice.is_visit { "worker" } else { "phase" };
            let event =
                Event::new('X', category, slice.name, start + slice.start, Args(&slice.counters));
            self.slice(track, slice.length, event)
        })
    }

    /// Writes an interval in which `threads` did not run.
    fn halt(
        &mut self,
        threads: &[Thread],
        name: &str,
        start: Duration,
        length: Duration,
    ) -> io::Result<()> {
        let mut namesakes: FxHashMap<_, usize> = FxHashMap::default();
        threads.iter().try_for_each(|thread| {
            let thread = thread.name().unwrap_or(UNNAMED);
            let number = namesakes.entry(thread).and_modify(|count| *count += 1).or_insert(1);
            let track = Track::Mutator(thread.to_owned(), *number);
            self.slice(track, length, Event::new('X', "mutator", name, start, Args(&[])))
        })
    }

    /// Writes time for which the world was stopped, but which is in no pause.
    fn aside(&mut self, name: &str, start: Duration, length: Duration) -> io::Result<()> {
        self.slice(Track::Collections, length, Event::new('X', "aside", name, start, Args(&[])))
    }

    pub(crate) fn reset(&mut self, at: Duration, why: &str) -> io::Result<()> {
        let event = Event::new('I', "reset", "Reset", at, json!({ "cause": why }));
        self.write(Event { s: Some('g'), ..event })
    }

    pub(crate) fn finish(&mut self, title: &str) -> io::Result<()> {
        self.track(Track::Collections)?;
        self.describe("process_name", 1, json!({ "name": title }))?;
        self.out.write_all(b"\n]\n")?;
        self.out.flush()
    }

    fn slice(
        &mut self,
        track: Track,
        length: Duration,
        event: Event<impl Serialize>,
    ) -> io::Result<()> {
        let tid = self.track(track)?;
        // Viewers add in floating point, and drop a slice that overlaps its neighbour by a rounding
        // error. So the length takes that error, where there is one.
        let (dur, end) = (micros(length), micros(event.at + length));
        let dur = if event.ts + dur == end { dur } else { end - event.ts };
        self.write(Event { tid, dur: Some(dur), ..event })
    }

    /// The track's number. It is named when it is first used.
    fn track(&mut self, track: Track) -> io::Result<u32> {
        if let Some(&tid) = self.tracks.get(&track) {
            return Ok(tid);
        }
        // Viewers sort by number, so mutators come after every worker that a heap can have.
        let (name, tid) = match &track {
            Track::Collections => ("Collections".to_owned(), 1),
            Track::Worker(worker) => (format!("GC Worker {worker}"), 2 + worker),
            Track::Concurrent(None) => ("Concurrent Work".to_owned(), 500),
            Track::Concurrent(Some(0)) => ("Concurrent Work of Mutators".to_owned(), 501),
            Track::Concurrent(Some(worker)) => {
                (format!("Concurrent Worker {worker}"), 501 + worker)
            }
            Track::Stalls(name) => (format!("Stalls of {name}"), 1000 + self.tracks.len()),
            Track::Mutator(name, 1) => (format!("Mutator {name}"), 1000 + self.tracks.len()),
            Track::Mutator(name, nth) => {
                (format!("Mutator {name} {nth}"), 1000 + self.tracks.len())
            }
        };
        self.tracks.insert(track, tid as u32);
        self.describe("thread_name", tid as u32, json!({ "name": name }))?;
        Ok(tid as u32)
    }

    fn describe(&mut self, what: &str, tid: u32, args: serde_json::Value) -> io::Result<()> {
        self.write(Event { tid, ..Event::new('M', "__metadata", what, Duration::ZERO, args) })
    }

    fn write(&mut self, event: Event<impl Serialize>) -> io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"[\n" } else { b",\n" })?;
        Ok(serde_json::to_writer(&mut self.out, &event)?)
    }
}
