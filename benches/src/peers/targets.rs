//! What the default collector is meant to reach against the peers, and whether it does.
//!
//! A peer that ran in two heaps is judged in the one that is better for it.

use clap::ValueEnum;
use gclab::collectors;

use super::contender::Peer;
use super::group::Group;
use super::mean::Mean;
use super::metric::Metric;
use super::results::{BASE, Heaps, Results, Row};
use crate::profile;
use crate::table::{BLANK, Table, figure, print_list, times, verdict};

/// HotSpot's collectors that move objects only in pauses.
const THROUGHPUT: &[Peer] = &[Peer::Serial, Peer::Parallel, Peer::G1];
const HOTSPOT: &[Peer] = &[Peer::Serial, Peer::Parallel, Peer::G1, Peer::Shenandoah, Peer::Zgc];

/// The least geometric mean, over a group, of each of some peers' figures over gclab's.
const MEANS: [(Metric, Group, &[Peer], f64); 7] = [
    (Metric::Wall, Group::Ordinary, THROUGHPUT, 1.5),
    (Metric::Wall, Group::HeldOutOrdinary, THROUGHPUT, 1.5),
    (Metric::Wall, Group::FirstEight, HOTSPOT, 3.0),
    (Metric::Wall, Group::FirstEight, &[Peer::Boehm], 2.0),
    (Metric::Wall, Group::RustPeers, &[Peer::Rc, Peer::GcArena], 2.0),
    // Shenandoah and ZGC do their work outside pauses.
    (Metric::Pause, Group::All, THROUGHPUT, 2.0),
    (Metric::Pause, Group::All, &[Peer::Boehm], 2.0),
];

pub struct Target {
    pub what: String,
    pub wanted: String,
    pub measured: String,
    /// `None` if not all of it was measured.
    pub met: Option<bool>,
}

pub fn print_table(collector: &str, targets: impl Iterator<Item = Target>) {
    let mut table = Table::new(["Target", "Wanted", "Measured", "Verdict"]);
    for target in targets {
        let verdict = target.met.map_or("no verdict".into(), verdict);
        table.row([target.what, target.wanted, target.measured, verdict]);
    }
    table.print(&format!("Targets for {collector}"), 1);
}

pub fn print(results: &Results) {
    let means = MEANS.into_iter().flat_map(|(metric, group, peers, least)| {
        peers.iter().map(move |&peer| mean(results, group, BASE, metric, peer, least))
    });
    let (fastest, misses) = against_fastest(results);
    let memory = results.rows.iter().filter_map(resident);

    let name = results.contenders[BASE].name;
    print_table(name, std::iter::once(fastest).chain(means).chain(memory));
    print_list(misses);
    let scaled = results.size_factor != 1.0 || results.heap_factor != Some(1.0);
    if scaled || name != collectors::DEFAULT.name || results.profile != profile::DEPENDENT {
        println!(
            "The targets are set for the default collector, sizes and heaps, and for the profile \
             `{}`; this run differs.\n",
            profile::DEPENDENT
        );
    }
}

/// The target that the mean of a peer's figures over those of `base` is at `least` so much.
pub fn mean(
    results: &Results,
    group: Group,
    base: usize,
    metric: Metric,
    peer: Peer,
    least: f64,
) -> Target {
    let column = results.column(peer);
    let mean = column.and_then(|column| Mean::least(results, group, column, base, metric));
    let failed = group.rows(results).any(|row| row.trial(base, Heaps::Common).failure().is_some());
    let met = if failed { column.map(|_| false) } else { mean.map(|mean| mean.ratio >= least) };
    Target {
        what: format!(
            "{}, mean of {}: {} over gclab",
            metric.name(),
            group.label(results),
            peer.name()
        ),
        wanted: format!("at least {least}x"),
        measured: mean.map_or(BLANK.into(), |mean| mean.with_range()),
        met: met.filter(|_| group.is_complete(results)),
    }
}

/// The target that neither a HotSpot collector nor Boehm is faster on any workload, and a sentence
/// for each workload that misses it.
fn against_fastest(results: &Results) -> (Target, Vec<String>) {
    let (mut ratios, mut misses) = (Vec::new(), Vec::new());
    for row in &results.rows {
        if let Some(failure) = row.trial(BASE, Heaps::Common).failure() {
            misses.push(format!("Missed on {}: {failure}.", row.label()));
        } else if let Some((peer, ratio)) = fastest_peer(results, row) {
            ratios.push(ratio);
            if ratio < 1.0 {
                misses.push(format!("Missed on {}: {} against {peer}.", row.label(), times(ratio)));
            }
        }
    }
    let mut rivals = Peer::value_variants().iter().filter(|peer| peer.has_every_workload());
    let has_rivals = rivals.all(|&peer| results.column(peer).is_some());
    let complete = Group::All.is_complete(results) && has_rivals;
    let worst = ratios.into_iter().reduce(f64::min);
    let target = Target {
        what: format!(
            "Wall time, each workload ({}): fastest of HotSpot and Boehm over gclab",
            Group::All.coverage(results)
        ),
        wanted: "at least 1x".into(),
        measured: worst.map_or(BLANK.into(), |worst| {
            format!("{} at worst; {} missed", times(worst), misses.len())
        }),
        met: complete.then_some(misses.is_empty()),
    };
    (target, misses)
}

/// The fastest of HotSpot's collectors and Boehm on one workload, and its time over gclab's.
fn fastest_peer(results: &Results, row: &Row) -> Option<(&'static str, f64)> {
    let ratio = |column: usize| {
        Some((results.contenders[column].name, row.least_ratio(column, BASE, Metric::Wall)?))
    };
    let ratios = results.peer_columns(Peer::has_every_workload).filter_map(ratio);
    ratios.min_by(|a, b| a.1.total_cmp(&b.1))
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
    use crate::peers::fixture::{G1, complete, results, trial};

    fn wall(results: &Results, group: Group, peer: Peer) -> (String, Option<bool>) {
        let target = mean(results, group, BASE, Metric::Wall, peer, 2.5);
        (target.measured, target.met)
    }

    #[test]
    fn a_mean_of_some_workloads_has_no_verdict() {
        let results = results(&[("splay", [1.0, 2.0, 1.0]), ("gcbench", [1.0, 8.0, 1.0])]);
        let expected = ("4.00x (2.00x to 8.00x)".into(), None);
        assert_eq!(wall(&results, Group::FirstEight, Peer::G1), expected);
        assert_eq!(wall(&results, Group::FirstEight, Peer::Boehm), (BLANK.into(), None));
        assert_eq!(wall(&results, Group::Ordinary, Peer::G1), (BLANK.into(), None));
    }

    #[test]
    fn a_mean_of_a_whole_group_has_a_verdict() {
        for (peer_ms, met) in [(3.0, true), (2.0, false)] {
            let mut results = complete(peer_ms);
            results.rows.retain(|row| row.ordinary);
            assert_eq!(wall(&results, Group::Ordinary, Peer::G1).1, Some(met));
            assert_eq!(wall(&results, Group::HeldOutOrdinary, Peer::G1).1, Some(met));
            assert_eq!(wall(&results, Group::RustPeers, Peer::Rc).1, None);
            assert_eq!(against_fastest(&results).0.met, None);
        }
    }

    #[test]
    fn a_failure_of_gclab_misses_the_targets_of_its_groups() {
        let mut results = complete(3.0);
        results.rows[0].entries[BASE].common_heap = trial(0.0);
        assert_eq!(wall(&results, Group::RustPeers, Peer::Rc).1, Some(false));
        assert_eq!(wall(&results, Group::Ordinary, Peer::G1).1, Some(true));
        let (target, misses) = against_fastest(&results);
        assert_eq!(target.met, Some(false));
        assert_eq!(misses, ["Missed on binary-trees: out of memory."]);
    }

    #[test]
    fn a_peer_that_is_faster_in_its_own_heap_is_the_one_to_beat() {
        let mut results = results(&[("splay", [2.0, 3.0, 1.0])]);
        results.rows[0].entries[G1].own_heap = Some(trial(1.0));
        assert_eq!(against_fastest(&results).1, ["Missed on splay: 0.50x against G1."]);
    }

    #[test]
    fn only_hotspot_and_boehm_must_be_beaten_on_every_workload() {
        let mut results = complete(3.0);
        for peer in [Peer::Rc, Peer::GcArena, Peer::Bumpalo] {
            let column = results.column(peer).unwrap();
            results.rows[0].entries[column].common_heap = trial(0.5);
        }
        let (target, _) = against_fastest(&results);
        assert_eq!(
            (target.measured.as_str(), target.met),
            ("3.00x at worst; 0 missed", Some(true))
        );

        results.contenders.retain(|contender| contender.peer != Some(Peer::Boehm));
        assert_eq!(against_fastest(&results).0.met, None);
    }
}
