//! The figures that sum up a comparison: each gclab collector's speed against each peer's.

use serde::Serialize;

use super::contender::Peer;
use super::group::Group;
use super::huge_pages;
use super::mean::Mean;
use super::metric::Metric;
use super::results::{Heaps, Results, Row};
use crate::table::{BLANK, Table, figure, print_list, times};

/// A peer's wall time over a gclab collector's.
#[derive(Serialize)]
pub struct Speed {
    collector: &'static str,
    peer: &'static str,
    /// The mean in the common heap, and in the peer's own if it ran twice. A mean for which a
    /// workload did not finish is left out.
    means: Vec<Mean>,
}

pub fn speeds(results: &Results) -> Vec<Speed> {
    let speed = |base: usize, column: usize| {
        let mean = |&heaps| Mean::of(results, Group::All, column, base, heaps, Metric::Wall);
        Speed {
            collector: results.contenders[base].name,
            peer: results.contenders[column].name,
            means: results.heaps_of(column).iter().filter_map(mean).collect(),
        }
    };
    let against_peers = |base| rivals(results).map(move |column| speed(base, column));
    gclab_columns(results).flat_map(against_peers).collect()
}

pub fn print(results: &Results) {
    if rivals(results).next().is_none() {
        return;
    }
    let mut table =
        Table::new(["gclab", "Peer", "In", "Geometric mean", "Worst", "Best", "Workloads lost"]);
    for Speed { collector, peer, means } in speeds(results) {
        let mut row = |cells: [String; 5]| {
            table.row([collector.into(), peer.into()].into_iter().chain(cells));
        };
        if means.is_empty() {
            row([BLANK; 5].map(String::from));
        }
        for Mean { heaps, ratio, worst, best, losses } in means {
            let heaps = heaps.name().into();
            row([heaps, times(ratio), worst.to_string(), best.to_string(), losses.to_string()]);
        }
    }
    let (count, all) = (results.rows.len(), gclab_workloads::ALL.len());
    let scope = if count == all { format!("all {all}") } else { format!("only {count} of {all}") };
    table.print(&format!("Headline: a peer's wall time over gclab's, on {scope} workloads"), 3);

    let claims = gclab_columns(results).flat_map(|base| claims(results, base));
    print_list(claims.chain(enlargements(results)).chain(huge_pages::shortfalls(results)));
}

fn gclab_columns(results: &Results) -> impl Iterator<Item = usize> {
    results.columns().filter(|&column| results.contenders[column].peer.is_none())
}

/// The peers that the headline's table covers. A mean of fewer workloads would not compare.
fn rivals(results: &Results) -> impl Iterator<Item = usize> {
    results.peer_columns(Peer::has_every_workload)
}

fn claims(results: &Results, base: usize) -> impl Iterator<Item = String> {
    let claim = |group, family| {
        speed_claim(results, group, base, &results.peer_columns(family).collect::<Vec<_>>())
    };
    let rust = claim(Group::RustPeers, Peer::is_rust)
        .map(|claim| format!("On the {}: {claim}", Group::RustPeers.label(results)));
    let boehm = claim(Group::All, |peer| peer == Peer::Boehm);
    let hotspot = claim(Group::All, Peer::is_hotspot);
    [hotspot, boehm, rust, pause_claim(results, base)].into_iter().flatten()
}

/// How fast `base` is against a family of peers, each in the heaps that are better for it.
fn speed_claim(results: &Results, group: Group, base: usize, columns: &[usize]) -> Option<String> {
    let name = |column: usize| results.contenders[column].name;
    let peers = columns.iter().map(|&column| name(column)).collect::<Vec<_>>().join(", ");
    let mean =
        |&column| Some((name(column), Mean::least(results, group, column, base, Metric::Wall)?));
    let Some(means) = columns.iter().map(mean).collect::<Option<Vec<_>>>() else {
        return Some(format!("{} against {peers}: a workload did not finish.", name(base)));
    };
    let least = |key: fn(&Mean) -> f64| means.iter().min_by(|a, b| key(&a.1).total_cmp(&key(&b.1)));
    let (low, high) = (least(|mean| mean.ratio)?, least(|mean| -mean.ratio)?);
    let (worst, best) = (least(|mean| mean.worst.ratio)?, least(|mean| -mean.best.ratio)?);
    let speed = match means.len() {
        1 => times(low.1.ratio),
        _ => format!("{} ({}) to {} ({})", times(low.1.ratio), low.0, times(high.1.ratio), high.0),
    };
    let twice = columns.iter().any(|&column| results.ran_twice(column));
    let heaps = if twice { ", each in the heaps that are better for it" } else { "" };
    Some(format!(
        "{} is {speed} as fast as {peers}{heaps}. Workloads range from {} ({}) to {} ({}).",
        name(base),
        worst.1.worst,
        worst.0,
        best.1.best,
        best.0
    ))
}

fn pause_claim(results: &Results, base: usize) -> Option<String> {
    let longest = |row: &Row| {
        Some((row.trial(base, Heaps::Common).median(Metric::LongestPause)?, row.job.workload))
    };
    let mut pauses: Vec<_> = results.rows.iter().map(longest).collect::<Option<_>>()?;
    pauses.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (least, most) = (pauses.first()?, pauses.last()?);
    Some(format!(
        "The longest pause of {} ranges from {} ms ({}) to {} ms ({}).",
        results.contenders[base].name,
        figure(least.0),
        least.1,
        figure(most.0),
        most.1
    ))
}

/// A sentence for each time that a peer finished only in a larger heap than it was first given.
fn enlargements(results: &Results) -> Vec<String> {
    let mut notes = Vec::new();
    for row in &results.rows {
        for (entry, contender) in row.entries.iter().zip(&results.contenders) {
            for trial in entry.trials().filter(|trial| trial.failure().is_none()) {
                if let Some((first, needed)) = trial.too_small_mib.first().zip(trial.heap_mib) {
                    notes.push(format!(
                        "{} ran out of memory on {} in {first} MiB. Its time is from {needed} MiB.",
                        contender.name, row.job.workload
                    ));
                }
            }
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::{G1, results};
    use crate::peers::results::BASE;

    #[test]
    fn a_claim_spans_its_peers_and_their_workloads() {
        let mut results = results(&[("splay", [1.0, 8.0, 9.0]), ("gcbench", [2.0, 1.0, 2.0])]);
        results.contenders[2].name = "ZGC";
        let expected = "immix is 2.00x (G1) to 3.00x (ZGC) as fast as G1, ZGC. \
                        Workloads range from gcbench 0.50x (G1) to splay 9.00x (ZGC).";
        assert_eq!(speed_claim(&results, Group::All, BASE, &[G1, 2]).unwrap(), expected);
        assert_eq!(speed_claim(&results, Group::All, BASE, &[]), None);
    }

    #[test]
    fn a_failure_leaves_no_claim() {
        let results = results(&[("splay", [1.0, 8.0, 1.0]), ("gcbench", [1.0, 0.0, 1.0])]);
        let expected = "immix against G1: a workload did not finish.";
        assert_eq!(speed_claim(&results, Group::All, BASE, &[G1]).unwrap(), expected);
    }

    #[test]
    fn the_floor_is_not_in_the_headline() {
        let speeds = speeds(&results(&[("binary-trees", [1.0; 3])]));
        assert_eq!(speeds.iter().map(|speed| speed.peer).collect::<Vec<_>>(), ["G1"]);
    }
}
