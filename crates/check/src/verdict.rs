//! The results of checks, and how they are shown.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Activity, CHECKS, Check, Fault, FaultKind};

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// All that it expects held.
    Passed,
    /// It found a fault.
    Failed,
    /// It needs a feature that the collector does not declare.
    Skipped,
    /// An earlier check hung.
    NotRun,
}

/// The result of one check. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The check's name.
    pub check: String,
    /// How it ended.
    pub status: Status,
    /// The features that it needs and the collector does not declare.
    pub missing: Vec<String>,
    /// What it found, if it failed.
    pub fault: Option<Fault>,
    /// What the collector did meanwhile.
    #[serde(skip)]
    pub activity: Activity,
}

impl Verdict {
    pub(crate) fn new(check: &Check, status: Status) -> Verdict {
        let (missing, activity) = Default::default();
        Verdict { check: check.name.to_owned(), status, missing, fault: None, activity }
    }

    /// The result of a check that found `fault`.
    pub fn failed(check: &Check, fault: Fault) -> Verdict {
        Verdict { fault: Some(fault), ..Verdict::new(check, Status::Failed) }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = Check::named(&self.check).map_or("", |check| check.summary);
        let problem = self.fault.as_ref().and_then(|fault| fault.problem.lines().next());
        let (word, note) = match self.status {
            Status::Passed => ("ok", summary.to_owned()),
            Status::Failed => ("FAILED", problem.unwrap_or(summary).to_owned()),
            Status::Skipped => ("skipped", format!("needs {}", self.missing.join(", "))),
            Status::NotRun => ("not run", "an earlier check hung".to_owned()),
        };
        let width = CHECKS.iter().map(|check| check.name.len()).max().unwrap_or(0);
        write!(f, "  {word:7}  {:width$}  {note}", self.check)
    }
}

/// The results of one collector. It displays as a line for each check, and then its
/// [`conclusion`](Report::conclusion).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Report {
    /// The collector's name.
    pub collector: &'static str,
    /// The result of each check, in order.
    pub verdicts: Vec<Verdict>,
}

impl Report {
    /// Whether no check failed.
    pub fn passed(&self) -> bool {
        self.first_failure().is_none()
    }

    /// The first check that failed, and what it found. One that only met a limit of the machine is
    /// given if there is no other.
    pub fn first_failure(&self) -> Option<(&str, &Fault)> {
        let failures = self.verdicts.iter().filter_map(|it| Some((&*it.check, it.fault.as_ref()?)));
        failures.min_by_key(|(_, fault)| fault.kind == FaultKind::Limit)
    }

    /// The first failure in full, since later ones often have the same cause, and then the totals.
    pub fn conclusion(&self) -> String {
        let statuses = [
            (Status::Passed, "passed"),
            (Status::Failed, "failed"),
            (Status::Skipped, "skipped"),
            (Status::NotRun, "not run"),
        ];
        let totals = statuses.into_iter().filter_map(|(status, word)| {
            let count = self.verdicts.iter().filter(|verdict| verdict.status == status).count();
            (count > 0).then(|| format!("{count} {word}"))
        });
        let failure = self.first_failure().map(|(check, fault)| format!("\n{check}: {fault}\n\n"));
        let totals = totals.collect::<Vec<_>>().join(", ");
        format!("{}{}: {totals}", failure.unwrap_or_default(), self.collector)
    }

    /// # Panics
    /// If a check failed, with the report.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "{self}");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.collector)?;
        self.verdicts.iter().try_for_each(|verdict| writeln!(f, "{verdict}"))?;
        f.write_str(&self.conclusion())
    }
}
