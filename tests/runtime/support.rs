//! Heaps, objects and observers that the topics share.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use gclab::{
    Attachment, ByteSize, Bytes, Collection, CollectorSpec, Gc, Heap, HeapBuilder, Mutator, Nil,
    OutOfMemory, Root, Shortage, Snapshot, collectors,
};

/// Hundreds of times what any test takes, so only a hang reaches it.
const WATCHDOG: Duration = Duration::from_secs(600);
/// Small enough that any recursion over a long chain overflows it.
const STACK_BYTES: usize = 256 << 10;

/// A stress interval that never collects, but still has the workers share the smallest job.
pub const ONLY_SHARE: u64 = u64::MAX;
/// The size of a [`Node`].
pub const NODE_BYTES: u64 = 16;

gclab::record! {
    pub struct Node { first: Option<Node>, id: u32, last: Option<Node> }
}

/// Runs `test` on a small stack, and fails if it hangs.
pub fn watchdog(test: impl FnOnce() + Send + 'static) {
    let (running, ended) = mpsc::channel::<()>();
    let body = move || {
        let _running = running;
        test();
    };
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(body).unwrap();
    assert_eq!(ended.recv_timeout(WATCHDOG), Err(RecvTimeoutError::Disconnected), "it hangs");
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
}

/// Runs `test` on each collector under the [`watchdog`]. A failure's output names the collector.
pub fn each_collector(test: impl Fn(CollectorSpec) + Copy + Send + 'static) {
    for &collector in collectors::ALL {
        println!("on {}", collector.name);
        watchdog(move || test(collector));
    }
}

/// Runs `test` with a mutator on a small, verified heap of each collector.
pub fn each_mutator(test: fn(&mut Mutator)) {
    each_collector(move |collector| test(&mut attach(fixed(collector, 4).verify(true))));
}

/// Repeats what depends on the scheduler, such as a helper arriving in time, until it happens.
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    assert!((0..10_000).any(|_| happened()), "this never happened: {what}");
}

/// The message of the panic that `action` must raise.
#[track_caller]
pub fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    caught(action).expect("there was no panic")
}

/// The message of the panic that `action` raises, if it does.
pub fn caught<R>(action: impl FnOnce() -> R) -> Option<String> {
    let payload = panic::catch_unwind(AssertUnwindSafe(action)).err()?;
    let literal = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    Some(literal.unwrap_or_else(|| *payload.downcast().expect("panics carry text")))
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// A fixed heap with two workers, however many cores there are.
pub fn fixed(collector: CollectorSpec, mib: u64) -> HeapBuilder {
    Heap::builder().collector(collector).fixed_size(ByteSize::mib(mib)).workers(2)
}

pub fn attach(builder: HeapBuilder) -> Attachment {
    builder.build().unwrap().attach().unwrap()
}

/// A mutator on a new heap, and what `note` makes of each of its collections.
pub fn observe<T: Send + 'static>(
    builder: HeapBuilder,
    note: impl Fn(&Collection) -> T + Send + Sync + 'static,
) -> (Attachment, Receiver<T>) {
    let (sender, notes) = mpsc::channel();
    (attach(builder.on_collection(move |_, collection| drop(sender.send(note(collection))))), notes)
}

/// The part of a heap of `size` that live objects can fill.
pub fn usable(collector: CollectorSpec, size: ByteSize) -> u64 {
    size.bytes() / if collector.name == collectors::SEMISPACE.name { 2 } else { 1 }
}

/// The packets of work that helpers took from other workers.
pub fn helper_steals(collection: &Collection) -> u64 {
    let (times, tree) = (&collection.phases, collection.phases.tree());
    let steals = tree.phases().filter_map(|phase| tree.find_counter(phase, "Steals"));
    steals.flat_map(|counter| times.counts(counter).iter().skip(1)).flatten().sum()
}

/// The root slots of one kind, such as "Local Roots", that a collection looked at.
pub fn scanned_roots(collection: &Collection, kind: &str) -> u64 {
    let (times, tree) = (&collection.phases, collection.phases.tree());
    let counter = tree.find_counter(tree.find_phase(kind).unwrap(), "Scanned Slots").unwrap();
    times.counts(counter).sum().unwrap_or(0)
}

pub fn collections_caused_by(snapshot: &Snapshot, cause: &str) -> u64 {
    snapshot.causes.iter().find(|(name, _)| *name == cause).map_or(0, |&(_, count)| count)
}

/// What young collections have promoted.
pub fn promoted(snapshot: &Snapshot) -> ByteSize {
    snapshot.kind("Young").map_or(ByteSize::ZERO, |young| young.promoted)
}

/// Collects, and counts the objects that are left. The heap's figures must not have been reset.
pub fn live_objects(m: &mut Mutator) -> u64 {
    m.collect();
    let snapshot = m.heap().snapshot();
    snapshot.allocated_objects - snapshot.freed_objects
}

pub fn leaf(m: &mut Mutator, id: u32) -> Gc<'_, Node> {
    Node::new(m, Nil, id, Nil).unwrap()
}

/// Allocates `kib` dead objects of 1 KiB, which overwrite whatever was wrongly freed.
pub fn churn(m: &mut Mutator, kib: u64) {
    for _ in 0..kib {
        Bytes::new(m, 1016, 0xee).unwrap();
    }
}

/// A list of numbered nodes, linked through their last field.
pub struct List {
    pub head: Root<Option<Node>>,
    pub len: u32,
}

impl List {
    pub fn new(m: &mut Mutator, len: u32) -> List {
        let mut list = List { head: m.root(Nil), len: 0 };
        (0..len).for_each(|_| list.push(m).unwrap());
        list
    }

    pub fn push(&mut self, m: &mut Mutator) -> Result<(), OutOfMemory> {
        let node = Node::new(m, Nil, self.len, &self.head)?;
        self.head.set(node.mutator(), node);
        self.len += 1;
        Ok(())
    }

    /// Grows until the heap is exhausted.
    pub fn fill_heap(&mut self, m: &mut Mutator) -> Shortage {
        while self.push(m).is_ok() {}
        m.heap().last_shortage().unwrap()
    }

    #[track_caller]
    pub fn assert_whole(&self, m: &Mutator) {
        let nodes = std::iter::successors(self.head.get(m), |node| node.last());
        assert!(nodes.map(|node| node.id()).eq((0..self.len).rev()), "the list is damaged");
    }
}

/// A full binary tree whose nodes hold their height: work that is easy to share.
pub fn tree(m: &mut Mutator, height: u32) -> Root<Node> {
    if height == 0 {
        return leaf(m, 0).root();
    }
    let (first, last) = (tree(m, height - 1), tree(m, height - 1));
    Node::new(m, &first, height, &last).unwrap().root()
}

#[track_caller]
pub fn assert_tree(node: Gc<Node>, height: u32) {
    assert_eq!(node.id(), height);
    for child in [node.first(), node.last()] {
        assert_eq!(child.is_some(), height > 0);
        child.into_iter().for_each(|child| assert_tree(child, height - 1));
    }
}
