//! A few plain sentences on what the figures mean.

mod heap;
mod longest;
mod stall;
mod workers;

use std::fmt;

use crate::history::Run;

/// The question that a [`Finding`] answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topic {
    /// What dominated the longest pause?
    LongestPause,
    /// Which worker did the others wait for?
    Workers,
    /// Is promotion or the heap limit the problem?
    Heap,
    /// What held a thread up for longer than any pause did?
    LongestStall,
}

/// One conclusion from a run's figures. It displays as a paragraph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What it is about.
    pub topic: Topic,
    /// The conclusion, with no full stop.
    pub headline: String,
    /// The figures behind it.
    pub evidence: String,
    /// What to try, if anything is likely to help. Options of `gclab run` are between backticks.
    pub advice: Option<String>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.headline, self.evidence)?;
        self.advice.iter().try_for_each(|advice| write!(f, " {advice}"))
    }
}

pub(crate) fn of(run: &Run) -> Vec<Finding> {
    let longest = run.history.longest.as_ref();
    let pause = longest.map(|stop| longest::finding(run, stop));
    let workers = longest.and_then(|stop| workers::finding(run, &stop.sample));
    [pause, workers, Some(heap::finding(run)), stall::finding(run)].into_iter().flatten().collect()
}

/// A fraction in whole percent, or to a decimal at either end, where rounding would mislead.
fn percent(fraction: f64) -> String {
    if (0.02..0.98).contains(&fraction) {
        format!("{:.0}%", 100.0 * fraction)
    } else {
        gclab::timing::human::percent(fraction)
    }
}

fn has_option(run: &Run, name: &str) -> bool {
    run.heap.collector().all_options().any(|option| option.name == name)
}
