use std::time::{Duration, Instant};

use gclab_timing::{ByteSize, Collection, Snapshot, StallCause};

use crate::fixture::{Young, bare, gauges, recorder, us};

/// Everything but the place in the run.
fn figures(snapshot: Snapshot) -> Snapshot {
    Snapshot { window: Default::default(), ..snapshot }
}

#[test]
fn a_reset_needs_none_of_the_heaps_own_figures_cleared() {
    let mut recorder = recorder();
    recorder.reset(&gauges(5));
    let snapshot = recorder.snapshot(&gauges(6));
    assert_eq!((snapshot.allocated_objects, snapshot.allocated), (1_000_000, ByteSize::mib(40)));
    assert_eq!(snapshot.slow_path_time, us(250));
    assert_eq!(snapshot.outside_pauses, [("Lazy Sweep", us(400))]);
    assert_eq!((snapshot.used, snapshot.committed), (gauges(6).used, gauges(6).committed));
}

#[test]
fn no_figure_survives_a_reset() {
    let young = Young::declare();
    let (mut used, mut fresh) = (recorder(), recorder());
    let (verification, work_before) = (Some(us(9)), us(3 * 400));
    let earlier = Collection { cause: "Stress", verification, work_before, ..young.collection(1) };
    used.record_stop(&[earlier]);
    used.record_stall(StallCause::Refill, us(50_000));
    used.reset(&gauges(3));
    assert_eq!(figures(used.snapshot(&gauges(3))), figures(fresh.snapshot(&gauges(0))));

    used.record_stop(&[young.collection(2)]);
    fresh.record_stop(&[young.collection(2)]);
    assert_eq!(figures(used.snapshot(&gauges(4))), figures(fresh.snapshot(&gauges(1))));
}

#[test]
fn a_snapshot_alone_changes_nothing() {
    let mut recorder = recorder();
    recorder.record_stop(&[Young::declare().collection(2)]);
    let (first, second) = (recorder.snapshot(&gauges(1)), recorder.snapshot(&gauges(1)));
    assert_eq!((second.window.index, second.collections), (0, 1));
    assert_eq!(figures(first), figures(second));
}

#[test]
fn windows_abut_and_sum_to_the_whole_run() {
    let young = Young::declare();
    let (mut windowed, mut unbroken) = (recorder(), recorder());
    let (mut windows, mut steps) = (Vec::new(), 0);
    for collections in [3, 0, 1, 5] {
        for _ in 0..collections {
            windowed.record_stop(&[young.collection(2)]);
            unbroken.record_stop(&[young.collection(2)]);
        }
        steps += collections;
        windows.push(windowed.snapshot_and_reset(&gauges(steps)));
    }

    let mut end = Duration::ZERO;
    for (index, Snapshot { window, .. }) in (0..).zip(&windows) {
        assert_eq!((window.index, window.start), (index, end));
        end += window.length;
    }
    let totals = |s: &Snapshot| {
        let times = [s.pauses.total, s.gc_time, s.gc_cpu_time, s.slow_path_time];
        let counts =
            [s.collections, s.allocated_objects, s.allocated.0, s.freed_objects, s.freed.0];
        times.map(|time| time.as_nanos() as u64).into_iter().chain(counts).collect::<Vec<_>>()
    };
    let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    assert_eq!(
        windows.iter().map(totals).reduce(add),
        Some(totals(&unbroken.snapshot(&gauges(9))))
    );
}

#[test]
fn a_window_that_closes_during_a_pause_leaves_all_of_it_to_the_next() {
    let (mut recorder, requested) = (recorder(), Instant::now());
    recorder.begin_stop(requested);
    std::thread::sleep(us(2000));
    recorder.reset(&gauges(0));
    recorder.record_stop(&[bare("Full", requested.elapsed())]);
    let Snapshot { pauses, window, .. } = recorder.snapshot(&gauges(0));
    assert!(us(2000) <= pauses.total && pauses.total <= window.length);
}
