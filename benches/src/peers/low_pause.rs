//! What the concurrent collector is meant to reach against the peers, and whether it does.

use gclab::collectors::CONCURRENT;
use gclab_compare::statistics::{geometric_mean, ratio};

use super::contender::Peer;
use super::results::{Metric, Results, Row};
use super::targets::{Target, print_table};
use crate::table::{BLANK, figure, times};

/// The least geometric mean of a peer's wall time over the collector's.
const WALL: [(Peer, f64); 3] = [(Peer::Zgc, 2.0), (Peer::Shenandoah, 2.0), (Peer::G1, 1.0)];
/// The least ratio of G1's longest pause to the collector's.
const LONGEST_PAUSE: f64 = 10.0;
const P99_PAUSE_MS: f64 = 1.0;

pub fn print_targets(results: &Results) {
    let Some(own) = results.own_column(CONCURRENT.name) else { return };
    let over_own = |row: &Row, peer, metric| {
        ratio(row.median(results.column(peer)?, metric)?, row.median(own, metric)?)
    };
    let wall = WALL.map(|(peer, least)| {
        // A workload that either fails leaves the mean unmeasured.
        let ratios: Option<Vec<_>> =
            results.tuned().map(|row| over_own(row, peer, Metric::Wall)).collect();
        let what = format!("Wall time, geometric mean: {} over gclab", peer.name());
        at_least(what, least, ratios.and_then(|ratios| geometric_mean(&ratios)))
    });
    let longest = results.tuned().map(|row| {
        let what = format!("Longest pause, {}: G1 over gclab", row.job.workload);
        at_least(what, LONGEST_PAUSE, over_own(row, Peer::G1, Metric::LongestPause))
    });
    let p99 = results.tuned().map(|row| {
        let p99 = row.median(own, Metric::PauseP99);
        Target {
            what: format!("Pause p99 in ms, {}", row.job.workload),
            wanted: format!("under {P99_PAUSE_MS}"),
            measured: p99.map_or(BLANK.into(), figure),
            met: p99.map(|p99| p99 < P99_PAUSE_MS),
        }
    });
    print_table(CONCURRENT.name, wall.into_iter().chain(longest).chain(p99));
}

pub fn print_step_targets(results: &Results) {
    let Some(own) = results.own_column(CONCURRENT.name) else { return };
    let peers = || results.columns().filter(|&column| results.contenders[column].peer.is_some());
    let targets = results.rows.iter().flat_map(|row| {
        [Metric::StepP9999, Metric::LongestStep].map(|metric| {
            let best = peers().filter_map(|column| row.median(column, metric)).reduce(f64::min);
            let what = format!("{}, {}: best peer over gclab", metric.title(), row.job.workload);
            at_least(what, 1.0, best.zip(row.median(own, metric)).and_then(|(a, b)| ratio(a, b)))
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
