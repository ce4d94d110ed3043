//! What the user can choose by name.

use gclab::{CollectorSpec, collectors};
use gclab_workloads::{Params, SYNTHETIC, Workload};

use crate::failure::Failure;

/// The collectors and workloads that a command line offers.
#[derive(Clone, Debug)]
#[must_use]
pub struct Catalog {
    pub(crate) collectors: Vec<CollectorSpec>,
    /// The collector of a run that names none.
    pub(crate) default_collector: CollectorSpec,
    pub(crate) workloads: Vec<&'static Workload>,
}

impl Catalog {
    /// Everything that comes with gclab.
    pub fn bundled() -> Catalog {
        let native = gclab_workloads::ALL.iter().chain([SYNTHETIC]);
        Catalog {
            collectors: collectors::ALL.to_vec(),
            default_collector: collectors::DEFAULT,
            workloads: native.chain(gclab_scheme::workloads::ALL).collect(),
        }
    }

    /// Adds a collector, in place of any with its name, and makes it the default.
    pub fn with_collector(mut self, collector: CollectorSpec) -> Catalog {
        self.collectors.retain(|other| other.name != collector.name);
        self.collectors.push(collector);
        Catalog { default_collector: collector, ..self }
    }

    /// Adds a workload, in place of any with its name.
    pub fn with_workload(mut self, workload: &'static Workload) -> Catalog {
        self.workloads.retain(|other| other.name != workload.name);
        self.workloads.push(workload);
        self
    }

    pub(crate) fn collector(&self, name: &str) -> Result<CollectorSpec, Failure> {
        find("collector", name, &self.collectors, |collector| collector.name).copied()
    }

    /// Whether a target is a Scheme program: it is written like a path, and no workload is so named.
    pub(crate) fn is_program(&self, target: &str) -> bool {
        target.contains(|c| c == '.' || std::path::is_separator(c))
            && self.workloads.iter().all(|workload| workload.name != target)
    }

    pub(crate) fn workload(&self, name: &str) -> Result<&'static Workload, Failure> {
        find("workload", name, &self.workloads, |workload| workload.name).copied()
    }
}

/// Fails, with a suggestion, unless `collector` has an option called `name`.
pub(crate) fn check_option(collector: &CollectorSpec, name: &str) -> Result<(), Failure> {
    let options: Vec<_> = collector.all_options().collect();
    if options.is_empty() {
        let tip = "`gclab list` shows each collector's options".to_owned();
        return Err(Failure::Usage { problem: format!("{} has no options", collector.name), tip });
    }
    find(&format!("option of {}", collector.name), name, &options, |option| option.name).map(drop)
}

/// The parameters of `workload` after `settings`, of which a later one overrides an earlier.
pub(crate) fn params<'a>(
    workload: &Workload,
    settings: impl IntoIterator<Item = &'a (String, String)>,
) -> Result<Params, Failure> {
    let (name, mut params) = (workload.name, workload.default_params());
    for (key, value) in settings {
        if workload.params().is_empty() {
            let tip = "`gclab list` shows each workload's parameters".to_owned();
            return Err(Failure::Usage { problem: format!("{name} has no parameters"), tip });
        }
        let param = find(&format!("parameter of {name}"), key, workload.params(), |it| it.name)?;
        params.set(key, value).map_err(|error| Failure::Usage {
            problem: error.to_string(),
            tip: format!("the default is {key}={}: {}", param.default, param.summary),
        })?;
    }
    Ok(params)
}

pub(crate) fn find<'a, T>(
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
