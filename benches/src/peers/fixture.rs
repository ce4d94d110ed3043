//! Made-up results for the unit tests.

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
        let mut row = Row::new(Job { workload, size: 1, seed: 1, heap_mib: Some(100) }, 3);
        for (entry, wall_ms) in row.entries.iter_mut().zip(times) {
            entry.common_heap = trial(wall_ms);
        }
        row
    };
    let identity =
        |peer: Option<Peer>| Identity { name: peer.map_or("immix", Peer::name), peer, jdk: None };
    Results {
        contenders: [None, Some(Peer::G1), Some(Peer::Bumpalo)].map(identity).into(),
        rows: rows.iter().map(row).collect(),
        ..Results::default()
    }
}
