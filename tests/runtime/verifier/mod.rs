//! A broken collector is reported, with the bad object and its path, and harms nothing else.

mod panicking;

use gclab::{Array, Mutator, Nil, Root};

use crate::faulty::{self, Fault};
use crate::support::*;

const PATH_TO_THE_LEAF: &str =
    "reached by: Local Roots[1] -> Array<Option<Node>> at # [1] -> Node at # .last";

/// Builds an array whose middle element has a leaf in its last field, collects, and goes on.
fn program(m: &mut Mutator) {
    let _first: Root<Option<Node>> = m.root(Nil);
    let array = Array::<Option<Node>>::new(m, 3, Nil).unwrap().root();
    for id in [1, 2] {
        let child = leaf(m, id).root();
        let parent = Node::new(m, Nil, 0, &child).unwrap();
        array.get(parent.mutator()).set(1, parent);
        drop(child);
        churn(m, 20);
        m.collect();
    }
    assert_eq!(array.get(m).get(1).and_then(|parent| parent.last()).map(|leaf| leaf.id()), Some(2));
}

/// `text` with `#` for each address.
fn without_addresses(text: &str) -> String {
    let mut parts = text.split("0x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + "#" + part.trim_start_matches(|digit: char| digit.is_ascii_hexdigit())
    })
}

/// Checks that the report has these parts, and that the heap then refuses to go on.
fn assert_reported(fault: Fault, parts: &'static [&'static str]) {
    watchdog(move || {
        let m = &mut attach(faulty::heap(fault, 1).verify(true));
        let report = without_addresses(&panic_message(|| program(m)));
        parts.iter().for_each(|part| assert_contains(&report, part));
        assert_contains(&panic_message(|| m.collect()), "the heap is unusable");
        assert_contains(&panic_message(|| leaf(m, 0).id()), "the heap is unusable");
    });
}

#[test]
fn the_collector_without_a_fault_passes() {
    let m = &mut attach(faulty::heap(Fault::None, 1).verify(true));
    program(m);
    assert_eq!(live_objects(m), 0);
}

#[test]
fn a_missed_root_is_reported() {
    let parts = &["after GC(0): a root refers to #, which has been freed", "by: Local Roots[1]"];
    assert_reported(Fault::MissesRoots, parts);
}

#[test]
fn a_missed_last_field_is_reported() {
    let parts = &[".last of the Node at # refers to #, which has been freed", PATH_TO_THE_LEAF];
    assert_reported(Fault::MissesLastField, parts);
}

#[test]
fn an_unforwarded_slot_is_reported() {
    let parts = &[".last of the Node at # refers to #", "was forwarded to #", PATH_TO_THE_LEAF];
    assert_reported(Fault::LeavesSlotUnforwarded, parts);
}

#[test]
fn a_lost_reference_is_reported() {
    let parts = &["held the Node at # before the collection, but now holds null", PATH_TO_THE_LEAF];
    assert_reported(Fault::ClearsLastField, parts);
}

#[test]
fn a_wild_reference_is_reported() {
    assert_reported(Fault::ScribblesOnLastField, &["is outside the heap", PATH_TO_THE_LEAF]);
}

#[test]
fn freeing_a_live_object_is_reported() {
    assert_reported(Fault::FreesLastCopy, &["which has been freed", PATH_TO_THE_LEAF]);
}

#[test]
fn a_damaged_payload_is_reported() {
    assert_reported(Fault::DamagesLastCopy, &[".id of the Node at # changed", PATH_TO_THE_LEAF]);
}

#[test]
fn too_low_a_count_is_reported() {
    assert_reported(Fault::Undercounts, &["reports 2 objects, but 3 are reachable"]);
}

#[test]
fn an_old_object_that_no_barrier_watches_is_reported() {
    let parts = &["the Array<Option<Node>> at # is old", "neither watches", "by: Local Roots[1]"];
    assert_reported(Fault::HasNoBarrier, parts);
}

#[test]
fn a_store_that_the_barrier_missed_is_reported() {
    let parts = &[
        "before GC(1): the Array<Option<Node>> at # is old and its [1] refers to the young object",
        "not in the remembered set",
        "by: Local Roots[1]",
    ];
    assert_reported(Fault::RemembersNothing, parts);
}

#[test]
fn handing_out_a_live_object_is_reported() {
    let parts = &["the Array<Option<Node>> at # is live", "handed out", "by: Local Roots[1]"];
    assert_reported(Fault::HandsOutSurvivors, parts);
}

#[test]
fn handing_out_memory_twice_is_reported() {
    assert_reported(Fault::HandsOutTwice, &["handed out #..# twice"]);
}

#[test]
fn handing_out_memory_beyond_the_heap_is_reported() {
    assert_reported(Fault::HandsOutBeyondTheHeap, &["the collector was asked for", "handed out"]);
}

#[test]
fn a_long_path_is_shown_as_its_two_ends() {
    watchdog(|| {
        let m = &mut attach(faulty::heap(Fault::DamagesLastCopy, 8).verify(true));
        let _list = List::new(m, 100_000);
        let report = without_addresses(&panic_message(|| m.collect()));
        assert_contains(&report, "reached by: Local Roots[0] -> Node at # .last");
        assert_contains(&report, ".last -> (99989 more) -> Node");
        assert!(report.ends_with("Node at # .id") && report.len() < 500, "{report}");
    });
}
