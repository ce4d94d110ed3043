//! Made-up results for the unit tests.

use clap::ValueEnum;

use super::contender::{Identity, Peer};
use super::results::{Results, Row};
use super::trial::Trial;
use crate::job::Job;
use crate::outcome::{Outcome, Repeat};

/// The column of G1 in [`results`].
pub const G1: usize = 1;

pub fn finished(wall_ms: f64) -> Outcome {
    Outcome::Finished(vec![Repeat { wall_ms, ..Repeat::default() }])
}

/// One round, which is a failure if its time is 0.
pub fn trial(wall_ms: f64) -> Trial {
    let round = if wall_ms == 0.0 { Outcome::OutOfMemory } else { finished(wall_ms) };
    Trial { rounds: vec![round], ..Trial::new(Some(100)) }
}

/// The wall times of gclab, G1 and the floor on each workload.
pub fn results(rows: &[(&'static str, [f64; 3])]) -> Results {
    let row = |&(workload, times): &(_, [f64; 3])| {
        let mut row = Row::new(job(workload), 3);
        for (entry, wall_ms) in row.entries.iter_mut().zip(times) {
            entry.common_heap = trial(wall_ms);
        }
        row
    };
    Results {
        contenders: [None, Some(Peer::G1), Some(Peer::Bumpalo)].map(identity).into(),
        rows: rows.iter().map(row).collect(),
        ..Results::default()
    }
}

/// Every workload on every peer that has it. gclab takes 1 ms on each, and the peers `peer_ms`.
pub fn complete(peer_ms: f64) -> Results {
    let peers = Peer::value_variants().iter().copied().map(Some);
    let contenders: Vec<_> = std::iter::once(None).chain(peers).map(identity).collect();
    let row = |workload| {
        let mut row = Row::new(job(workload), contenders.len());
        for (entry, contender) in row.entries.iter_mut().zip(&contenders) {
            if contender.has(workload) {
                entry.common_heap = trial(contender.peer.map_or(1.0, |_| peer_ms));
            }
        }
        row
    };
    let rows = gclab_workloads::ALL.iter().map(|workload| row(workload.name)).collect();
    Results { contenders, rows, ..Results::default() }
}

fn job(workload: &'static str) -> Job {
    Job { workload, size: 1, seed: 1, heap_mib: Some(100) }
}

fn identity(peer: Option<Peer>) -> Identity {
    Identity { name: peer.map_or("immix", Peer::name), peer, jdk: None }
}
