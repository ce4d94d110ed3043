//! What the default collector is meant to reach against the peers, and whether it does.

use gclab::collectors;

use super::contender::Peer;
use super::results::{BASE, Metric, Results, Row};
use crate::job::is_held_out;
use crate::table::{BLANK, Table, figure, times, verdict};

/// The least geometric mean of a peer's wall time over gclab's.
const WALL: [(Peer, f64); 6] = [
    (Peer::Serial, 2.5),
    (Peer::Parallel, 2.5),
    (Peer::G1, 2.5),
    (Peer::Shenandoah, 2.5),
    (Peer::Zgc, 2.5),
    (Peer::Boehm, 2.0),
];
/// The same for the total pause. The concurrent collectors do their work outside pauses.
const PAUSE: [(Peer, f64); 4] =
    [(Peer::Serial, 2.0), (Peer::Parallel, 2.0), (Peer::G1, 2.0), (Peer::Boehm, 2.0)];

pub struct Target {
    pub what: String,
    pub wanted: String,
    pub measured: String,
    /// `None` if it was not measured.
    pub met: Option<bool>,
}

pub fn print_table(collector: &str, targets: impl Iterator<Item = Target>) {
    let mut table = Table::new(["Target", "Wanted", "Measured", "Verdict"]);
    for target in targets {
        let verdict = target.met.map_or("not measured".into(), verdict);
        table.row([target.what, target.wanted, target.measured, verdict]);
    }
    table.print(&format!("Targets for {collector}"), 1);
}

pub fn print(results: &Results) {
    let wall = WALL.map(|(peer, least)| mean(results, "Wall time", Metric::Wall, peer, least));
    let pause = PAUSE.map(|(peer, least)| mean(results, "Total pause", Metric::Pause, peer, least));
    let fastest = results.tuned().map(|row| against_fastest(results, row));
    let memory = results.tuned().filter_map(resident);

    let name = results.contenders[BASE].name;
    print_table(name, wall.into_iter().chain(fastest).chain(pause).chain(memory));
    let scaled = results.size_factor != 1.0 || results.heap_factor != Some(1.0);
    if scaled || name != collectors::DEFAULT.name {
        println!(
            "The targets are set for the default collector, sizes and heaps; this run differs.\n"
        );
    }
}

fn mean(results: &Results, title: &str, metric: Metric, peer: Peer, least: f64) -> Target {
    let all = gclab_workloads::ALL.iter().filter(|workload| !is_held_out(workload.name)).count();
    let column = results.column(peer);
    // No workload may help gclab by dropping out of the mean.
    let finished = results.tuned().all(|row| row.failure(BASE).is_none());
    let met = |column| {
        if finished {
            let whole = results.mean(column, metric).filter(|mean| mean.of == all);
            whole.map(|mean| mean.ratio >= least)
        } else {
            Some(false)
        }
    };
    Target {
        what: format!("{title}, geometric mean: {} over gclab", peer.name()),
        wanted: format!("at least {least}x"),
        measured: column.map_or(BLANK.into(), |column| results.mean_text(column, metric, all)),
        met: column.and_then(met),
    }
}

fn against_fastest(results: &Results, row: &Row) -> Target {
    let ratio =
        |&(peer, _): &(Peer, f64)| Some((peer, row.ratio(results.column(peer)?, Metric::Wall)?));
    let fastest = WALL.iter().filter_map(ratio).min_by(|a, b| a.1.total_cmp(&b.1));
    let (measured, met) = match (row.failure(BASE), fastest) {
        (Some(failure), _) => (failure.into(), Some(false)),
        (None, Some((peer, ratio))) => {
            (format!("{} ({})", times(ratio), peer.name()), Some(ratio >= 1.0))
        }
        (None, None) => (BLANK.into(), None),
    };
    let what = format!("Wall time, {}: fastest peer over gclab", row.job.workload);
    Target { what, wanted: "at least 1x".into(), measured, met }
}

/// The worst round, against 1.1 times the limit and 32 MiB. A growing heap has no such target.
fn resident(row: &Row) -> Option<Target> {
    let most = 1.1 * row.job.heap_mib? as f64 + 32.0;
    let peak = row.samples(BASE, Metric::Resident).into_iter().reduce(f64::max);
    Some(Target {
        what: format!("Peak resident MiB, {}", row.job.workload),
        wanted: format!("at most {}", figure(most)),
        measured: peak.map_or(BLANK.into(), figure),
        met: peak.map(|peak| peak <= most),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Job;
    use crate::outcome::{Outcome, Repeat};
    use crate::peers::contender::Identity;

    /// The wall times of gclab, G1 and the floor, where 0 is a failure.
    fn results(rows: &[(&'static str, [f64; 3])]) -> Results {
        let outcome = |wall_ms| match wall_ms {
            0.0 => vec![Outcome::OutOfMemory],
            _ => vec![Outcome::Finished(vec![Repeat { wall_ms, ..Repeat::default() }])],
        };
        let row = |&(workload, times): &(_, [f64; 3])| Row {
            job: Job { workload, size: 1, seed: 1, heap_mib: Some(100) },
            checksum: None,
            outcomes: times.map(outcome).into(),
        };
        let peers = [None, Some(Peer::G1), Some(Peer::Bumpalo)];
        Results {
            contenders: peers.map(|peer| Identity { name: "", peer, jdk: None }).into(),
            rows: rows.iter().map(row).collect(),
            ..Results::default()
        }
    }

    fn wall(results: &Results, peer: Peer) -> (String, Option<bool>) {
        let target = mean(results, "", Metric::Wall, peer, 2.5);
        (target.measured, target.met)
    }

    #[test]
    fn a_mean_leaves_out_held_out_workloads_and_a_peers_failures() {
        let results = results(&[
            ("splay", [1.0, 2.0, 1.0]),
            ("gcbench", [1.0, 8.0, 1.0]),
            ("requests", [1.0, 0.0, 1.0]),
            ("versioned-map", [99.0, 1.0, 1.0]),
        ]);
        assert_eq!(wall(&results, Peer::G1), ("4.00x (2 of 8)".into(), None));
        assert_eq!(wall(&results, Peer::Boehm), (BLANK.into(), None));
    }

    #[test]
    fn a_mean_of_every_workload_has_a_verdict() {
        for (peer, met) in [(3.0, true), (2.0, false)] {
            let rows: Vec<_> =
                gclab_workloads::ALL.iter().map(|it| (it.name, [1.0, peer, 1.0])).collect();
            assert_eq!(wall(&results(&rows), Peer::G1).1, Some(met));
        }
    }

    #[test]
    fn a_failure_of_gclab_is_a_miss() {
        let results = results(&[("splay", [1.0, 9.0, 1.0]), ("gcbench", [0.0, 8.0, 1.0])]);
        assert_eq!(wall(&results, Peer::G1).1, Some(false));
        assert_eq!(against_fastest(&results, &results.rows[1]).met, Some(false));
    }

    #[test]
    fn the_floor_is_not_a_peer_to_beat() {
        let results = results(&[("binary-trees", [2.0, 3.0, 1.0])]);
        assert_eq!(against_fastest(&results, &results.rows[0]).measured, "1.50x (G1)");
    }
}
