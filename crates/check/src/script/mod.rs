//! Small programs that make, link and drop named objects.
//!
//! A [`Script`] is read from text, and an [`Interpreter`] runs its steps on a heap and on a model of
//! what the heap should hold. `docs/check.md` describes the language.
//!
//! ```
//! use gclab::Heap;
//! use gclab_check::script::{Interpreter, Script};
//!
//! let script: Script = "new a \n new b \n link a.left b \n drop b \n collect".parse()?;
//! let mut interpreter = Interpreter::new(Heap::builder(), script.settings())?;
//! for step in script.steps() {
//!     interpreter.step(step)?;
//! }
//! let names: Vec<_> = interpreter.reachable()?.into_iter().map(|(name, _)| name).collect();
//! assert_eq!(names, ["a", "b"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod interpreter;
mod leads;
mod model;
mod objects;
mod parse;
mod step;

use std::fmt;

use gclab::{ByteSize, HeapBuilder};

pub use self::interpreter::Interpreter;
pub(crate) use self::model::Model;
pub use self::parse::ParseError;
pub use self::step::{Operand, Place, Shape, Step};

/// The heap that a script asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Its fixed size.
    pub heap: ByteSize,
    /// The most threads that work on a collection.
    pub workers: usize,
    /// How many allocations there are between forced collections, if any are forced.
    pub stress: Option<u64>,
    /// Whether the verifier runs, and freed memory is poisoned.
    pub verify: bool,
}

impl Settings {
    /// Those of a script that has no settings.
    pub const DEFAULT: Settings =
        Settings { heap: ByteSize::mib(1), workers: 1, stress: None, verify: true };

    fn apply(self, heap: HeapBuilder) -> HeapBuilder {
        let heap = heap.fixed_size(self.heap).workers(self.workers).verify(self.verify);
        self.stress.into_iter().fold(heap, HeapBuilder::stress)
    }

    /// A line for each that is not the default.
    fn lines(self) -> impl Iterator<Item = String> {
        [
            (self.heap != Self::DEFAULT.heap).then(|| format!("heap {}", size_text(self.heap))),
            (self.workers != Self::DEFAULT.workers).then(|| format!("workers {}", self.workers)),
            self.stress.map(|interval| format!("stress {interval}")),
            (!self.verify).then(|| "verify off".to_owned()),
        ]
        .into_iter()
        .flatten()
    }
}

/// A size, written so that it reads back the same.
fn size_text(size: ByteSize) -> String {
    match size.bytes() {
        bytes if bytes.is_multiple_of(1 << 20) => format!("{}M", bytes >> 20),
        bytes if bytes.is_multiple_of(1 << 10) => format!("{}K", bytes >> 10),
        bytes => bytes.to_string(),
    }
}

/// Settings, and steps that use only objects which are reachable at the time. `parse` reads one
/// from text, and it displays as text that reads back the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    settings: Settings,
    steps: Vec<Step>,
    lines: Vec<usize>,
}

impl Script {
    /// The most steps that a script can have.
    const MAX_STEPS: usize = 10_000;

    /// A script of those of `steps` that are possible where they stand.
    pub fn new(settings: Settings, steps: impl IntoIterator<Item = Step>) -> Script {
        let mut model = Model::default();
        let steps: Vec<_> = steps.into_iter().filter(|step| model.take(step).is_ok()).collect();
        let lines = (settings.lines().count() + 1..).take(steps.len()).collect();
        Script { settings, steps, lines }
    }

    /// The heap that it asks for.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Its steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The line, counted from 1, that holds the step at `index`.
    pub fn line(&self, index: usize) -> Option<usize> {
        self.lines.get(index).copied()
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.steps.iter().map(Step::to_string);
        self.settings.lines().chain(steps).try_for_each(|line| writeln!(f, "{line}"))
    }
}
