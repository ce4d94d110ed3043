//! Updates a persistent AVL tree by copying paths, and reads from a few of its earlier versions.

use gclab::{Array, ByteSize, Gc, Mutator, Nil, OutOfMemory, Root};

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

type Tree = Root<Option<Avl>>;
type Built<'m> = Result<Gc<'m, Avl>, OutOfMemory>;
/// A key and its value.
type Entry = (u32, u32);

fn height(tree: Option<Gc<Avl>>) -> u32 {
    tree.map_or(0, |node| node.height())
}

fn keep(node: Gc<Avl>) -> Tree {
    node.mutator().root(node)
}

fn split(m: &Mutator, tree: &Tree) -> (Tree, Entry, Tree) {
    let node = tree.get(m).expect("the taller side is not empty");
    (m.root(node.left()), (node.key(), node.value()), m.root(node.right()))
}

fn join<'m>(m: &'m mut Mutator, left: &Tree, (key, value): Entry, right: &Tree) -> Built<'m> {
    let height = 1 + height(left.get(m)).max(height(right.get(m)));
    Avl::new(m, key, value, height, left, right)
}

/// Joins two trees whose heights differ by at most two.
fn balance<'m>(m: &'m mut Mutator, left: &Tree, entry: Entry, right: &Tree) -> Built<'m> {
    let (left_height, right_height) = (height(left.get(m)), height(right.get(m)));
    if left_height > right_height + 1 {
        let (outer, child, inner) = split(m, left);
        if height(outer.get(m)) >= height(inner.get(m)) {
            let right = keep(join(m, &inner, entry, right)?);
            return join(m, &outer, child, &right);
        }
        let (before, middle, after) = split(m, &inner);
        let left = keep(join(m, &outer, child, &before)?);
        let right = keep(join(m, &after, entry, right)?);
        return join(m, &left, middle, &right);
    }
    if right_height > left_height + 1 {
        let (inner, child, outer) = split(m, right);
        if height(outer.get(m)) >= height(inner.get(m)) {
            let left = keep(join(m, left, entry, &inner)?);
            return join(m, &left, child, &outer);
        }
        let (before, middle, after) = split(m, &inner);
        let left = keep(join(m, left, entry, &before)?);
        let right = keep(join(m, &after, child, &outer)?);
        return join(m, &left, middle, &right);
    }
    join(m, left, entry, right)
}

fn put<'m>(m: &'m mut Mutator, tree: &Tree, key: u32, value: u32) -> Built<'m> {
    let Some(node) = tree.get(m) else { return Avl::new(m, key, value, 1, Nil, Nil) };
    let (entry, height) = ((node.key(), node.value()), node.height());
    let (left, right): (Tree, Tree) = (m.root(node.left()), m.root(node.right()));
    if key < entry.0 {
        let left = keep(put(m, &left, key, value)?);
        balance(m, &left, entry, &right)
    } else if key > entry.0 {
        let right = keep(put(m, &right, key, value)?);
        balance(m, &left, entry, &right)
    } else {
        Avl::new(m, key, value, height, &left, &right)
    }
}

fn look_up(mut tree: Option<Gc<Avl>>, key: u32) -> u32 {
    while let Some(node) = tree.filter(|node| node.key() != key) {
        tree = if key < node.key() { node.left() } else { node.right() };
    }
    tree.map_or(0, |node| node.value())
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let versions = Array::<Option<Avl>>::new(m, VERSIONS as usize, Nil)?.root();
    let map: Tree = m.root(Nil);
    let period = size / VERSIONS + 1;
    for step in 0..3 * size {
        let updated = put(m, &map, random.draw() % size, step)?;
        map.set(updated.mutator(), updated);
        if step % period == 0 {
            versions.get(m).set((step / period % VERSIONS) as usize, &map);
        }
        if step % 4 == 0 {
            let version = versions.get(m).get(random.below(VERSIONS));
            sum.fold(look_up(version, random.draw() % size));
        }
    }
    sum.fold(height(map.get(m)));
    Ok(sum)
}
