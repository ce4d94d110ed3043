//! What the concurrent collector is meant to reach against the peers, and whether it does.

use gclab::collectors::CONCURRENT;

use super::contender::Peer;
use super::group::Group;
use super::metric::Metric;
use super::results::{Heaps, Results};
use super::targets::{self, Target, print_table};
use crate::table::{BLANK, figure, times};

/// The least geometric mean of a peer's wall time over the collector's.
const WALL: [(Peer, f64); 3] = [(Peer::Zgc, 2.0), (Peer::Shenandoah, 2.0), (Peer::G1, 1.0)];
/// The least ratio of G1's longest pause to the collector's.
const LONGEST_PAUSE: f64 = 10.0;
const P99_PAUSE_MS: f64 = 1.0;

pub fn print_targets(results: &Results) {
    let Some(base) = results.gclab_column(CONCURRENT.name) else { return };
    let wall = WALL
        .map(|(peer, least)| targets::mean(results, Group::All, base, Metric::Wall, peer, least));
    let longest = results.rows.iter().map(|row| {
        let what = format!("Longest pause, {}: G1 over gclab", row.label());
        let ratio = |g1| row.least_ratio(g1, base, Metric::LongestPause);
        at_least(what, LONGEST_PAUSE, results.column(Peer::G1).and_then(ratio))
    });
    let p99 = results.rows.iter().map(|row| {
        let p99 = row.trial(base, Heaps::Common).median(Metric::PauseP99);
        Target {
            what: format!("Pause p99 in ms, {}", row.label()),
            wanted: format!("under {P99_PAUSE_MS}"),
            measured: p99.map_or(BLANK.into(), figure),
            met: p99.map(|p99| p99 < P99_PAUSE_MS),
        }
    });
    print_table(CONCURRENT.name, wall.into_iter().chain(longest).chain(p99));
}

pub fn print_step_targets(results: &Results) {
    let Some(base) = results.gclab_column(CONCURRENT.name) else { return };
    let peers = || results.columns().filter(|&column| results.contenders[column].peer.is_some());
    let targets = results.rows.iter().flat_map(|row| {
        [Metric::StepP9999, Metric::LongestStep].map(|metric| {
            let ratios = peers().filter_map(|column| row.least_ratio(column, base, metric));
            let what = format!("{}, {}: best peer over gclab", metric.title(), row.label());
            at_least(what, 1.0, ratios.reduce(f64::min))
        })
    });
    print_table(CONCURRENT.name, targets);
}

fn at_least(what: String, least: f64, ratio: Option<f64>) -> Target {
    Target {
        what,
        wanted: format!("at least {least}x"),
        measured: ratio.map_or(BLANK.into(), times),
        met: ratio.map(|ratio| ratio >= least),
    }
}
