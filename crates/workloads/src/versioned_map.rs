//! Updates a persistent AVL tree by copying paths, and reads from a few of its earlier versions.

use gclab::{Array, ByteSize, Gc, Mutator, Nil, OutOfMemory, Root, Scope};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "versioned-map",
    summary: "immutable shared nodes of every lifetime",
    size_means: "keys that the map can hold",
    sizes: 1..=30_000_000,
    default_size: 400_000,
    small_size: 1000,
    benchmark_heap: ByteSize::mib(128),
    program: Body::Plain(run),
};

const VERSIONS: u32 = 8;

gclab::record! {
    struct Avl { key: u32, value: u32, height: u32, left: Option<Avl>, right: Option<Avl> }
}

type Tree<'s> = Option<Gc<'s, Avl>>;
type Built<'s> = Result<Tree<'s>, OutOfMemory>;

fn height(tree: Tree) -> u32 {
    tree.map_or(0, |node| node.height())
}

fn taller(side: Tree) -> Gc<Avl> {
    side.expect("the taller side is not empty")
}

/// A node with the key and the value of `entry`.
fn join<'s>(s: &'s Scope, left: Tree, entry: Gc<Avl>, right: Tree) -> Built<'s> {
    let height = 1 + height(left).max(height(right));
    Avl::new_in(s, entry.key(), entry.value(), height, left, right).map(Some)
}

/// Joins two trees whose heights differ by at most two.
fn balance<'s>(s: &'s Scope, left: Tree, entry: Gc<Avl>, right: Tree) -> Built<'s> {
    if height(left) > height(right) + 1 {
        let child = taller(left);
        let (outer, inner) = (child.left(), child.right());
        if height(outer) >= height(inner) {
            return join(s, outer, child, join(s, inner, entry, right)?);
        }
        let middle = taller(inner);
        let left = join(s, outer, child, middle.left())?;
        return join(s, left, middle, join(s, middle.right(), entry, right)?);
    }
    if height(right) > height(left) + 1 {
        let child = taller(right);
        let (inner, outer) = (child.left(), child.right());
        if height(outer) >= height(inner) {
            return join(s, join(s, left, entry, inner)?, child, outer);
        }
        let middle = taller(inner);
        let left = join(s, left, entry, middle.left())?;
        return join(s, left, middle, join(s, middle.right(), child, outer)?);
    }
    join(s, left, entry, right)
}

fn put<'s>(s: &'s Scope, tree: Tree, key: u32, value: u32) -> Built<'s> {
    let Some(node) = tree else { return Avl::new_in(s, key, value, 1, Nil, Nil).map(Some) };
    if key < node.key() {
        balance(s, put(s, node.left(), key, value)?, node, node.right())
    } else if key > node.key() {
        balance(s, node.left(), node, put(s, node.right(), key, value)?)
    } else {
        Avl::new_in(s, key, value, node.height(), node.left(), node.right()).map(Some)
    }
}

fn look_up(mut tree: Tree, key: u32) -> u32 {
    while let Some(node) = tree.filter(|node| node.key() != key) {
        tree = if key < node.key() { node.left() } else { node.right() };
    }
    tree.map_or(0, |node| node.value())
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let versions = Array::<Option<Avl>>::new(m, VERSIONS as usize, Nil)?.root();
    let map: Root<Option<Avl>> = m.root(Nil);
    let period = size / VERSIONS + 1;
    for step in 0..3 * size {
        let s = m.scope()?;
        map.set(s, put(s, map.get(s), random.draw() % size, step)?);
        if step % period == 0 {
            versions.get(s).set((step / period % VERSIONS) as usize, &map);
        }
        if step % 4 == 0 {
            let version = versions.get(s).get(random.below(VERSIONS));
            sum.fold(look_up(version, random.draw() % size));
        }
    }
    sum.fold(height(map.get(m)));
    Ok(sum)
}
