//! Inserts into and removes from a splay tree whose nodes carry large payloads, after V8's Splay.

use gclab::{Array, ByteSize, Bytes, Gc, Mutator, Nil, OutOfMemory, Root, Scope};

use crate::{Body, Checksum, Pair, PairFields, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "splay",
    summary: "most objects survive; old-to-young stores",
    size_means: "nodes in the tree",
    sizes: 1..=1_000_000,
    default_size: 16_000,
    small_size: 200,
    benchmark_heap: ByteSize::mib(192),
    program: Body::Plain(run),
};

const PAYLOAD_DEPTH: u32 = 5;

gclab::record! {
    struct Splay { key: u32, payload: Option<Pair>, left: Option<Splay>, right: Option<Splay> }
}

fn payload(s: &Scope, depth: u32, key: u32) -> Result<Gc<'_, Pair>, OutOfMemory> {
    if depth > 0 {
        return Pair::new_in(s, payload(s, depth - 1, key)?, payload(s, depth - 1, key)?);
    }
    let numbers = Array::<i32>::new_in(s, 10, 0)?;
    for i in 0..10 {
        numbers.set(i, i as i32);
    }
    let text = Bytes::new_in(s, 24, 0)?;
    text.set(0, key as u8);
    Pair::new_in(s, numbers, text)
}

struct SplayTree {
    root: Root<Option<Splay>>,
    /// Holds the two side trees while splaying.
    header: Root<Splay>,
}

impl SplayTree {
    /// Sleator and Tarjan's top-down splay. Gives the new root: the node with `key`, or the last
    /// one on the way to it.
    fn splay<'m>(&self, m: &'m Mutator, key: u32) -> Option<Gc<'m, Splay>> {
        let header = self.header.get(m);
        let (mut l, mut r, mut t) = (header, header, self.root.get(m)?);
        header.set_right(Nil);
        header.set_left(Nil);
        while key != t.key() {
            if key < t.key() {
                let Some(y) = t.left() else { break };
                if key < y.key() {
                    t.set_left(y.right());
                    y.set_right(t);
                    t = y;
                }
                let Some(next) = t.left() else { break };
                r.set_left(t);
                (r, t) = (t, next);
            } else {
                let Some(y) = t.right() else { break };
                if key > y.key() {
                    t.set_right(y.left());
                    y.set_left(t);
                    t = y;
                }
                let Some(next) = t.right() else { break };
                l.set_right(t);
                (l, t) = (t, next);
            }
        }
        l.set_right(t.left());
        r.set_left(t.right());
        t.set_left(header.right());
        t.set_right(header.left());
        self.root.set(m, t);
        Some(t)
    }

    fn insert_fresh(&self, s: &Scope, random: &mut Random) -> Result<u32, OutOfMemory> {
        let mut key = random.draw();
        while self.splay(s, key).is_some_and(|root| root.key() == key) {
            key = random.draw();
        }
        let node = Splay::new_in(s, key, Nil, Nil, Nil)?;
        node.set_payload(payload(s, PAYLOAD_DEPTH, key)?);
        match self.root.get(s) {
            Some(root) if key > root.key() => {
                node.set_left(root);
                node.set_right(root.right());
                root.set_right(Nil);
            }
            Some(root) => {
                node.set_right(root);
                node.set_left(root.left());
                root.set_left(Nil);
            }
            None => {}
        }
        self.root.set(s, node);
        Ok(key)
    }
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let tree = SplayTree { root: m.root(Nil), header: Splay::new(m, 0, Nil, Nil, Nil)?.root() };
    for _ in 0..size {
        tree.insert_fresh(m.scope()?, &mut random)?;
    }
    for _ in 0..20 * size {
        let inserted = tree.insert_fresh(m.scope()?, &mut random)?;
        let smaller = tree.root.get(m).and_then(|root| root.left());
        let greatest_smaller = std::iter::successors(smaller, |node| node.right()).last();
        let key = greatest_smaller.map_or(inserted, |node| node.key());
        let doomed = tree.splay(m, key).expect("the tree is not empty");

        let mut pair = doomed.payload().expect("every node has a payload");
        for _ in 0..PAYLOAD_DEPTH {
            pair = pair.first().cast().expect("the payload is this deep");
        }
        let text = pair.second().cast::<Bytes>().expect("a leaf ends with its text");
        sum.fold(key + u32::from(text.get(0)));

        let right = doomed.right();
        tree.root.set(m, doomed.left());
        match tree.splay(m, key) {
            Some(root) => root.set_right(right),
            None => tree.root.set(m, right),
        }
    }
    Ok(sum)
}
