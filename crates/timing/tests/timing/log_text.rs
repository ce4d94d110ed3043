use std::time::Duration;

use gclab_timing::{Collection, Level, Phase, PhaseTree};

use crate::fixture::{Young, filled, us};

#[test]
fn info_is_one_line_and_warn_is_none() {
    let collection = Young::declare().collection(2);
    let line = "GC(7) Pause Young (Allocation Failure) 41M->12M(192M) 1.912ms\n";
    assert_eq!(collection.log_text(Level::Info), line);
    assert_eq!(collection.log_text(Level::Warn), "");
}

#[test]
fn trace_shows_each_worker_and_a_dash_for_one_that_took_no_part() {
    let text = Young::declare().collection(3).log_text(Level::Trace);
    assert_eq!(text, include_str!("expected/three_workers.txt"));
}

#[test]
fn debug_is_trace_without_the_workers_values() {
    let collection = Young::declare().collection(3);
    let [debug, trace] = [Level::Debug, Level::Trace].map(|level| collection.log_text(level));
    let is_named = |line: &&str| line["GC".len()..].contains(char::is_alphabetic);
    assert!(debug.lines().eq(trace.lines().filter(is_named)), "{debug}");
}

#[test]
fn with_one_worker_a_phase_prints_its_value_and_no_statistics() {
    let text = Young::declare().collection(1).log_text(Level::Trace);
    assert_eq!(text, include_str!("expected/one_worker.txt"));
}

#[test]
fn a_pause_of_zero_prints_zero_where_set_and_skipped_where_not() {
    let young = Young::declare();
    let times = young.table(2);
    times.record_serial(young.evacuate, Duration::ZERO);
    assert_eq!(
        Collection::new(0, "Requested", Duration::ZERO, times).log_text(Level::Trace),
        "GC(0) Pause Young (Requested) 0B->0B(0B) 0.000ms\n\
         GC(0)   Pre Evacuate Collection Set: skipped\n\
         GC(0)   Evacuate Collection Set: 0.000ms\n\
         GC(0)     Ext Root Scanning: skipped\n\
         GC(0)     Object Copy: skipped\n\
         GC(0)     Termination: skipped\n\
         GC(0)   Post Evacuate Collection Set: skipped\n\
         GC(0)   Other: 0.000ms\n"
    );
}

#[test]
fn an_optional_phase_prints_only_when_it_ran() {
    let young = Young::declare();
    let collection = young.collection(1);
    assert!(!collection.log_text(Level::Trace).contains("Evacuation Failure"));
    collection.phases.record_serial(young.failure, us(5));
    assert!(collection.log_text(Level::Debug).contains("Evacuation Failure: 0.005ms"));
}

#[test]
fn a_phase_prints_at_its_level_but_never_without_its_parent() {
    let mut tree = PhaseTree::new("Full");
    let loud = tree.serial(Phase::PAUSE, "Loud");
    let quiet = tree.serial(Phase::PAUSE, "Quiet");
    let inner = tree.serial(quiet, "Inner");
    tree.set_level(loud, Level::Info);
    tree.set_level(quiet, Level::Trace);
    let collection = filled(tree, us(9), |times| {
        [loud, quiet, inner].into_iter().for_each(|phase| times.record_serial(phase, us(1)));
    });
    let rows = |level| {
        let text = collection.log_text(level);
        ["Loud", "Quiet", "Inner", "Other"].map(|name| text.contains(name))
    };
    assert_eq!(rows(Level::Info), [true, false, false, false]);
    assert_eq!(rows(Level::Debug), [true, false, false, true]);
    assert_eq!(rows(Level::Trace), [true; 4]);
}

#[test]
fn verification_is_shown_apart_and_changes_no_other_line() {
    let young = Young::declare();
    let verified = Collection { verification: Some(us(7000)), ..young.collection(2) };
    assert_eq!(
        verified.log_text(Level::Debug),
        young.collection(2).log_text(Level::Debug)
            + "GC(7) Verification (not in the pause): 7.000ms\n"
    );
}

#[test]
fn a_serial_child_of_a_section_prints_outside_the_workers_rows() {
    let mut tree = PhaseTree::new("Full");
    let sweep = tree.serial(Phase::PAUSE, "Sweep");
    tree.serial(sweep, "Split");
    tree.parallel(sweep, "Chunks");
    tree.serial(sweep, "Merge");
    let collection = filled(tree, us(50), |times| {
        times.record_serial(sweep, us(40));
        times.record_visit(sweep, 0, us(1)..us(5));
        times.record_visit(sweep, 0, us(20)..us(30));
    });
    let text = collection.log_text(Level::Debug);
    let rows: Vec<_> =
        text.lines().skip(2).take(7).map(|line| line["GC(0)".len()..].trim()).collect();
    assert_eq!(
        rows,
        [
            "Split: skipped",
            "GC Worker Start: 0.001ms",
            "Chunks: skipped",
            "GC Worker Other: 0.014ms",
            "GC Worker Total: 0.014ms",
            "GC Worker End: 0.030ms",
            "Merge: skipped"
        ]
    );
}
