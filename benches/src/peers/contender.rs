//! The programs that are compared, and which of them this machine can run.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use gclab::CollectorSpec;
use gclab_compare::process::Output;
use serde::Serialize;

use super::hotspot::{self, Jdk, Layout};
use super::{boehm, rust};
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
    Rc,
    GcArena,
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
            Peer::Rc => "Rc/Box",
            Peer::GcArena => "gc-arena",
            Peer::Bumpalo => "bumpalo",
        }
    }

    pub fn is_hotspot(self) -> bool {
        matches!(self, Peer::Serial | Peer::Parallel | Peer::G1 | Peer::Shenandoah | Peer::Zgc)
    }

    /// Whether it is what a Rust program would use in place of gclab.
    pub fn is_rust(self) -> bool {
        matches!(self, Peer::Rc | Peer::GcArena)
    }

    pub fn has_every_workload(self) -> bool {
        self.is_hotspot() || self == Peer::Boehm
    }

    pub fn has(self, workload: &str) -> bool {
        match self {
            Peer::Rc | Peer::GcArena => rust::WORKLOADS.contains(&workload),
            Peer::Bumpalo => workload == floor::WORKLOAD,
            _ => true,
        }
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

impl Identity {
    pub fn has(&self, workload: &str) -> bool {
        self.peer.is_none_or(|peer| peer.has(workload))
    }

    /// Whether it has a collector, and so has pauses.
    pub fn collects(&self) -> bool {
        !matches!(self.peer, Some(Peer::Rc | Peer::Bumpalo))
    }
}

enum Program {
    Gclab(CollectorSpec),
    HotSpot(Jdk, &'static [&'static str]),
    Boehm(PathBuf),
    Rust(PathBuf, &'static str),
    Floor,
}

pub struct Contender {
    pub identity: Identity,
    program: Program,
}

/// Builds the `peers`. Gives the contenders, gclab's first, and notes on the missing.
pub fn prepare(collectors: &[CollectorSpec], peers: &[Peer]) -> (Vec<Contender>, Vec<String>) {
    let jdk = LazyCell::new(Jdk::build);
    let on_hotspot = |flags| {
        let advise = |error: &anyhow::Error| format!("{error:#}. {}", hotspot::INSTALL);
        let jdk = jdk.as_ref().map_err(advise)?;
        jdk.supports(flags).map_err(|error| advise(&error))?;
        Ok(Program::HotSpot(jdk.clone(), flags))
    };
    let rust_program = LazyCell::new(rust::build);
    let in_rust = |peer| match &*rust_program {
        Ok(program) => Ok(Program::Rust(program.clone(), peer)),
        Err(error) => Err(format!("{error:#}. {}", rust::INSTALL)),
    };
    let ours = collectors.iter().map(|&spec| Contender::new(spec.name, None, Program::Gclab(spec)));
    let mut contenders: Vec<_> = ours.collect();
    let mut missing: Vec<(&str, String)> = Vec::new();
    for &peer in peers {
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
            Peer::Rc => in_rust("rc"),
            Peer::GcArena => in_rust("gc-arena"),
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

    /// The layout of its objects, if it is one of HotSpot's collectors.
    pub fn layout(&self) -> Option<Layout> {
        match self.identity.peer? {
            Peer::Zgc => Some(Layout::Uncompressed),
            peer => peer.is_hotspot().then_some(Layout::Compressed),
        }
    }

    /// The contender that measures this one's live data, if this one has `layout`.
    pub fn live_data_probe(&self, layout: Layout) -> Option<Contender> {
        let Program::HotSpot(jdk, _) = &self.program else { return None };
        let program = Program::HotSpot(jdk.clone(), layout.on_serial());
        (self.layout() == Some(layout)).then(|| Contender::new(layout.name(), None, program))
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

    /// A run on HotSpot that prints its live data, and whose times mean nothing.
    pub fn measure_live_data(&self, job: &Job, limit: Duration) -> Result<(Outcome, Output)> {
        self.run_with(Some(hotspot::LIVE_DATA_SWITCH), job, 1, limit)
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
            Program::Rust(program, peer) => rust::command(program, peer, job, repeats),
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
