//! What a failed check found.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A broad class of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultKind {
    /// A slot no longer leads to its object.
    Lost,
    /// An object holds something other than what the program put there.
    Changed,
    /// One object has become two.
    Duplicated,
    /// Garbage was kept, or its memory was not used again.
    Leaked,
    /// A collection's figures are wrong.
    Miscounted,
    /// A weak reference or an ephemeron was cleared too soon, or too late.
    Weak,
    /// The heap's own verifier, or its check of the phase times, failed.
    Verification,
    /// Something that a scenario expects did not hold.
    Scenario,
    /// The collector panicked.
    Panic,
    /// The collector did not finish in time.
    Hang,
    /// The process that ran the check died, as it does if its stack overflows.
    Crash,
    /// The collector does not declare a feature that was required.
    Undeclared,
    /// The script cannot be run on this heap, which is no fault of the collector.
    Impossible,
    /// The machine refused memory, a thread or the like, so the check could not be finished.
    Limit,
}

/// What went wrong, in the terms of the program that showed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// Its class.
    pub kind: FaultKind,
    /// What the collector did, or left out.
    pub problem: String,
    /// The slots that lead from a root to the object concerned.
    pub path: Option<String>,
    /// The likeliest cause.
    pub hint: Option<String>,
    /// The line of the script at which it showed.
    pub line: Option<usize>,
    /// The text of a small script that reproduces it.
    pub script: Option<String>,
}

impl Fault {
    /// A fault with nothing more to say.
    pub fn new(kind: FaultKind, problem: impl Into<String>) -> Fault {
        Fault { kind, problem: problem.into(), path: None, hint: None, line: None, script: None }
    }

    /// The same, with its likeliest cause.
    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Fault {
        Fault { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(line), None) = (self.line, &self.script) {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.problem)?;
        for (label, text) in [("reached by", &self.path), ("hint", &self.hint)] {
            text.iter().try_for_each(|text| write!(f, "\n  {label}: {text}"))?;
        }
        let Some(script) = &self.script else { return Ok(()) };
        f.write_str("\n  This script reproduces it:\n")?;
        for (step, line) in script.lines().zip(1..) {
            let mark = if self.line == Some(line) { "    # it shows here" } else { "" };
            write!(f, "\n    {step}{mark}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}
