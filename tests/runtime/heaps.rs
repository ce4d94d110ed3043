//! Heaps that grow and shrink, and several heaps in one process.

use gclab::{Any, Array, AttachError, ByteSize, Bytes, Nil, collectors};

use crate::support::*;

#[test]
fn a_growing_heap_follows_the_live_data_up_and_down() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 1).growing_to(ByteSize::gib(1)));
        let initial = m.heap().snapshot().committed;
        let kept = List::new(m, 1000);
        churn(m, 100 << 10);
        assert_eq!(m.heap().snapshot().committed, initial, "garbage made it grow");

        for len in [1 << 10, 1 << 20] {
            let blocks = (0..(48 << 20) / len).map(|_| Bytes::new(m, len, 7).unwrap().root());
            let blocks: Vec<_> = blocks.collect();
            let grown = m.heap().snapshot().committed;
            assert!(ByteSize::mib(48) < grown && grown < ByteSize::mib(512), "{grown}");
            assert!(blocks.iter().all(|block| block.get(m).get(len - 1) == 7));
            drop(blocks);
            m.collect();
            assert_eq!(m.heap().snapshot().committed, initial);
            churn(m, 40 << 10);
            kept.assert_whole(m);
        }
    });
}

#[test]
fn a_growing_heap_runs_out_only_at_its_limit() {
    each_collector(|collector| {
        let limit = ByteSize::mib(40);
        let m = &mut attach(fixed(collector, 1).growing_to(limit));
        let error = List::new(m, 0).fill_heap(m);
        assert!(error.live.bytes() > usable(collector, limit) * 9 / 10, "{error}");
        assert_eq!(m.heap().snapshot().committed, limit);
    });
}

#[test]
fn heaps_on_one_thread_are_independent() {
    let twice = collectors::ALL.iter().chain(collectors::ALL);
    let mut mutators: Vec<_> = twice.map(|&spec| attach(fixed(spec, 1).verify(true))).collect();
    let mut lists: Vec<_> = mutators.iter_mut().map(|m| List::new(m, 0)).collect();
    for _ in 0..20 {
        for (m, list) in mutators.iter_mut().zip(&mut lists) {
            list.push(m).unwrap();
            churn(m, 200);
        }
    }
    // Each is checked after the later ones have gone.
    while let Some((mut m, list)) = mutators.pop().zip(lists.pop()) {
        assert_eq!(m.heap().snapshot().allocated_objects, 20 * 201);
        assert_eq!(live_objects(&mut m), 20);
        list.assert_whole(&m);
    }
}

#[test]
fn an_object_of_another_heap_cannot_be_stored() {
    each_mutator(|m| {
        let other = &mut attach(fixed(m.heap().collector(), 1));
        let (own, foreign) = (leaf(m, 1).root(), leaf(other, 2));
        let array = Array::<Any>::new(m, 1, Nil).unwrap().root();
        for message in [
            panic_message(|| own.get(m).set_first(foreign)),
            panic_message(|| own.get(m).set_first(Some(foreign))),
            panic_message(|| own.set(m, foreign)),
            panic_message(|| array.get(m).set(0, foreign.as_value())),
            panic_message(|| m.root::<Node>(foreign)),
            panic_message(|| m.stack().push(foreign)),
            panic_message(|| Node::new(m, foreign, 0, Nil).is_ok()),
            panic_message(|| Array::<Node>::new(m, 5000, foreign).is_ok()),
        ] {
            assert_contains(&message, "object belongs to another heap");
        }
        assert_eq!(live_objects(m), 2);
        assert_eq!((own.get(m).id(), own.get(m).first()), (1, None));
    });
}

#[test]
fn a_root_of_another_heap_cannot_be_used() {
    each_mutator(|m| {
        let other = &mut attach(fixed(m.heap().collector(), 1));
        let (own, foreign) = (leaf(m, 1).root(), leaf(other, 2).root());
        assert_ne!(own.get(m), foreign.get(other));
        for message in [
            panic_message(|| foreign.get(m).id()),
            panic_message(|| foreign.set(m, &own)),
            panic_message(|| own.get(m).set_first(&foreign)),
            panic_message(|| Node::new(m, &foreign, 0, Nil).is_ok()),
        ] {
            assert_contains(&message, "root belongs to another heap");
        }
        assert_eq!((live_objects(m), foreign.get(other).id()), (1, 2));
    });
}

#[test]
fn a_thread_attaches_only_once_at_a_time() {
    each_collector(|collector| {
        let heap = fixed(collector, 1).build().unwrap();
        let mut first = heap.attach().unwrap();
        assert_eq!(heap.clone().attach().err(), Some(AttachError::AlreadyAttached));
        assert_eq!(first.blocking(|| heap.attach().err()), Some(AttachError::AlreadyAttached));
        first.collect();
        drop(first);
        assert_eq!(live_objects(&mut heap.attach().unwrap()), 0);
    });
}
