//! The kit catches a broken collector, points at its fault, and gives a short script that shows it.

use std::time::Duration;

use gclab_check::script::Script;
use gclab_check::{CHECKS, Check, FaultKind, Kit, Status};

use crate::faulty::{FAULTY, Fault};
use crate::support::*;

fn kit(fault: Fault) -> Kit {
    Kit::new(FAULTY).set("fault", fault.name()).timeout(WATCHDOG / 10)
}

fn found_by(check: &str, kit: Kit) -> gclab_check::Fault {
    kit.check(Check::named(check).unwrap()).fault.expect("it passed")
}

/// Checks which check is the first to fail, what it says, and that its script has at most `steps`.
fn assert_caught(fault: Fault, check: &str, steps: usize, parts: &[&str]) {
    let mut verdicts = CHECKS.iter().map(|check| kit(fault).check(check));
    let verdict = verdicts.find(|verdict| verdict.status == Status::Failed).expect("it passed");
    let found = verdict.fault.unwrap();
    println!("{}: {found}", verdict.check);
    assert_eq!(verdict.check, check);
    parts.iter().for_each(|part| assert_contains(&found.to_string(), part));

    let script: Script = found.script.as_ref().unwrap().parse().unwrap();
    assert!(script.steps().len() <= steps);
    let again = kit(fault).replay(&script).unwrap_err();
    assert_eq!((again.kind, again.line), (found.kind, found.line));
    assert_eq!(kit(Fault::None).replay(&script), Ok(()));
}

#[test]
fn the_collector_without_a_fault_passes() {
    kit(Fault::None).run().assert_passed();
}

#[test]
fn a_missed_root_is_caught() {
    let parts = ["A is reachable, but was freed", "the root of A", "missed this root"];
    assert_caught(Fault::MissesRoots, "roots", 2, &parts);
}

#[test]
fn a_missed_kind_of_root_is_caught() {
    assert_caught(Fault::MissesStackRoots, "roots", 3, &["stack[0]", "missed this root"]);
}

#[test]
fn a_missed_last_field_is_caught() {
    let parts = ["B.right", "reached by: the root of B -> B.right", "missed the last slot of B"];
    assert_caught(Fault::MissesLastField, "fields", 3, &parts);
}

#[test]
fn a_slot_that_is_not_updated_is_caught() {
    assert_caught(
        Fault::LeavesSlotUnforwarded,
        "fields",
        3,
        &["A was moved", "B.right was not updated"],
    );
}

#[test]
fn copying_without_forwarding_is_caught() {
    let parts = ["A has become two objects", "leave a forwarding pointer"];
    assert_caught(Fault::NeverForwards, "sharing", 3, &parts);
}

#[test]
fn tracing_data_is_caught() {
    let parts = ["the data in A has changed", "only the words in `Object::slots`"];
    assert_caught(Fault::TracesData, "roots", 3, &parts);
}

#[test]
fn a_missed_barrier_is_caught() {
    let parts = ["A.left", "A is older than B", "write barrier"];
    assert_caught(Fault::MissesBarrier, "old-to-young", 5, &parts);
}

#[test]
fn an_incomplete_remembered_set_is_caught() {
    let parts = ["A is old", "refers to the young object B", "not in the remembered set"];
    assert_caught(Fault::RemembersNothing, "fields", 5, &parts);
}

#[test]
fn freeing_a_live_object_is_caught() {
    assert_caught(Fault::FreesLastCopy, "roots", 2, &["A is not there", "freed while it was live"]);
}

#[test]
fn handing_out_a_live_object_is_caught() {
    assert_caught(
        Fault::HandsOutSurvivors,
        "roots",
        3,
        &["the Record A is live", "as free", "reached by: the root of A"],
    );
}

#[test]
fn keeping_garbage_is_caught() {
    assert_caught(Fault::KeepsSurvivors, "large-objects", 4, &["keeps garbage (A)"]);
}

#[test]
fn never_freeing_is_caught_though_the_figures_are_right() {
    assert_caught(Fault::NeverFrees, "reuse", 2, &["out of memory", "is never reused"]);
}

#[test]
fn a_wrong_count_is_caught() {
    assert_caught(Fault::Undercounts, "roots", 2, &["reports 0 objects, but 1 are reachable"]);
}

#[test]
fn a_dangling_weak_reference_is_caught() {
    let parts = ["B.target is left dangling: A has been freed"];
    assert_caught(Fault::LeavesWeakDangling, "weak-references", 4, &parts);
}

#[test]
fn clearing_a_live_weak_reference_is_caught() {
    let parts = ["B was cleared, but A is still reachable"];
    assert_caught(Fault::ClearsLiveWeak, "weak-references", 3, &parts);
}

#[test]
fn a_heap_that_is_smaller_after_running_out_is_caught() {
    assert_contains(&found_by("out-of-memory", kit(Fault::LosesRoomWhenFull)).problem, "and later");
}

#[test]
fn timers_that_overlap_are_caught() {
    let found = found_by("timing", kit(Fault::OverlapsTimers));
    assert_contains(&found.to_string(), "do not add up");
    assert_contains(&found.to_string(), "drop one phase's timer");
}

#[test]
fn a_panic_is_caught_with_its_place() {
    let parts = ["the collector panicked at", "faulty.rs:", "not an array!", "new A array 0"];
    assert_caught(Fault::PanicsOnArrays, "fields", 2, &parts);
}

#[test]
fn an_endless_loop_is_caught_and_ends_the_run() {
    let report = kit(Fault::LoopsForEver).timeout(Duration::from_secs(2)).run();
    let (check, found) = report.first_failure().unwrap();
    assert_eq!((check, found.kind), ("fields", FaultKind::Hang));
    assert_contains(&found.to_string(), "endless loop");
    assert_contains(&found.to_string(), "collect    # it shows here");
    assert_eq!(report.verdicts.last().unwrap().status, Status::NotRun);
}

#[test]
fn a_fault_that_only_a_random_program_finds_is_shrunk_the_same_way_each_time() {
    let run = |seed| found_by("random-programs", kit(Fault::MissesFarElements).seed(seed));
    for seed in 1..=3 {
        let found = run(seed);
        println!("{found}");
        assert_contains(&found.to_string(), "missed this slot");
        assert!(found.script.as_ref().unwrap().lines().count() <= 4);
        assert_eq!(run(seed), found);
    }
}
