use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use gclab_timing::{Phase, PhaseTimes, PhaseTree};

use crate::fixture::{Young, us};

#[test]
fn an_unset_slot_is_left_out_but_a_zero_counts() {
    let young = Young::declare();
    let times = young.table(3);
    let (copy, copied) = (times.durations(young.copy), times.counts(young.copied));
    assert_eq!((copy.sum(), copy.average(), copied.average()), (None, None, None));

    copy.record(0, us(10));
    copy.record(2, Duration::ZERO);
    copied.record(0, 5);
    copied.record(1, 0);
    assert_eq!(copy.iter().collect::<Vec<_>>(), [Some(us(10)), None, Some(Duration::ZERO)]);
    assert_eq!((copy.sum(), copy.average()), (Some(us(10)), Some(us(5))));
    assert_eq!((copied.sum(), copied.average()), (Some(5), Some(2.5)));
}

#[test]
fn additions_accumulate_in_a_slot() {
    let young = Young::declare();
    let times = young.table(1);
    times.counts(young.copied).record_or_add(0, 1);
    times.counts(young.copied).add(0, 2);
    times.worker(young.evacuate, 0).count(young.copied, 4);
    times.record_serial(young.pre, us(1));
    times.record_serial(young.pre, us(2));
    assert_eq!(times.counts(young.copied).get(0), Some(7));
    assert_eq!(times.durations(young.pre).get(0), Some(us(3)));
}

#[test]
fn a_timer_adds_to_its_phase_when_dropped() {
    let young = Young::declare();
    let times = young.table(1);
    let timer = times.time(young.pre);
    assert_eq!(times.durations(young.pre).get(0), None);
    times.record_serial(young.pre, Duration::from_secs(1000));
    drop(timer);
    assert!(times.durations(young.pre).get(0) >= Some(Duration::from_secs(1000)));
}

#[test]
fn concurrent_workers_lose_no_counts_and_their_timers_add_up() {
    let young = &Young::declare();
    let times = &young.table(256);
    let section = times.time(young.evacuate);
    thread::scope(|scope| {
        for id in [0, 1, 2, 255] {
            scope.spawn(move || {
                let worker = times.worker(young.evacuate, id);
                for _ in 0..5000 {
                    let roots = worker.time(young.roots);
                    drop(worker.time(young.locals));
                    drop(roots);
                    let _timer = worker.time(young.copy);
                    worker.count(young.copied, 1);
                }
            });
        }
    });
    drop(section);
    assert_eq!(times.counts(young.copied).sum(), Some(20_000));
    assert_eq!(times.durations(young.locals).participants(), 4);
    assert_eq!(times.verify(times.start().elapsed()), Ok(()));
}

#[test]
fn every_slot_of_a_wide_table_is_distinct() {
    let mut tree = PhaseTree::new("Full");
    let phase = tree.parallel(Phase::PAUSE, "Mark");
    let counters: Vec<_> = (0..50).map(|_| tree.counter(phase, "Items")).collect();
    let times = PhaseTimes::new(Arc::new(tree), 3, Instant::now());
    let cells = || counters.iter().flat_map(|&c| (0..3).map(move |worker| (c, worker))).zip(0..);
    cells().for_each(|((counter, worker), value)| times.counts(counter).record(worker, value));
    assert!(cells().all(|((c, worker), value)| times.counts(c).get(worker) == Some(value)));
}

#[test]
fn other_is_what_the_known_phases_leave() {
    let young = Young::declare();
    let times = young.collection(3).phases;
    assert_eq!(times.worker_total(young.evacuate, 0), Some(us(1640)));
    assert_eq!(times.worker_other(young.evacuate, 0), Some(us(28)));
    assert_eq!(times.worker_other(young.evacuate, 2), None);
    assert_eq!(times.other(us(1912)), us(21));
}

#[test]
fn time_away_from_a_section_is_not_in_the_workers_total() {
    let young = Young::declare();
    let times = young.table(1);
    times.record_visit(young.evacuate, 0, us(10)..us(20));
    times.record_visit(young.evacuate, 0, us(100)..us(105));
    assert_eq!(times.worker_total(young.evacuate, 0), Some(us(15)));
}

#[test]
#[should_panic(expected = "\"Object Copy\" is already set for worker 0")]
fn record_refuses_a_slot_that_holds_zero() {
    let young = Young::declare();
    let times = young.table(1);
    times.durations(young.copy).record(0, Duration::ZERO);
    times.durations(young.copy).record(0, us(1));
}

#[test]
#[should_panic(expected = "\"Copied Objects\" is unset for worker 0")]
fn add_refuses_an_unset_slot() {
    let young = Young::declare();
    young.table(1).counts(young.copied).add(0, 1);
}

#[test]
#[should_panic(expected = "\"Object Copy\" is per worker")]
fn a_parallel_phase_cannot_be_timed_as_serial() {
    let young = Young::declare();
    young.table(1).record_serial(young.copy, us(1));
}

#[test]
#[should_panic(expected = "is not a parallel phase of \"Evacuate Collection Set\"")]
fn a_worker_cannot_time_a_phase_outside_its_section() {
    let young = Young::declare();
    drop(young.table(1).worker(young.evacuate, 0).time(young.pre));
}

#[test]
#[should_panic(expected = "is not a parallel section")]
fn a_worker_cannot_enter_a_phase_without_parallel_children() {
    let young = Young::declare();
    drop(young.table(1).worker(young.pre, 0));
}

#[test]
#[should_panic(expected = "no slot for worker 2")]
fn a_worker_beyond_the_table_is_refused() {
    let young = Young::declare();
    drop(young.table(2).worker(young.evacuate, 2));
}

#[test]
#[should_panic(expected = "cannot be part of parallel phase \"Mark\"")]
fn a_serial_phase_cannot_be_declared_under_a_parallel_one() {
    let mut tree = PhaseTree::new("Full");
    let mark = tree.parallel(Phase::PAUSE, "Mark");
    tree.serial(mark, "Merge");
}
