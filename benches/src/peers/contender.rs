//! The programs that are compared, and which of them this machine can run.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use gclab::CollectorSpec;
use gclab_compare::process::Output;
use serde::Serialize;

use super::boehm;
use super::hotspot::{self, Jdk};
use crate::job::Job;
use crate::outcome::{Outcome, Repeat};
use crate::{child, floor, process, steps};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
pub enum Peer {
    Serial,
    Parallel,
    G1,
    Shenandoah,
    Zgc,
    Boehm,
    Bumpalo,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Peer::Serial => "Serial",
            Peer::Parallel => "Parallel",
            Peer::G1 => "G1",
            Peer::Shenandoah => "Shenandoah",
            Peer::Zgc => "ZGC",
            Peer::Boehm => "Boehm",
            Peer::Bumpalo => "bumpalo",
        }
    }

    pub fn is_hotspot(self) -> bool {
        !matches!(self, Peer::Boehm | Peer::Bumpalo)
    }
}

/// Who a contender is.
#[derive(Clone, Debug, Serialize)]
pub struct Identity {
    pub name: &'static str,
    /// `None` for one of gclab's collectors.
    pub peer: Option<Peer>,
    pub jdk: Option<String>,
}

enum Program {
    Gclab(CollectorSpec),
    HotSpot(Jdk, &'static [&'static str]),
    Boehm(PathBuf),
    Floor,
}

pub struct Contender {
    pub identity: Identity,
    program: Program,
}

/// Builds the `peers`, or else all. Gives the contenders, gclab's first, and notes on the missing.
pub fn prepare(
    collectors: &[CollectorSpec],
    peers: Option<&[Peer]>,
) -> (Vec<Contender>, Vec<String>) {
    let jdk = LazyCell::new(Jdk::build);
    let on_hotspot = |flags| {
        let advise = |error: &anyhow::Error| format!("{error:#}. {}", hotspot::INSTALL);
        let jdk = jdk.as_ref().map_err(advise)?;
        jdk.supports(flags).map_err(|error| advise(&error))?;
        Ok(Program::HotSpot(jdk.clone(), flags))
    };
    let ours = collectors.iter().map(|&spec| Contender::new(spec.name, None, Program::Gclab(spec)));
    let mut contenders: Vec<_> = ours.collect();
    let mut missing: Vec<(&str, String)> = Vec::new();
    let wanted = |peer: &&Peer| peers.is_none_or(|peers| peers.contains(peer));
    for &peer in Peer::value_variants().iter().filter(wanted) {
        let program = match peer {
            Peer::Serial => on_hotspot(&["-XX:+UseSerialGC"]),
            Peer::Parallel => on_hotspot(&["-XX:+UseParallelGC"]),
            Peer::G1 => on_hotspot(&["-XX:+UseG1GC"]),
            Peer::Shenandoah => {
                on_hotspot(&["-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"])
            }
            Peer::Zgc => on_hotspot(&["-XX:+UseZGC"]),
            Peer::Boehm => boehm::build()
                .map(Program::Boehm)
                .map_err(|error| format!("{error:#}. {}", boehm::INSTALL)),
            Peer::Bumpalo => Ok(Program::Floor),
        };
        match program {
            Ok(program) => contenders.push(Contender::new(peer.name(), Some(peer), program)),
            Err(why) => missing.push((peer.name(), why)),
        }
    }
    let notes = missing.chunk_by(|a, b| a.1 == b.1).map(|alike| {
        let names: Vec<_> = alike.iter().map(|(name, _)| *name).collect();
        format!("Missing {}: {}", names.join(", "), alike[0].1)
    });
    (contenders, notes.collect())
}

impl Contender {
    fn new(name: &'static str, peer: Option<Peer>, program: Program) -> Contender {
        let jdk = match &program {
            Program::HotSpot(jdk, _) => Some(jdk.version.clone()),
            _ => None,
        };
        Contender { identity: Identity { name, peer, jdk }, program }
    }

    pub fn takes(&self, job: &Job) -> bool {
        !matches!(self.program, Program::Floor) || job.workload == floor::WORKLOAD
    }

    pub fn run(
        &self,
        job: &Job,
        repeats: u32,
        limit: Duration,
        time_steps: bool,
    ) -> Result<(Outcome, Output)> {
        self.run_with(time_steps.then_some(steps::SWITCH), job, repeats, limit)
    }

    /// A run that prints its live data, and whose times mean nothing. Only HotSpot has one.
    pub fn measure_live_data(
        &self,
        job: &Job,
        limit: Duration,
    ) -> Result<Option<(Outcome, Output)>> {
        let run = || self.run_with(Some(hotspot::LIVE_DATA_SWITCH), job, 1, limit);
        matches!(self.program, Program::HotSpot(..)).then(run).transpose()
    }

    /// Runs with the environment variable `switch` set, and none of the other switches.
    fn run_with(
        &self,
        switch: Option<&str>,
        job: &Job,
        repeats: u32,
        limit: Duration,
    ) -> Result<(Outcome, Output)> {
        let mut command = match &self.program {
            Program::Gclab(collector) => child::command(*collector, job, repeats)?,
            Program::HotSpot(jdk, flags) => jdk.command(flags, job, repeats),
            Program::Boehm(program) => boehm::command(program, job, repeats),
            Program::Floor => floor::command(job, repeats)?,
        };
        command.env_remove(steps::SWITCH).env_remove(hotspot::LIVE_DATA_SWITCH);
        command.envs(switch.map(|name| (name, "1")));
        let output = process::run(command, limit)?;
        let outcome = match self.program {
            Program::HotSpot(..) => Outcome::of(&output, |line| {
                hotspot::repeat(line, &hotspot::pauses(&output.stderr)?)
            }),
            _ => Outcome::of(&output, Repeat::parse),
        };
        Ok((outcome?, output))
    }
}
