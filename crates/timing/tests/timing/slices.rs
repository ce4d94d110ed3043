//! A table laid out in time.

use gclab_timing::{Phase, PhaseTree, Slice};

use crate::fixture::{Young, filled, us};

/// Each name, worker, start and end, in microseconds.
fn places(slices: &[Slice]) -> Vec<(&str, Option<usize>, u128, u128)> {
    slices
        .iter()
        .map(|it| (it.name, it.worker, it.start.as_micros(), it.end().as_micros()))
        .collect()
}

#[test]
fn phases_lie_end_to_end_and_workers_start_when_they_did() {
    let collection = Young::declare().collection(3);
    let slices = collection.phases.slices(collection.pause);
    let expected = [
        ("Pre Evacuate Collection Set", None, 0, 50),
        ("Time To Safepoint", None, 0, 30),
        ("Evacuate Collection Set", None, 50, 1853),
        ("Evacuate Collection Set", Some(0), 60, 1700),
        ("Evacuate Collection Set", Some(1), 100, 1800),
        ("Ext Root Scanning", Some(0), 60, 160),
        ("Local Roots", Some(0), 60, 140),
        ("Object Copy", Some(0), 160, 1672),
        ("Object Copy", Some(1), 100, 1768),
        ("Post Evacuate Collection Set", None, 1853, 1891),
        ("Reference Processing", None, 1853, 1873),
    ];
    assert_eq!(places(&slices), expected);
    assert_eq!(slices[8].counters, [("Copied Objects", 44100)]);
}

#[test]
fn a_section_moves_to_hold_its_visits_but_leaves_room_for_later_phases() {
    let starts = [1000, 620].map(|pause| {
        let mut tree = PhaseTree::new("Full");
        let [mark, sweep] = ["Mark", "Sweep"].map(|name| tree.serial(Phase::PAUSE, name));
        tree.parallel(mark, "Object Marking");
        let collection = filled(tree, us(pause), |times| {
            times.record_serial(mark, us(100));
            times.record_visit(mark, 0, us(510)..us(600));
            times.record_serial(sweep, us(50));
        });
        places(&collection.phases.slices(us(pause))).iter().map(|it| it.2).collect::<Vec<_>>()
    });
    assert_eq!(starts, [[500, 510, 600], [470, 510, 570]]);
}
