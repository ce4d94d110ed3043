//! What the default collector is meant to reach against the peers, and whether it does.
//!
//! A peer that ran in two heaps is judged in the one that is better for it.

use gclab::collectors;

use super::contender::Peer;
use super::mean::Mean;
use super::metric::Metric;
use super::results::{BASE, Heaps, Results, Row};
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
    let wall =
        WALL.map(|(peer, least)| mean(results, BASE, "Wall time", Metric::Wall, peer, least));
    let pause =
        PAUSE.map(|(peer, least)| mean(results, BASE, "Total pause", Metric::Pause, peer, least));
    let fastest = results.rows.iter().map(|row| against_fastest(results, row));
    let memory = results.rows.iter().filter_map(resident);

    let name = results.contenders[BASE].name;
    print_table(name, wall.into_iter().chain(fastest).chain(pause).chain(memory));
    let scaled = results.size_factor != 1.0 || results.heap_factor != Some(1.0);
    if scaled || name != collectors::DEFAULT.name {
        println!(
            "The targets are set for the default collector, sizes and heaps; this run differs.\n"
        );
    }
}

/// The target that the mean of a peer's figures over those of `base` is at `least` so much.
pub fn mean(
    results: &Results,
    base: usize,
    title: &str,
    metric: Metric,
    peer: Peer,
    least: f64,
) -> Target {
    let column = results.column(peer);
    let mean = column.and_then(|column| Mean::least(results, column, base, metric));
    let failed = results.entries(base).any(|entry| entry.common_heap.failure().is_some());
    let met = if failed {
        column.map(|_| false)
    } else {
        mean.filter(|_| results.has_every_workload()).map(|mean| mean.ratio >= least)
    };
    Target {
        what: format!(
            "{title}, geometric mean of {}: {} over gclab",
            results.rows.len(),
            peer.name()
        ),
        wanted: format!("at least {least}x"),
        measured: mean.map_or(BLANK.into(), |mean| mean.with_range()),
        met,
    }
}

fn against_fastest(results: &Results, row: &Row) -> Target {
    let ratio = |&(peer, _): &(Peer, f64)| {
        Some((peer, row.least_ratio(results.column(peer)?, BASE, Metric::Wall)?))
    };
    let fastest = WALL.iter().filter_map(ratio).min_by(|a, b| a.1.total_cmp(&b.1));
    let (measured, met) = match (row.trial(BASE, Heaps::Common).failure(), fastest) {
        (Some(failure), _) => (failure.into(), Some(false)),
        (None, Some((peer, ratio))) => {
            (format!("{} ({})", times(ratio), peer.name()), Some(ratio >= 1.0))
        }
        (None, None) => (BLANK.into(), None),
    };
    let what = format!("Wall time, {}: fastest peer over gclab", row.label());
    Target { what, wanted: "at least 1x".into(), measured, met }
}

/// The worst round, against 1.1 times the limit and 32 MiB. A growing heap has no such target.
fn resident(row: &Row) -> Option<Target> {
    let most = 1.1 * row.job.heap_mib? as f64 + 32.0;
    let peak =
        row.trial(BASE, Heaps::Common).samples(Metric::Resident).into_iter().reduce(f64::max);
    Some(Target {
        what: format!("Peak resident MiB, {}", row.label()),
        wanted: format!("at most {}", figure(most)),
        measured: peak.map_or(BLANK.into(), figure),
        met: peak.map(|peak| peak <= most),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::{G1, results, trial};

    fn wall(results: &Results, peer: Peer) -> (String, Option<bool>) {
        let target = mean(results, BASE, "", Metric::Wall, peer, 2.5);
        (target.measured, target.met)
    }

    #[test]
    fn a_mean_of_some_workloads_has_no_verdict() {
        let results = results(&[("splay", [1.0, 2.0, 1.0]), ("gcbench", [1.0, 8.0, 1.0])]);
        assert_eq!(wall(&results, Peer::G1), ("4.00x (2.00x to 8.00x)".into(), None));
        assert_eq!(wall(&results, Peer::Boehm), (BLANK.into(), None));
    }

    #[test]
    fn a_peer_that_is_faster_in_its_own_heap_is_the_one_to_beat() {
        let mut results = results(&[("splay", [2.0, 3.0, 1.0])]);
        results.rows[0].entries[G1].own_heap = Some(trial(1.0));
        assert_eq!(against_fastest(&results, &results.rows[0]).met, Some(false));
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
