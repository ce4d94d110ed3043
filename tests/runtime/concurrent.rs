//! The concurrent collector's own behaviour. With one worker, every interleaving here is exact.

use gclab::collectors::CONCURRENT;
use gclab::timing::Level;
use gclab::{ByteSize, Bytes, Ephemeron, Heap, Mutator, Nil, Weak};
use gclab_check::{Check, Kit};

use crate::support::*;

fn cycles(m: &Mutator) -> u64 {
    m.heap().snapshot().concurrent.first().map_or(0, |cycles| cycles.lengths.count)
}

/// Steps until a cycle has ended, and gives how many steps that took.
fn finish_cycle(m: &mut Mutator) -> usize {
    let before = cycles(m);
    let ended = |_: &usize| {
        m.collect_step();
        cycles(m) > before
    };
    (1..1000).find(ended).expect("a cycle ends")
}

#[test]
fn a_cycle_frees_what_was_garbage_when_it_began_and_the_next_frees_the_rest() {
    let m = &mut attach(fixed(CONCURRENT, 1).workers(1).verify(true));
    let (kept, dying) = (List::new(m, 10), List::new(m, 20));
    List::new(m, 30);
    m.collect_step();
    drop(dying);
    List::new(m, 40);
    assert!(finish_cycle(m) > 1, "the marking took one step");
    assert_eq!(m.heap().snapshot().freed_objects, 30);
    finish_cycle(m);
    assert_eq!(m.heap().snapshot().freed_objects, 90);
    kept.assert_whole(m);
}

#[test]
fn asking_whether_a_weak_reference_is_cleared_does_not_keep_its_target() {
    let m = &mut attach(fixed(CONCURRENT, 1).workers(1).verify(true));
    let target = leaf(m, 1).root();
    let weak = Weak::<Node>::new(m, &target).unwrap().root();
    drop(target);
    m.collect_step();
    assert!(!weak.get(m).is_cleared());
    finish_cycle(m);
    assert!(weak.get(m).is_cleared());
}

#[test]
fn an_ephemerons_value_is_traced_a_little_at_a_time() {
    let m = &mut attach(fixed(CONCURRENT, 4).workers(1));
    let (key, list) = (leaf(m, 1).root(), List::new(m, 50_000));
    let entry = Ephemeron::<Node, Option<Node>>::new(m, &key, &list.head).unwrap().root();
    list.head.set(m, Nil);
    assert!(finish_cycle(m) > 10);
    churn(m, 8000);
    list.head.set(m, entry.get(m).value().unwrap());
    list.assert_whole(m);
}

#[test]
fn the_pacer_needs_no_full_collection_and_its_stalls_are_counted_apart_from_pauses() {
    let (sender, stalls) = std::sync::mpsc::channel();
    let heap = fixed(CONCURRENT, 8).workers(1).verify(true);
    let heap = heap.on_stall(move |_, stall| sender.send(stall.length).unwrap());
    let (mut m, pauses) = observe(heap, |collection| collection.pause);
    let kept = List::new(&mut m, 100_000);
    churn(&mut m, 40_000);
    kept.assert_whole(&m);

    let snapshot = m.heap().snapshot();
    assert!(snapshot.causes.iter().all(|(cause, _)| ["Pacer", "Marking Done"].contains(cause)));
    assert!(snapshot.stalls.count > 0 && cycles(&m) > 3);
    assert_eq!(snapshot.pauses.total, pauses.try_iter().sum());
    assert_eq!(snapshot.stalls.total, stalls.try_iter().sum());
}

#[test]
fn the_pacer_keeps_up_with_objects_of_any_size() {
    for size in [100, 2100, 16 << 10, 128 << 10] {
        let m = &mut attach(fixed(CONCURRENT, 24).workers(1));
        let _kept = tree(m, 18);
        (0..(100 << 20) / size).for_each(|_| _ = Bytes::new(m, size, 0).unwrap());
        let snapshot = m.heap().snapshot();
        assert_eq!(collections_caused_by(&snapshot, "Allocation Failure"), 0, "{size} bytes");
        assert!((5..20).contains(&cycles(m)), "{} cycles for {size} bytes", cycles(m));
    }
}

#[test]
fn objects_follow_each_other_across_refills() {
    let m = &mut attach(fixed(CONCURRENT, 16).workers(1));
    let _kept: Vec<_> = (0..500).map(|_| Bytes::new(m, 1000, 0).unwrap().root()).collect();
    let gaps = m.inspect(|graph| {
        let spans: Vec<_> = graph.objects().map(|(object, _)| object.span()).collect();
        spans.array_windows().filter(|[first, next]| first.end != next.start).count()
    });
    assert_eq!(gaps, 0);
}

#[test]
fn a_workers_marking_shows_in_the_log_and_the_dump() {
    let (mut m, logs) = observe(fixed(CONCURRENT, 16), |collection| {
        let work = collection.concurrent.as_ref()?;
        assert_eq!(work.phases.verify(work.length), Ok(()));
        (background_marks(collection) > 0).then(|| collection.log_text(Level::Trace))
    });
    let _tree = tree(&mut m, 16);
    let mut log = None;
    eventually("a worker marked", || {
        churn(&mut m, 1000);
        log = logs.try_iter().flatten().next();
        log.is_some()
    });
    for part in ["Concurrent Mark Cycle", "Object Marking (ms)", "Pause Remark", "SATB Buffers"] {
        assert_contains(log.as_ref().unwrap(), part);
    }
    assert_contains(
        &m.heap().snapshot().to_string(),
        "Concurrent Mark Cycles, beside the mutators",
    );
}

#[test]
fn a_destructor_can_use_the_heap_while_its_thread_unwinds() {
    let m = &mut attach(fixed(CONCURRENT, 1).workers(1));
    let kept = List::new(m, 1000);
    panic_message(|| {
        let _guard = std::mem::DropGuard::new(&mut *m, |m| churn(m, 3000));
        panic!("unrelated");
    });
    churn(m, 3000);
    kept.assert_whole(m);
}

#[test]
fn a_growing_heap_shrinks_without_a_full_collection() {
    let m = &mut attach(Heap::builder().collector(CONCURRENT).workers(1));
    let large: Vec<_> = (0..100).map(|_| Bytes::new(m, 1 << 20, 1).unwrap().root()).collect();
    // Allocated last, so that it stays far above the end of the smaller heap.
    let kept = List::new(m, 1000);
    assert!(m.heap().snapshot().committed > ByteSize::mib(100));
    drop(large);
    m.heap().reset();
    churn(m, 600_000);
    let snapshot = m.heap().snapshot();
    assert_eq!((snapshot.committed, snapshot.kind("Full")), (ByteSize::mib(32), None));
    kept.assert_whole(m);
}

#[test]
fn without_its_barrier_it_fails_the_checks() {
    let kit = Kit::new(CONCURRENT).set("barrier", "off");
    for (check, cause) in [
        ("interleaving", "must shade it"),
        ("weak-interleaving", "after_weak_read"),
        ("random-programs", ""),
    ] {
        let fault = kit.check(Check::named(check).unwrap()).fault.expect(check);
        assert_contains(&fault.to_string(), cause);
    }
}
