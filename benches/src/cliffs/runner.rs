//! Running one point on one collector, in a cold process with the default settings.

use std::time::Duration;

use anyhow::Result;
use gclab::CollectorSpec;

use super::point::Point;
use crate::job::Job;
use crate::outcome::{Outcome, Repeat};
use crate::{child, process, steps};

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub point: &'a Point,
    pub collector: CollectorSpec,
    pub time_limit: Duration,
    /// Whether the program reads the clock between its steps, if it has any.
    pub times_steps: bool,
}

pub trait Runner {
    fn run(&mut self, run: Run) -> Result<Outcome>;
}

/// Starts a child process for each run.
pub struct Processes;

impl Runner for Processes {
    fn run(&mut self, Run { point, collector, time_limit, times_steps }: Run) -> Result<Outcome> {
        let Point { workload, size, seed, .. } = *point;
        let job = Job { workload, size, seed, heap_mib: None };
        let mut command = child::command(collector, &job, 1)?;
        command.arg("--cold").args(point.arguments()).env_remove(steps::SWITCH);
        if times_steps {
            command.env(steps::SWITCH, "1");
        }
        Outcome::of(&process::run(command, time_limit)?, Repeat::parse)
    }
}

/// A runner that notes the runs that crash, or that disagree with the first checksum. It is for the
/// runs of one program.
pub struct Checked<'a> {
    runner: &'a mut dyn Runner,
    checksum: Option<u64>,
    pub faults: Vec<String>,
}

impl Checked<'_> {
    pub fn new(runner: &mut dyn Runner) -> Checked<'_> {
        Checked { runner, checksum: None, faults: Vec::new() }
    }
}

impl Runner for Checked<'_> {
    fn run(&mut self, run: Run) -> Result<Outcome> {
        let outcome = self.runner.run(run)?;
        let fault = match &outcome {
            Outcome::Crashed(_) => Some(outcome.to_string()),
            _ => outcome.check(&mut self.checksum).err().map(|error| error.to_string()),
        };
        let fault =
            fault.map(|fault| format!("{}: {fault}", run.point.command(run.collector.name)));
        self.faults.extend(fault.filter(|fault| !self.faults.contains(fault)));
        Ok(outcome)
    }
}

/// A model in place of the processes.
#[cfg(test)]
impl<F: FnMut(Run) -> Outcome> Runner for F {
    fn run(&mut self, run: Run) -> Result<Outcome> {
        Ok(self(run))
    }
}
