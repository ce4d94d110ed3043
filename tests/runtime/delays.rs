//! Each thing that holds a mutator up, or that a collector spends, is in the figure named for it.
//! The delays are sleeps, so every bound holds however busy the machine is.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use gclab::collectors::{CONCURRENT, IMMIX};
use gclab::{ByteSize, Bytes, Collection, CollectorSpec, Heap, Owned, Snapshot, StallCause};
use gclab_heap::{
    Barrier, BumpSpace, Collector, LogEntry, Outcome, Pause, Request, Span, Store, Watch, WorkClock,
};

use crate::support::*;

const NAP: Duration = Duration::from_millis(20);

fn longest_stall(snapshot: &Snapshot, cause: StallCause) -> Duration {
    let stalls = snapshot.stall_causes.iter().find(|stalls| stalls.cause == cause);
    stalls.map_or(Duration::ZERO, |stalls| stalls.max)
}

fn phase(collection: &Collection, name: &str) -> Option<Duration> {
    collection.phases.durations(collection.phases.tree().find_phase(name)?).get(0)
}

/// It frees nothing, sleeps in each refill and drain, and keeps a helper busy after each pause.
const SLUGGISH: CollectorSpec = CollectorSpec::new("sluggish", "sleeps and spins", |setup| {
    let space = BumpSpace::new(setup.memory().span());
    Ok(Box::new(Sluggish { space, sweep: setup.work_clock("Lazy Sweep") }))
});

struct Sluggish {
    space: BumpSpace,
    sweep: Arc<WorkClock>,
}

impl Collector for Sluggish {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        self.sweep.time(|| thread::sleep(NAP));
        runs.extend(self.space.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let (spun, has_spun) = mpsc::channel();
        pause.workers.spawn(move || {
            let start = gclab_os::thread_cpu_time();
            while gclab_os::thread_cpu_time() - start < NAP {}
            spun.send(()).unwrap();
        });
        has_spun.recv().unwrap();
        Outcome::exhaustive(pause.occupied)
    }

    fn metadata_size(&self) -> ByteSize {
        ByteSize::mib(3)
    }

    fn barrier(&self) -> Option<Arc<dyn Barrier>> {
        Some(Arc::new(SluggishBarrier))
    }

    fn watch(&self) -> Watch {
        Watch::Everything
    }
}

struct SluggishBarrier;

impl Barrier for SluggishBarrier {
    fn before_store(&self, store: Store, log: &mut Vec<LogEntry>) {
        log.push(LogEntry { object: store.object, slot: store.slot });
    }

    fn log_limit(&self) -> usize {
        3
    }

    fn drain(&self, log: &[LogEntry]) {
        assert_eq!(log.len(), 3);
        thread::sleep(NAP);
    }
}

#[test]
fn a_slow_refill_is_a_stall_and_its_waiting_is_not_processor_time() {
    let m = &mut attach(fixed(SLUGGISH, 1));
    leaf(m, 0);
    let snapshot = m.heap().snapshot();
    assert!(longest_stall(&snapshot, StallCause::Refill) >= NAP && snapshot.longest_delay >= NAP);
    assert_eq!(snapshot.pauses.count, 0);
    assert!(snapshot.gc_cpu_time < NAP / 2 && snapshot.gc_time < NAP / 2, "{snapshot}");
}

#[test]
fn draining_a_full_log_is_a_stall() {
    let m = &mut attach(fixed(SLUGGISH, 1));
    let node = leaf(m, 0);
    (0..7).for_each(|_| node.set_first(node));
    let snapshot = m.heap().snapshot();
    let stalls = snapshot.stall_causes.iter().find(|stalls| stalls.cause == StallCause::Barrier);
    assert!(stalls.unwrap().total >= 2 * NAP);
}

#[test]
fn work_that_a_helper_does_off_every_clock_is_in_the_processor_time() {
    let m = &mut attach(fixed(SLUGGISH, 1));
    m.collect();
    assert!(m.heap().snapshot().gc_cpu_time >= NAP);
}

#[test]
fn what_a_collector_declares_and_the_weak_tables_are_in_the_side_tables() {
    assert_eq!(attach(fixed(SLUGGISH, 1)).heap().snapshot().side_tables, ByteSize::mib(3));

    let m = &mut attach(fixed(IMMIX, 4));
    let empty = m.heap().snapshot().side_tables;
    let _owners: Vec<_> = (0..10_000).map(|it| Owned::new(m, it).unwrap().root()).collect();
    m.collect();
    assert!(m.heap().snapshot().side_tables >= empty + ByteSize(10_000 * 20));
}

#[test]
fn destructors_listeners_and_handing_over_roots_are_stalls() {
    struct Slow;
    impl Drop for Slow {
        fn drop(&mut self) {
            thread::sleep(NAP);
        }
    }
    let m = &mut attach(fixed(IMMIX, 4).on_collection(|_, _| thread::sleep(NAP)));
    Owned::new(m, Slow).unwrap();
    m.collect();
    m.prune_stack_with(|_| thread::sleep(NAP));
    m.blocking(|| ());
    let snapshot = m.heap().snapshot();
    for cause in [StallCause::Destructors, StallCause::Listeners, StallCause::Roots] {
        assert!(longest_stall(&snapshot, cause) >= NAP, "{cause:?} in {snapshot}");
    }
}

#[test]
fn roots_are_gathered_and_restored_in_phases_of_their_own() {
    each_collector(|collector| {
        let names = ["Prepare TLABs", "Gather Roots", "Restore Roots"];
        let (mut m, notes) =
            observe(fixed(collector, 4), move |it| names.map(|name| phase(it, name).unwrap()));
        m.prune_stack_with(|_| thread::sleep(NAP));
        let _roots: Vec<_> = (0..4000).map(|_| m.root::<Option<Node>>(gclab::Nil)).collect();
        eventually("Prepare TLABs was the shortest", || {
            m.collect();
            let [tlabs, gather, restore] = notes.try_iter().last().unwrap();
            assert!(gather >= NAP && restore >= Duration::from_nanos(500));
            tlabs < restore
        });
    });
}

#[test]
fn growth_after_a_failed_allocation_is_a_phase_of_the_pause() {
    each_collector(|collector| {
        let (mut m, notes) = observe(Heap::builder().collector(collector), |it| {
            (
                phase(it, "Resize Heap").is_some(),
                phase(it, "Retry Allocation").is_some(),
                it.capacity,
            )
        });
        Bytes::new(&mut m, 40 << 20, 0).unwrap();
        if collector.name == CONCURRENT.name {
            return assert!(notes.try_iter().all(|(resized, retried, _)| !resized && !retried));
        }
        assert_eq!(notes.try_iter().last(), Some((true, true, m.heap().snapshot().committed)));
    });
}

#[test]
fn a_compaction_estimates_what_it_promotes() {
    // Under stress, the tenth collection is a last resort.
    let heap = fixed(IMMIX, 1).stress(1000);
    let (mut m, notes) = observe(heap, |it| (it.kind(), it.promoted, it.promoted_is_estimate));
    let _kept = List::new(&mut m, 10_000);
    let notes: Vec<_> = notes.try_iter().collect();
    assert!(notes.iter().all(|&(kind, _, is_estimate)| is_estimate == (kind != "Young")));
    let (kind, promoted, is_estimate) = notes[9];
    assert_eq!((kind, is_estimate), ("Compact", true));
    assert!(promoted.bytes().abs_diff(1000 * NODE_BYTES) <= NODE_BYTES, "{promoted}");
}

#[test]
fn throughput_covers_the_whole_cycle_and_the_sweep() {
    for (collector, kind) in [(CONCURRENT, "Remark"), (IMMIX, "Full")] {
        let heap = fixed(collector, 8).workers(1);
        let m = &mut attach(if kind == "Full" { heap.set("young", "never") } else { heap });
        let _kept = List::new(m, 100_000);
        churn(m, 40_000);
        while m.heap().snapshot().kinds.iter().map(|it| it.reclaiming_time).sum::<Duration>()
            != m.heap().snapshot().gc_time
        {
            assert_eq!(kind, "Remark", "only a cycle that is under way is in no kind's time");
            m.collect_step();
        }
        let snapshot = m.heap().snapshot();
        let rate = snapshot.freed.bytes() as f64 / snapshot.gc_time.as_secs_f64();
        assert_eq!(snapshot.kind(kind).unwrap().mean_throughput, snapshot.throughput);
        assert!((snapshot.throughput.unwrap().bytes_per_second / rate - 1.0).abs() < 1e-9);
        assert!(snapshot.gc_time > snapshot.pauses.total);
    }
}

#[test]
fn a_reset_in_the_middle_of_a_pause_leaves_no_window_with_more_pause_than_time() {
    let heap = fixed(IMMIX, 4).build().unwrap();
    let m = &mut heap.attach().unwrap();
    m.prune_stack_with(move |_| {
        thread::sleep(NAP);
        heap.reset();
    });
    let start = Instant::now();
    m.collect();
    let Snapshot { pauses, window, .. } = m.heap().snapshot();
    assert!(
        NAP <= pauses.total && pauses.total <= window.length && window.length <= start.elapsed()
    );
}

#[test]
fn a_slow_stall_listener_is_in_the_longest_delay() {
    let m = &mut attach(fixed(SLUGGISH, 1).on_stall(|_, _| thread::sleep(NAP)));
    leaf(m, 0);
    assert!(longest_stall(&m.heap().snapshot(), StallCause::Listeners) >= NAP);
}

#[test]
fn the_sweep_before_a_reset_is_not_in_the_next_windows_throughput() {
    let m = &mut attach(fixed(IMMIX, 8));
    churn(m, 20_000);
    m.heap().reset();
    m.collect();
    let snapshot = m.heap().snapshot();
    assert_eq!(snapshot.kinds[0].reclaiming_time, snapshot.gc_time);
}

#[test]
fn the_figures_outlive_a_thread_whose_pruner_panics() {
    let heap = fixed(IMMIX, 4).build().unwrap();
    let collect = || {
        let m = &mut heap.attach().unwrap();
        m.prune_stack_with(|_| panic!("the pruner fails"));
        m.collect();
    };
    assert!(thread::scope(|scope| scope.spawn(collect).join().is_err()));
    heap.collect().unwrap();
    assert_eq!(heap.snapshot().collections, 1);
}
