//! The options that several commands share.

use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use gclab::{CollectorSpec, collectors};
use gclab_workloads::Workload;

use crate::job::Job;

/// What to run.
#[derive(Args)]
pub struct Work {
    /// The workloads, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = workload_parser())]
    workloads: Vec<&'static Workload>,
    /// The seed of the workloads' random numbers
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Scales the live data and the heap; a tree gets one level for each doubling, and terms and
    /// ropes only get more steps
    #[arg(long, default_value_t = 1.0, value_parser = factor)]
    pub size_factor: f64,
    /// The seconds that one process may take
    #[arg(long, default_value_t = 120, value_parser = value_parser!(u64).range(1..=86_400))]
    time_limit: u64,
}

impl Work {
    /// A job for each workload asked for, or else for each that is `usual`.
    pub fn jobs(&self, heap_factor: f64, usual: impl Fn(&str) -> bool) -> Result<Vec<Job>> {
        let wanted = |workload: &&Workload| match self.workloads.as_slice() {
            [] => usual(workload.name),
            chosen => chosen.iter().any(|other| other.name == workload.name),
        };
        let job = |workload| Job::new(workload, self.size_factor, heap_factor, self.seed);
        gclab_workloads::ALL.iter().filter(wanted).map(job).collect()
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.time_limit)
    }
}

/// How often to run it.
#[derive(Args)]
pub struct Repetition {
    /// The interleaved rounds, each in fresh processes; the median is reported
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// The repeats within one process; the best counts
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    pub repeats: u32,
}

/// Which of gclab's collectors to run it on.
#[derive(Args)]
pub struct Collectors {
    /// gclab's collectors, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = collector_names())]
    collectors: Vec<String>,
}

impl Collectors {
    /// Those asked for, or else the `usual` ones. The default collector comes first.
    pub fn or(&self, usual: &[CollectorSpec]) -> Vec<CollectorSpec> {
        let wanted = |spec: &CollectorSpec| match self.collectors.as_slice() {
            [] => usual.iter().any(|other| other.name == spec.name),
            names => names.iter().any(|name| name == "all" || name == spec.name),
        };
        let mut chosen: Vec<_> = collectors::ALL.iter().copied().filter(wanted).collect();
        chosen.sort_by_key(|spec| spec.name != collectors::DEFAULT.name);
        chosen
    }
}

fn collector_names() -> PossibleValuesParser {
    PossibleValuesParser::new(collectors::ALL.iter().map(|spec| spec.name).chain(["all"]))
}

pub fn workload_parser() -> impl TypedValueParser<Value = &'static Workload> {
    PossibleValuesParser::new(gclab_workloads::ALL.iter().map(|workload| workload.name))
        .map(|name| gclab_workloads::find(&name).expect("it is one of the possible values"))
}

pub fn factor(text: &str) -> Result<f64, &'static str> {
    let valid = |factor: &f64| factor.is_finite() && *factor > 0.0;
    text.parse().ok().filter(valid).ok_or("it must be a number above 0")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_is_finite_and_positive() {
        assert_eq!(factor("0.25"), Ok(0.25));
        assert!(["0", "-1", "inf", "NaN", "x"].iter().all(|text| factor(text).is_err()));
    }

    #[test]
    fn all_collectors_start_with_the_default() {
        let chosen = Collectors { collectors: vec!["all".into()] }.or(&[]);
        assert_eq!(chosen.len(), collectors::ALL.len());
        assert_eq!(chosen[0].name, collectors::DEFAULT.name);
    }
}
