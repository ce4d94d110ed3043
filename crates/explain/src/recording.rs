//! Running a program on a recorded heap.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{panic, thread};

use gclab::{BuildError, Feature, HeapBuilder};
use gclab_check::script::{Interpreter, Script, Settings};
use gclab_check::{Fault, FaultKind};
use gclab_heap::Memory;
use gclab_heap::record::{Event, Recorder};
use parking_lot::Mutex;
use thiserror::Error;

use crate::narrator::{Halt, Naming, Narrator};
use crate::program::Code;
use crate::{Frame, Program, Variant, scheme};

/// How long a program may run.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Enough for a collector that recurses over a heap of this size.
const STACK_BYTES: usize = 64 << 20;

/// Why there is no recording. A collector's fault is not an error: it is there to be watched.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum Error {
    /// The collector refuses an option, or its heap cannot be made.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// The program has more of something than a page can show.
    #[error("the program is too large to draw: it has {0}")]
    TooLarge(String),
    /// A Scheme program has an error.
    #[error(transparent)]
    Scheme(#[from] gclab_scheme::Error),
    /// A Scheme program is drawn at its collections, and had none.
    #[error("the program never collects, so there is nothing to draw")]
    NeverCollects,
}

/// All that one collector did for a program, step by step.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) variant: Variant,
    frames: Vec<Frame>,
    fault: Option<String>,
    unseen_writes: usize,
}

impl Recording {
    /// The most objects that are drawn, counting those that have died.
    pub const MAX_OBJECTS: usize = 40;
    /// The most references that they may hold at once, and the most different arrows in all.
    pub const MAX_REFERENCES: usize = 120;
    /// The most steps.
    pub const MAX_FRAMES: usize = 3000;

    /// Runs `program` with one worker, on a thread of its own. If the collector has not finished
    /// after ten seconds, that is its fault, and the thread is left running.
    pub fn new(program: &Program, variant: &Variant) -> Result<Recording, Error> {
        let session = Session::new(variant);
        let (sender, ended) = mpsc::channel();
        let (code, runner) = (program.code.clone(), session.clone());
        let run = move || {
            sender.send(match code {
                Code::Script(script) => runner.run_script(&script).map(drop),
                Code::Scheme(program) => runner.run_scheme(&program),
            })
        };
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
        spawned.expect("the system cannot start a thread");
        match ended.recv_timeout(TIME_LIMIT) {
            Ok(result) => result?,
            Err(_) => session.give_up(),
        }
        session.finish()
    }

    /// Its steps, of which there is at least one.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// What stopped the program before its end, if anything did.
    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// How many references the collector changed other than through a recorded primitive. Each was
    /// found at the end of its pause, and has no step of its own.
    pub fn unseen_writes(&self) -> usize {
        self.unseen_writes
    }
}

/// A recording in progress, for a caller that wants the heap too. [`Recording::new`] uses one.
///
/// ```
/// use gclab_explain::Session;
///
/// let session = Session::new(&gclab::collectors::SEMISPACE.into());
/// let interpreter = session.run_script(&"new a \n collect".parse()?)?;
/// let recording = session.finish()?;
/// let last = recording.frames().last().expect("there is always one");
/// assert_eq!(last.objects[0].address, interpreter.reachable()?[0].1.offset());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Session(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    variant: Variant,
    narrator: Mutex<Narrator>,
    fault: Mutex<Option<String>>,
}

impl Recorder for Shared {
    fn record(&self, memory: &Memory, event: Event) {
        let mut narrator = self.narrator.lock();
        if narrator.halt.is_none() {
            narrator.see(memory, event);
        }
        if narrator.halt.is_some() && !matches!(event, Event::Checkpoint(_)) && !thread::panicking()
        {
            // Nothing else stops a collector or a program in the middle.
            panic::resume_unwind(Box::new("the recording was stopped"));
        }
    }
}

impl Session {
    /// A session in which nothing has run.
    pub fn new(variant: &Variant) -> Session {
        let mut narrator = Narrator::default();
        narrator.has_generations = variant.collector.supports(Feature::Generations);
        let (narrator, fault) = (Mutex::new(narrator), Mutex::default());
        Session(Arc::new(Shared { variant: variant.clone(), narrator, fault }))
    }

    fn builder(&self) -> HeapBuilder {
        self.0.variant.builder().recorder(self.0.clone())
    }

    /// Runs a script on this thread, up to its end or its first fault, and gives its interpreter.
    pub fn run_script(&self, script: &Script) -> Result<Interpreter, Error> {
        let settings = Settings { workers: 1, ..script.settings() };
        let mut interpreter = Interpreter::new(self.builder(), settings)?;
        interpreter.mutator().checkpoint();
        self.0.narrator.lock().start();
        if let Err(Fault { kind, problem, hint, .. }) = self.take_steps(script, &mut interpreter) {
            // A heap that is too small is the point of some scripts, so it needs no advice.
            let hint = hint.filter(|_| kind != FaultKind::Impossible);
            let hint = hint.map_or_default(|hint| format!(" (hint: {hint})"));
            *self.0.fault.lock() = Some(problem + &hint);
        }
        Ok(interpreter)
    }

    fn take_steps(&self, script: &Script, interpreter: &mut Interpreter) -> Result<(), Fault> {
        let (steps, mut untold) = (script.steps(), 0);
        for (index, step) in steps.iter().enumerate() {
            self.0.narrator.lock().prepare(script.line(index), step);
            interpreter.step(step)?;
            if script.line(index + 1) != script.line(index) {
                interpreter.mutator().checkpoint();
                let mut narrator = self.0.narrator.lock();
                if narrator.halt.is_some() {
                    break;
                }
                narrator.tell_steps(&steps[untold..=index]);
                untold = index + 1;
            }
        }
        Ok(())
    }

    fn run_scheme(&self, program: &gclab_scheme::Program) -> Result<(), Error> {
        let heap = self.builder().fixed_size(Settings::DEFAULT.heap).workers(1).verify(true);
        let m = &mut heap.build()?.attach().expect("the heap is new");
        m.checkpoint();
        self.0.narrator.lock().naming = Naming::ByType(scheme::word_for);
        self.0.narrator.lock().start();
        match panic::catch_unwind(AssertUnwindSafe(|| scheme::run(program, m))) {
            Ok(result) => result?,
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or(payload.downcast_ref().copied()).unwrap_or("a panic");
                *self.0.fault.lock() = Some(text.replace("\n ", ";"));
                return Ok(());
            }
        }
        if self.0.narrator.lock().collections == 0 { Err(Error::NeverCollects) } else { Ok(()) }
    }

    /// Ends a run that did not end by itself: it was halted, or panicked, or is still going.
    fn give_up(&self) {
        let narrator = &mut *self.0.narrator.lock();
        let too_long = || Halt::TooLarge(format!("not ended after {TIME_LIMIT:?}"));
        let halt = if narrator.is_collecting() { Halt::Endless } else { too_long() };
        narrator.halt.get_or_insert(halt);
    }

    /// Gives what has been recorded.
    pub fn finish(self) -> Result<Recording, Error> {
        let narrator = &mut *self.0.narrator.lock();
        let fault = match narrator.halt.clone() {
            Some(Halt::TooLarge(excess)) => return Err(Error::TooLarge(excess)),
            Some(Halt::Endless) => Some("the collection does not end".to_owned()),
            None => self.0.fault.lock().take(),
        };
        if let Some(fault) = &fault {
            narrator.fail(None, &format!("The run fails: {fault}"));
        }
        let (frames, unseen_writes) =
            (std::mem::take(&mut narrator.frames), narrator.unseen_writes);
        Ok(Recording { variant: self.0.variant.clone(), frames, fault, unseen_writes })
    }
}
