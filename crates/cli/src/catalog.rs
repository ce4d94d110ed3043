//! What the user can choose by name.

use gclab::{CollectorSpec, collectors};
use gclab_workloads::Workload;

use crate::failure::Failure;

/// The collectors and workloads that a command line offers.
#[derive(Clone, Copy, Debug)]
pub struct Catalog {
    /// The collectors that `--collector` accepts.
    pub collectors: &'static [CollectorSpec],
    /// The collector of a run that names none.
    pub default_collector: CollectorSpec,
    /// The workloads that `run` accepts.
    pub workloads: &'static [Workload],
}

impl Catalog {
    /// Everything that comes with gclab.
    pub const BUNDLED: Catalog = Catalog {
        collectors: collectors::ALL,
        default_collector: collectors::DEFAULT,
        workloads: gclab_workloads::ALL,
    };

    pub(crate) fn collector(&self, name: &str) -> Result<CollectorSpec, Failure> {
        find("collector", name, self.collectors, |collector| collector.name).copied()
    }

    pub(crate) fn workload(&self, name: &str) -> Result<&'static Workload, Failure> {
        find("workload", name, self.workloads, |workload| workload.name)
    }
}

fn find<'a, T>(
    noun: &str,
    wanted: &str,
    choices: &'a [T],
    name_of: fn(&T) -> &'static str,
) -> Result<&'a T, Failure> {
    choices.iter().find(|choice| name_of(choice) == wanted).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(name_of).collect();
        let tip = match closest(wanted, &names) {
            Some(name) => format!("did you mean '{name}'? `gclab list` shows every {noun}"),
            None => format!("choose one of {}", names.join(", ")),
        };
        Failure::Usage { problem: format!("there is no {noun} called '{wanted}'"), tip }
    })
}

/// The name that `wanted` is most likely a part or a misspelling of.
fn closest<'a>(wanted: &str, names: &[&'a str]) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    let likeness = |name: &str| {
        let is_part = wanted.len() >= 3 && name.contains(&wanted);
        strsim::normalized_damerau_levenshtein(&wanted, name) + f64::from(is_part)
    };
    let best = names.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.filter(|name| likeness(name) >= 0.5)
}
