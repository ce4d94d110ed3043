use std::time::Duration;

use gclab_timing::{ByteSize, Collection, Gauges, PhaseRole, StallCause, Throughput};

use crate::fixture::{Young, bare, busy_snapshot, recorder, snapshot_of, us};

#[test]
fn collections_in_one_stop_are_one_pause_but_each_counts_for_its_kind() {
    let mut recorder = recorder();
    recorder.record_stop(&[Young::declare().collection(2), bare("Full", us(3000))]);
    recorder.record_stop(&[]);
    let snapshot = recorder.snapshot(&Gauges::default());
    assert_eq!((snapshot.collections, snapshot.pauses.count), (2, 1));
    assert_eq!((snapshot.pauses.p50, snapshot.pauses.max), (us(4912), us(4912)));
    assert_eq!(snapshot.kind("Young").unwrap().pauses.max, us(1912));
    assert_eq!(snapshot.kind("Full").unwrap().pauses.max, us(3000));
    assert_eq!(snapshot.causes, [("Allocation Failure", 1), ("Requested", 1)]);
}

#[test]
fn outside_work_is_gc_time_and_neither_stalls_nor_verification_are() {
    let snapshot = busy_snapshot();
    assert_eq!((snapshot.pauses.count, snapshot.pauses.total), (2, us(2 * 1912)));
    assert_eq!((snapshot.stalls.count, snapshot.stalls.total), (1, us(176)));
    assert_eq!(snapshot.gc_time, us(2 * 1912 + 800));
    assert_eq!(snapshot.verification, us(7000));
}

#[test]
fn many_short_stalls_do_not_hide_the_pauses_and_the_longest_delay_covers_both() {
    let mut recorder = recorder();
    recorder.record_stop(&[bare("Remark", us(50))]);
    (0..1000).for_each(|_| recorder.record_stall(StallCause::Pacer, us(1)));
    let snapshot = recorder.snapshot(&Gauges::default());
    assert_eq!((snapshot.pauses.p99, snapshot.stalls.p99), (us(50), us(1)));
    assert_eq!(snapshot.longest_delay, us(50));

    recorder.record_stall(StallCause::Refill, us(700));
    let snapshot = recorder.snapshot(&Gauges::default());
    assert_eq!((snapshot.pauses.max, snapshot.longest_delay), (us(50), us(700)));
    let causes = snapshot.stall_causes.iter().map(|it| (it.cause, it.count, it.total));
    assert!(causes.eq([(StallCause::Pacer, 1000, us(1000)), (StallCause::Refill, 1, us(700))]));
}

#[test]
fn a_collection_has_the_time_of_its_whole_cycle_and_of_its_sweep() {
    let seconds = Duration::from_secs;
    let after = |work, collection| Collection { work_before: seconds(work), ..collection };
    let step = |kind| Collection { is_step: true, ..bare(kind, seconds(1)) };
    let freeing = |kind, bytes| Collection { before: ByteSize(bytes), ..bare(kind, seconds(1)) };
    let worked = |all| Gauges { outside_pauses: vec![("Work", seconds(all))], ..Gauges::default() };

    let mut recorder = recorder();
    recorder.record_stop(&[freeing("Full", 300)]);
    recorder.record_stop(&[after(2, step("Start"))]);
    recorder.record_stop(&[after(10, step("Remark"))]);
    let first = recorder.snapshot_and_reset(&worked(13));
    assert_eq!(first.kind("Full").unwrap().reclaiming_time, seconds(1 + 2));
    assert_eq!(first.kind("Start").unwrap().mean_throughput, None);

    recorder.record_stop(&[after(3, freeing("Remark", 2000))]);
    recorder.record_stop(&[after(4, freeing("Full", 1000))]);
    let second = recorder.snapshot(&worked(19 + 9));
    let rate = |throughput: Option<Throughput>| throughput.unwrap().bytes_per_second;
    assert_eq!(rate(second.kind("Remark").unwrap().mean_throughput), 2000.0 / 20.0);
    assert_eq!(rate(second.kind("Full").unwrap().last_throughput), 1000.0 / 10.0);
    assert_eq!(rate(second.throughput), 3000.0 / 30.0);
}

#[test]
fn outside_work_of_one_name_is_added_together() {
    let outside_pauses = vec![("Sweep", us(1)), ("Mark", us(2)), ("Sweep", us(4))];
    let snapshot = recorder().snapshot(&Gauges { outside_pauses, ..Gauges::default() });
    assert_eq!(snapshot.outside_pauses, [("Sweep", us(5)), ("Mark", us(2))]);
}

#[test]
fn percentiles_are_within_one_percent_and_totals_are_exact() {
    let pause = |n: u64| Duration::from_nanos(n * 1001);
    let pauses = snapshot_of((1..=1000).map(|n| bare("Full", pause(n)))).pauses;
    assert_eq!((pauses.count, pauses.total, pauses.max), (1000, pause(500_500), pause(1000)));
    for (found, rank) in
        [(pauses.p50, 500), (pauses.p90, 900), (pauses.p99, 990), (pauses.p999, 999)]
    {
        assert!((pause(rank)..=pause(rank).mul_f64(1.01)).contains(&found), "{rank}: {found:?}");
    }
}

#[test]
fn a_percentile_never_exceeds_the_maximum() {
    for pause in [Duration::ZERO, Duration::from_nanos(1), us(1913), Duration::from_secs(86_400)] {
        let pauses = snapshot_of([bare("Full", pause), bare("Full", pause)]).pauses;
        assert_eq!([pauses.p50, pauses.p90, pauses.p99, pauses.p999, pauses.max], [pause; 5]);
    }
}

#[test]
fn the_rows_under_a_serial_phase_sum_to_it() {
    let snapshot = busy_snapshot();
    let young = &snapshot.kinds[0];
    let parts = |rows: &[gclab_timing::PhaseSummary], depth| -> Duration {
        let inside = rows.iter().take_while(|row| row.depth >= depth);
        let parts = inside.filter(|row| row.depth == depth && row.role != PhaseRole::WorkerTotal);
        parts.map(|row| row.total).sum()
    };
    assert_eq!(parts(&young.phases, 0), young.pauses.total);
    let sums: Vec<_> = (young.phases.iter().enumerate())
        .filter(|(_, row)| row.depth == 0 && row.role == PhaseRole::Serial)
        .map(|(index, _)| parts(&young.phases[index + 1..], 1))
        .collect();
    assert_eq!(sums, [us(2 * 50), us(2 * 1803), us(2 * 38)]);
}

#[test]
fn a_worker_that_never_entered_the_section_is_in_no_statistic() {
    let young = Young::declare();
    assert_eq!(
        snapshot_of([young.collection(256)]).kinds,
        snapshot_of([young.collection(2)]).kinds
    );
}

#[test]
fn imbalance_is_the_slowest_worker_over_the_mean_when_work_was_shared() {
    let young = Young::declare();
    let snapshot = snapshot_of([young.collection(2), young.collection(1)]);
    let phase = |name| snapshot.kinds[0].phase(name).unwrap();
    assert_eq!(phase("Object Copy").imbalance, Some(1668.0 / 1590.0));
    assert_eq!(phase("Ext Root Scanning").imbalance, Some(2.0));
    assert_eq!(phase("Time To Safepoint").imbalance, None);
    assert_eq!(phase("Object Copy").all_workers, us(3180 + 1512));
    assert_eq!(phase("Object Copy").counter("Copied Objects"), Some(84310 + 40210));
}

#[test]
fn a_phase_is_averaged_over_the_collections_in_which_it_ran() {
    let young = Young::declare();
    let failed = young.collection(1);
    failed.phases.record_serial(young.failure, us(10));
    let snapshot = snapshot_of([failed, young.collection(1)]);
    let failure = snapshot.kinds[0].phase("Evacuation Failure").unwrap();
    assert_eq!((failure.count, failure.mean), (1, us(10)));
}

#[test]
fn throughput_is_given_for_the_window_and_for_the_last_collection() {
    let freeing = |objects, seconds| Collection {
        objects_before: objects,
        before: ByteSize(16 * objects),
        ..bare("Full", Duration::from_secs(seconds))
    };
    let snapshot = snapshot_of([freeing(700, 3), freeing(100, 1)]);
    let rates = [snapshot.kinds[0].mean_throughput, snapshot.kinds[0].last_throughput];
    let rates = rates.map(|rate| rate.map(|r| (r.objects_per_second, r.bytes_per_second)));
    assert_eq!(rates, [Some((200.0, 3200.0)), Some((100.0, 1600.0))]);
}

#[test]
fn a_collection_that_leaves_more_than_it_found_frees_nothing() {
    let grown = Collection { after: ByteSize::kib(1), objects_after: 1, ..bare("Full", us(1)) };
    let snapshot = snapshot_of([grown]);
    assert_eq!((snapshot.freed_objects, snapshot.freed), (0, ByteSize::ZERO));
}
