//! Heaps and objects for tests of a collector that are written in Rust.
//!
//! Each function panics if it finds damage, or no room for what it allocates.
//!
//! ```
//! use gclab::Heap;
//! use gclab_check::fixtures::{List, assert_live, attach, churn};
//!
//! let m = &mut attach(Heap::builder());
//! let list = List::new(m, 1000);
//! churn(m, 100);
//! assert_live(m, 1000);
//! list.assert_whole(m);
//! ```

use std::sync::mpsc::{self, Receiver};

use gclab::{
    Attachment, Bytes, Collection, Feature, Gc, HeapBuilder, Mutator, Nil, OutOfMemory, Root,
    Shortage,
};

pub use crate::scenarios::weak::assert_ephemeron_chain;
use crate::{Fault, watchdog};

/// A stress interval that is never reached, but still has the workers share the smallest job.
pub const ONLY_SHARE: u64 = 1_000_000_000_000;
/// The size of a [`Node`].
pub const NODE_BYTES: u64 = 16;

gclab::record! {
    /// A numbered object with two references.
    pub struct Node { first: Option<Node>, id: u32, last: Option<Node> }
}

/// A mutator on a new heap.
pub fn attach(heap: HeapBuilder) -> Attachment {
    let heap = heap.build().unwrap_or_else(|error| watchdog::fail(Fault::no_heap(&error)));
    heap.attach().expect("the heap is new")
}

/// A mutator on a new heap, and what `note` makes of each of its collections.
pub fn observe<T: Send + 'static>(
    heap: HeapBuilder,
    note: impl Fn(&Collection) -> T + Send + Sync + 'static,
) -> (Attachment, Receiver<T>) {
    let (sender, notes) = mpsc::channel();
    (attach(heap.on_collection(move |_, collection| drop(sender.send(note(collection))))), notes)
}

/// The packets of work that helpers took from other workers.
pub fn helper_steals(collection: &Collection) -> u64 {
    let (times, tree) = (&collection.phases, collection.phases.tree());
    let steals = tree.phases().filter_map(|phase| tree.find_counter(phase, "Steals"));
    steals.flat_map(|counter| times.counts(counter).iter().skip(1)).flatten().sum()
}

/// Collects, and counts the objects that are left. The heap's figures must not have been reset.
pub fn live_objects(m: &mut Mutator) -> u64 {
    m.collect();
    let snapshot = m.heap().snapshot();
    snapshot.allocated_objects.saturating_sub(snapshot.freed_objects)
}

/// Collects, and checks that this many objects are left, or more if the collector frees nothing.
pub fn assert_live(m: &mut Mutator, reachable: u64) {
    let (left, reclaims) = (live_objects(m), m.heap().collector().supports(Feature::Reclaiming));
    assert!(
        left == reachable || left > reachable && !reclaims,
        "a full collection left {left} objects, but {reachable} are reachable"
    );
}

/// The object of an allocation that there should have been room for.
pub fn fits<T>(allocation: Result<T, OutOfMemory>) -> T {
    allocation.unwrap_or_else(|_| panic!("out of memory, though the live objects leave room"))
}

/// A node that refers to nothing.
pub fn leaf(m: &mut Mutator, id: u32) -> Gc<'_, Node> {
    fits(Node::new(m, Nil, id, Nil))
}

/// Allocates a dead object of 1 KiB.
pub(crate) fn garbage(m: &mut Mutator) -> Result<(), OutOfMemory> {
    Bytes::new(m, 1016, 0xee).map(drop)
}

/// Allocates `kib` dead objects of 1 KiB, which overwrite whatever was wrongly freed.
pub fn churn(m: &mut Mutator, kib: u64) {
    (0..kib).for_each(|_| fits(garbage(m)));
}

/// A list of numbered nodes, linked through their last field.
#[derive(Debug)]
pub struct List {
    /// The newest node.
    pub head: Root<Option<Node>>,
    /// How many there are.
    pub len: u32,
}

impl List {
    /// A list of `len` nodes.
    pub fn new(m: &mut Mutator, len: u32) -> List {
        let mut list = List { head: m.root(Nil), len: 0 };
        (0..len).for_each(|_| fits(list.push(m)));
        list
    }

    /// Adds a node.
    pub fn push(&mut self, m: &mut Mutator) -> Result<(), OutOfMemory> {
        let node = Node::new(m, Nil, self.len, &self.head)?;
        self.head.set(node.mutator(), node);
        self.len += 1;
        Ok(())
    }

    /// Grows until the heap is exhausted.
    pub fn fill_heap(&mut self, m: &mut Mutator) -> Shortage {
        let most = m.heap().limit().bytes() / NODE_BYTES;
        while self.push(m).is_ok() {
            assert!(
                u64::from(self.len) <= most,
                "a list outgrew the heap, so live nodes were freed"
            );
        }
        m.heap().last_shortage().expect("an allocation has failed")
    }

    /// Checks every node.
    pub fn assert_whole(&self, m: &Mutator) {
        let nodes = std::iter::successors(self.head.get(m), |node| node.last());
        let whole = nodes.map(|node| node.id()).eq((0..self.len).rev());
        assert!(whole, "a live list of {} nodes has been damaged", self.len);
    }
}

/// A full binary tree whose nodes hold their height: work that is easy to share.
pub fn tree(m: &mut Mutator, height: u32) -> Root<Node> {
    if height == 0 {
        return leaf(m, 0).root();
    }
    let (first, last) = (tree(m, height - 1), tree(m, height - 1));
    fits(Node::new(m, &first, height, &last)).root()
}

/// Checks every node of a [`tree`].
pub fn assert_tree(node: Gc<Node>, height: u32) {
    let children = [node.first(), node.last()];
    let whole = node.id() == height && children.iter().all(|child| child.is_some() == (height > 0));
    assert!(whole, "a live tree has been damaged, at a node of height {height}");
    children.into_iter().flatten().for_each(|child| assert_tree(child, height - 1));
}
