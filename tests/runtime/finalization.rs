//! Finalization queues, and objects that own Rust values.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use gclab::{
    Bytes, Ephemeron, FinalizationQueue, Gc, Heap, Mutator, Nil, OutOfMemory, Owned, SharedRoot,
    Weak,
};

use crate::support::*;

fn drain(m: &Mutator, queue: &FinalizationQueue<Node>) -> Vec<u32> {
    let mut ids: Vec<_> = std::iter::from_fn(|| queue.pop(m)).map(|node| node.id()).collect();
    ids.sort();
    ids
}

#[test]
fn a_queued_object_has_lost_its_weak_references_but_not_its_ephemerons_or_hash() {
    each_mutator(|m| {
        let queue = FinalizationQueue::new(m.heap());
        let (node, note) = (leaf(m, 1).root(), leaf(m, 2).root());
        let weak = Weak::<Node>::new(m, &node).unwrap().root();
        let entry = Ephemeron::<Node, Node>::new(m, &node, &note).unwrap().root();
        let hash = node.get(m).identity_hash();
        queue.register(node.get(m));
        drop((node, note));
        m.collect();
        let node = queue.pop(m).unwrap();
        assert_eq!((weak.get(m).target(), entry.get(m).key()), (None, Some(node)));
        assert_eq!((entry.get(m).value().unwrap().id(), node.identity_hash()), (2, hash));
        queue.register(node);
        m.collect();
        assert_eq!(drain(m, &queue), [1]);
        assert_eq!((live_objects(m), entry.get(m).key()), (2, None));
    });
}

#[test]
fn queues_are_separate_and_a_dropped_one_keeps_nothing() {
    each_mutator(|m| {
        let queues = [(); 3].map(|()| FinalizationQueue::new(m.heap()));
        (0..9).for_each(|id| queues[id as usize % 3].register(leaf(m, id)));
        let [kept, dropped_early, dropped_late] = queues;
        drop(dropped_early);
        m.collect();
        drop(dropped_late);
        assert_eq!((live_objects(m), drain(m, &kept)), (3, vec![0, 3, 6]));
        let other = attach(fixed(m.heap().collector(), 1));
        assert_contains(&panic_message(|| kept.pop(&other)), "another heap");
    });
}

/// Runs its function when it is dropped.
struct OnDrop(Box<dyn Fn() + Send + Sync>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        (self.0)();
    }
}

fn counting(drops: &Arc<AtomicUsize>) -> OnDrop {
    let drops = Arc::clone(drops);
    OnDrop(Box::new(move || _ = drops.fetch_add(1, Relaxed)))
}

#[test]
fn an_owned_value_is_dropped_once_after_its_owner_dies_or_with_the_heap() {
    each_collector(|collector| {
        let drops = Arc::default();
        let mut m = attach(fixed(collector, 1).stress(50).verify(true));
        let owner = |id: u32| Owned::new(&mut m, (id, counting(&drops))).unwrap().root();
        let kept: Vec<_> = (0..1000).map(owner).step_by(4).collect();
        assert!(drops.load(Relaxed) > 0, "only an explicit collection drops values");
        m.collect();
        assert_eq!(drops.load(Relaxed), 750);
        assert!(kept.iter().map(|owner| owner.get(&m).value().0).eq((0..1000).step_by(4)));
        assert!(kept[0].get(&m).as_value().cast::<Owned<u32>>().is_none());
        drop(m);
        assert_eq!(drops.load(Relaxed), 1000);
    });
}

#[test]
fn an_owned_root_does_not_keep_the_heap() {
    each_collector(|collector| {
        let (drops, mut m) = (Arc::default(), attach(fixed(collector, 1)));
        let root: SharedRoot<gclab::Any> = m.shared_root(Nil);
        let owner = Owned::new(&mut m, (root.clone(), counting(&drops))).unwrap();
        root.set(owner.mutator(), owner);
        drop((root, m));
        assert_eq!(drops.load(Relaxed), 1);
    });
}

#[test]
fn a_destructor_may_wait_for_a_thread_that_collects() {
    each_mutator(|m| {
        let heap: Heap = m.heap().clone();
        let collect =
            move || thread::scope(|s| s.spawn(|| heap.collect().unwrap()).join().unwrap());
        Owned::new(m, OnDrop(Box::new(collect))).unwrap();
        // The collection that finds it dead is made for one of these nodes.
        for _ in 0..10 {
            List::new(m, 30_000).assert_whole(m);
        }
        assert_eq!(collections_caused_by(&m.heap().snapshot(), "Explicit"), 1);
    });
}

#[test]
fn a_destructor_that_panics_loses_no_other_value_and_leaves_the_heap_usable() {
    each_mutator(|m| {
        let (drops, kept) = (Arc::default(), List::new(m, 100));
        Owned::new(m, counting(&drops)).unwrap();
        Owned::new(m, OnDrop(Box::new(|| panic!("in a destructor")))).unwrap();
        Owned::new(m, counting(&drops)).unwrap();
        assert_eq!(panic_message(|| m.collect()), "in a destructor");
        assert_eq!((drops.load(Relaxed), live_objects(m)), (2, 100));
        kept.assert_whole(m);
    });
}

/// In a heap with room for one of them.
fn large_array(m: &mut Mutator) -> Result<Gc<'_, Bytes>, OutOfMemory> {
    Bytes::new(m, usable(m.heap().collector(), m.heap().limit()) as usize * 3 / 5, 0)
}

#[test]
fn what_only_a_dropped_queue_or_a_dead_owner_holds_is_no_cause_for_out_of_memory() {
    each_mutator(|m| {
        FinalizationQueue::new(&m.heap().clone()).register(large_array(m).unwrap());
        let held = large_array(m).unwrap().shared_root();
        Owned::new(m, held).unwrap();
        assert!(large_array(m).is_ok());
    });
}
