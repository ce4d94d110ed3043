//! splay on `gc-arena`. A step inserts one node, and removes one.

use gc_arena::barrier::unlock;
use gc_arena::{Collect, Gc, Lock, Mutation, Rootable};

use super::heap::{Heap, gc_bytes};
use crate::workload::{Checksum, Finished, Job, Random};

const PAYLOAD_DEPTH: u32 = 5;
/// Nearly every object is a payload. Half of them are leaves, whose boxes take 48 and 32 bytes.
const OBJECT_BYTES: usize = gc_bytes::<Payload>() + (48 + 32) / 2;

#[derive(Collect)]
#[collect(no_drop)]
enum Payload<'gc> {
    Leaf { numbers: Box<[i32; 10]>, text: Box<[u8; 24]> },
    Branch(Gc<'gc, Payload<'gc>>, Gc<'gc, Payload<'gc>>),
}

fn payload<'gc>(mc: &Mutation<'gc>, depth: u32, key: u32) -> Gc<'gc, Payload<'gc>> {
    if depth > 0 {
        let (first, second) = (payload(mc, depth - 1, key), payload(mc, depth - 1, key));
        return Gc::new(mc, Payload::Branch(first, second));
    }
    let numbers = Box::new(std::array::from_fn(|i| i as i32));
    let mut text = Box::new([0; 24]);
    text[0] = key as u8;
    Gc::new(mc, Payload::Leaf { numbers, text })
}

fn first_letter(payload: &Payload) -> u8 {
    match payload {
        Payload::Leaf { text, .. } => text[0],
        Payload::Branch(first, _) => first_letter(first),
    }
}

type Link<'gc> = Option<Gc<'gc, Node<'gc>>>;

#[derive(Collect, Default)]
#[collect(no_drop)]
struct Node<'gc> {
    key: u32,
    /// Only the tree's header has none.
    payload: Option<Gc<'gc, Payload<'gc>>>,
    left: Lock<Link<'gc>>,
    right: Lock<Link<'gc>>,
}

fn set_left<'gc>(mc: &Mutation<'gc>, node: Gc<'gc, Node<'gc>>, child: Link<'gc>) {
    unlock!(Gc::write(mc, node), Node, left).set(child);
}

fn set_right<'gc>(mc: &Mutation<'gc>, node: Gc<'gc, Node<'gc>>, child: Link<'gc>) {
    unlock!(Gc::write(mc, node), Node, right).set(child);
}

#[derive(Collect)]
#[collect(no_drop)]
struct SplayTree<'gc> {
    root: Link<'gc>,
    /// Holds the two side trees while splaying.
    header: Gc<'gc, Node<'gc>>,
}

impl<'gc> SplayTree<'gc> {
    /// Sleator and Tarjan's top-down splay. Gives the new root: the node with `key`, or the last
    /// one on the way to it.
    fn splay(&mut self, mc: &Mutation<'gc>, key: u32) -> Link<'gc> {
        let (mut smaller, mut greater, mut top) = (self.header, self.header, self.root?);
        while key != top.key {
            if key < top.key {
                if let Some(child) = top.left.get().filter(|child| key < child.key) {
                    set_left(mc, top, child.right.get());
                    set_right(mc, child, Some(top));
                    top = child;
                }
                let Some(next) = top.left.get() else { break };
                set_left(mc, greater, Some(top));
                (greater, top) = (top, next);
            } else {
                if let Some(child) = top.right.get().filter(|child| key > child.key) {
                    set_right(mc, top, child.left.get());
                    set_left(mc, child, Some(top));
                    top = child;
                }
                let Some(next) = top.right.get() else { break };
                set_right(mc, smaller, Some(top));
                (smaller, top) = (top, next);
            }
        }
        set_right(mc, smaller, top.left.get());
        set_left(mc, greater, top.right.get());
        set_left(mc, top, self.header.right.take());
        set_right(mc, top, self.header.left.take());
        self.root = Some(top);
        self.root
    }

    /// Gives the new root, which has the fresh key.
    fn insert_fresh(&mut self, mc: &Mutation<'gc>, random: &mut Random) -> Gc<'gc, Node<'gc>> {
        let mut key = random.draw();
        while self.splay(mc, key).is_some_and(|root| root.key == key) {
            key = random.draw();
        }
        let (left, right) = match self.root {
            Some(root) if key > root.key => (Some(root), root.right.take()),
            Some(root) => (root.left.take(), Some(root)),
            None => (None, None),
        };
        let payload = Some(payload(mc, PAYLOAD_DEPTH, key));
        *self
            .root
            .insert(Gc::new(mc, Node { key, payload, left: left.into(), right: right.into() }))
    }

    fn remove(&mut self, mc: &Mutation<'gc>, key: u32) -> Gc<'gc, Payload<'gc>> {
        let doomed = self.splay(mc, key).expect("the tree is not empty");
        self.root = doomed.left.get();
        match self.splay(mc, key) {
            Some(root) => set_right(mc, root, doomed.right.get()),
            None => self.root = doomed.right.get(),
        }
        doomed.payload.expect("every node has a payload")
    }
}

pub fn run(Job { size, mut random, heap_bytes }: Job) -> Finished {
    let mut sum = Checksum::default();
    let mut heap = Heap::<Rootable![SplayTree<'_>]>::new(heap_bytes / OBJECT_BYTES, |mc| {
        SplayTree { root: None, header: Gc::new(mc, Node::default()) }
    });
    for _ in 0..size {
        heap.step(|mc, tree| {
            tree.insert_fresh(mc, &mut random);
        });
    }
    for _ in 0..20 * size {
        heap.step(|mc, tree| {
            let root = tree.insert_fresh(mc, &mut random);
            let smaller = std::iter::successors(root.left.get(), |node| node.right.get());
            let key = smaller.last().map_or(root.key, |node| node.key);
            sum.fold(key + u32::from(first_letter(&tree.remove(mc, key))));
        });
    }
    heap.finish(sum)
}
