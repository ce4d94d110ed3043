use std::time::Duration;

use gclab_timing::{Phase, PhaseTree, TimingError};

use crate::fixture::{Young, filled, us};

fn excess(
    phase: &'static str,
    worker: Option<usize>,
    parts: u64,
    whole: u64,
) -> Result<(), TimingError> {
    Err(TimingError::PartsExceedWhole { phase, worker, parts: us(parts), whole: us(whole) })
}

#[test]
fn top_level_phases_may_fill_the_pause_but_not_exceed_it() {
    let times = Young::declare().collection(2).phases;
    assert_eq!(times.verify(us(1891)), Ok(()));
    assert_eq!(times.verify(us(1890)), excess("Pause", None, 1891, 1890));
    assert_eq!(times.other(us(1890)), Duration::ZERO);
}

#[test]
fn an_empty_table_fits_a_pause_of_zero() {
    assert_eq!(Young::declare().table(4).verify(Duration::ZERO), Ok(()));
}

#[test]
fn a_workers_phases_must_fit_in_its_own_total() {
    let young = Young::declare();
    let times = young.collection(2).phases;
    times.durations(young.copy).add(0, us(29));
    assert_eq!(times.verify(us(1912)), excess("Evacuate Collection Set", Some(0), 1641, 1640));
}

#[test]
fn a_nested_parallel_phase_must_fit_in_its_parent() {
    let young = Young::declare();
    let times = young.collection(2).phases;
    times.durations(young.locals).add(0, us(21));
    assert_eq!(
        times.verify(us(1912)).unwrap_err().to_string(),
        "the parts of \"Ext Root Scanning\" on worker 0 take 101µs, more than its 100µs"
    );
}

#[test]
fn a_section_must_hold_its_serial_children_and_its_slowest_worker() {
    let mut tree = PhaseTree::new("Full");
    let sweep = tree.serial(Phase::PAUSE, "Sweep");
    tree.parallel(sweep, "Sweep Chunks");
    let merge = tree.serial(sweep, "Merge Free Lists");
    let times = filled(tree, us(100), |times| times.record_serial(sweep, us(50))).phases;
    times.record_serial(merge, us(20));
    assert_eq!(times.verify(us(100)), Ok(()), "no worker need run");
    times.record_visit(sweep, 0, us(0)..us(31));
    assert_eq!(times.verify(us(100)), excess("Sweep", None, 51, 50));
}

#[test]
fn a_time_that_is_in_no_parents_sum_is_an_error() {
    let young = Young::declare();
    let untimed = |phase, worker| Err(TimingError::UntimedParent { phase, worker });

    let times = young.table(2);
    times.record_serial(young.safepoint, us(1));
    assert_eq!(times.verify(us(10)), untimed("Pre Evacuate Collection Set", None));

    let times = young.table(2);
    times.record_serial(young.evacuate, us(5));
    times.durations(young.copy).record(1, us(1));
    assert_eq!(times.verify(us(10)), untimed("Evacuate Collection Set", Some(1)));
}
