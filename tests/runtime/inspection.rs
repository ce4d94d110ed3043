//! Looking at the live graph while the world is stopped.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use gclab::{Bytes, Ephemeron, LiveGraph, Mutator, Nil, OutOfMemory, Root, Weak};

use crate::support::{NODE_BYTES, Node, attach, each_collector, each_mutator, fixed};

/// Makes `list` longer by `links` nodes.
fn lengthen(m: &mut Mutator, list: &Root<Option<Node>>, links: u32) -> Result<(), OutOfMemory> {
    (0..links).try_for_each(|id| {
        let node = Node::new(m, list, id, Nil)?;
        list.set(node.mutator(), node);
        Ok(())
    })
}

fn objects(graph: &LiveGraph) -> usize {
    graph.objects().count()
}

/// How many references are strong, and how many weak.
fn references(graph: &LiveGraph) -> (usize, usize) {
    let all = graph.objects().flat_map(|(object, _)| graph.references(&object).collect::<Vec<_>>());
    let (weak, strong): (Vec<_>, Vec<_>) = all.partition(|reference| reference.is_weak);
    (strong.len(), weak.len())
}

#[test]
fn a_long_chain_is_walked_on_a_small_stack_and_garbage_is_left_out() {
    each_mutator(|m| {
        let list = m.root(Nil);
        lengthen(m, &list, 50_000).unwrap();
        Node::new(m, &list, 0, Nil).unwrap();
        let collections = m.heap().snapshot().collections;
        assert_eq!((m.inspect(objects), m.inspect(references)), (50_000, (49_999, 0)));
        assert_eq!(m.heap().snapshot().collections, collections);
        // The verifier checks that the heap is none the worse.
        lengthen(m, &list, 10).unwrap();
        m.collect();
        assert_eq!(m.inspect(objects), 50_010);
    });
}

#[test]
fn every_kind_of_root_counts_and_so_do_those_of_a_parked_thread() {
    each_mutator(|m| {
        let local = Bytes::new(m, 1, 0).unwrap().root();
        let shared = m.shared_root::<Bytes>(&local);
        let stacked = Bytes::new(m, 1, 0).unwrap();
        stacked.mutator().stack().push(stacked);
        drop(local);
        let heap = m.heap().clone();
        let look = move || heap.attach().unwrap().inspect(objects);
        assert_eq!(m.blocking(|| thread::spawn(look).join().unwrap()), 2);
        drop(shared);
        assert_eq!(m.inspect(objects), 1);
    });
}

#[test]
fn a_weak_reference_keeps_nothing_and_an_ephemeron_keeps_its_value_while_its_key_lives() {
    each_mutator(|m| {
        let [key, value] = [(); 2].map(|()| Bytes::new(m, 1, 0).unwrap().root());
        let _weak = Weak::<Bytes>::new(m, &value).unwrap().root();
        let _entry = Ephemeron::<Bytes, Bytes>::new(m, &key, &value).unwrap().root();
        drop(value);
        assert_eq!((m.inspect(objects), m.inspect(references)), (4, (1, 2)));
        drop(key);
        assert_eq!((m.inspect(objects), m.inspect(references)), (2, (0, 0)));
    });
}

#[test]
fn an_inspector_sees_the_full_heap_before_the_allocation_fails() {
    each_collector(|collector| {
        let (sender, seen) = mpsc::channel();
        let m = &mut attach(fixed(collector, 1).inspector(move |world| {
            if let Some(shortage) = world.shortage() {
                sender.send((shortage, objects(&world.live_graph()) as u64)).unwrap();
            }
        }));
        let list = m.root(Nil);
        assert_eq!(lengthen(m, &list, u32::MAX), Err(OutOfMemory));
        let (shortage, nodes) = seen.try_recv().unwrap();
        assert_eq!(Some(shortage), m.heap().last_shortage());
        assert_eq!(nodes * NODE_BYTES, shortage.live.bytes());
    });
}

#[test]
fn an_inspection_begins_after_the_pause_has_ended() {
    each_collector(|collector| {
        let (sender, stops) = mpsc::channel();
        let builder = fixed(collector, 4).inspector(|world| {
            world.live_graph();
            thread::sleep(Duration::from_millis(2));
        });
        let m = &mut attach(builder.on_stop(move |_, stop| {
            let collection = &stop.collections[0];
            let told = (collection.at, collection.pause, stop.inspection.clone().unwrap());
            sender.send((told, stop.mutators[0].id())).unwrap();
        }));
        m.collect();
        let ((at, pause, inspection), thread) = stops.try_recv().unwrap();
        assert!(at + pause <= inspection.start);
        assert!(inspection.end - inspection.start >= Duration::from_millis(2));
        assert_eq!((m.heap().snapshot().pauses.total, thread), (pause, thread::current().id()));
    });
}
