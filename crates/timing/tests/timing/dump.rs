use std::time::Duration;

use gclab_timing::{Collection, Phase, PhaseTree, Snapshot};

use crate::fixture::{Young, busy_snapshot, filled, snapshot_of};

fn assert_clean(snapshot: &Snapshot) -> String {
    let dump = snapshot.to_string();
    assert!(!dump.contains("NaN") && !dump.contains("inf") && !dump.contains("EiB"), "{dump}");
    assert!(dump.lines().all(|line| line.len() <= 100 && line == line.trim_end()), "{dump}");
    dump
}

#[test]
fn every_figure_is_printed_in_its_stated_unit() {
    assert_eq!(assert_clean(&busy_snapshot()), include_str!("expected/dump.txt"));
}

#[test]
fn an_empty_window_of_no_length_prints_cleanly() {
    let mut snapshot = snapshot_of([]);
    snapshot.window.length = Duration::ZERO;
    assert!(assert_clean(&snapshot).lines().any(|line| line == "Total GC count: 0"));
}

#[test]
fn a_pause_of_zero_has_no_rates_or_shares() {
    let young = Young::declare();
    let snapshot = snapshot_of([Collection { pause: Duration::ZERO, ..young.collection(2) }]);
    let kind = &snapshot.kinds[0];
    assert_eq!((kind.mean_throughput, kind.last_throughput), (None, None));
    assert!(kind.phases.iter().all(|phase| phase.share.is_none()));
    assert!(assert_clean(&snapshot).contains("Total GC count: 1"));
}

#[test]
fn an_estimate_is_marked_as_one() {
    let sampled = Collection { promoted_is_estimate: true, ..Young::declare().collection(2) };
    assert!(
        assert_clean(&snapshot_of([sampled])).contains("about 512 KiB (estimated from a sample)")
    );
}

#[test]
fn long_names_and_long_pauses_stay_on_the_page() {
    let name = "A Phase Whose Name Leaves No Room At All For The Figures Beside It";
    let hour = Duration::from_secs(3600);
    let mut tree = PhaseTree::new("Full");
    let phase = tree.serial(Phase::PAUSE, name);
    let collection = || filled(tree.clone(), hour, |times| times.record_serial(phase, hour));
    let dump = assert_clean(&snapshot_of((0..1000).map(|_| collection())));
    assert!(dump.contains(name) && dump.contains("3600000000.000"), "{dump}");
}
