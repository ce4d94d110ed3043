//! Full heaps, and requests that are large or absurd.

use gclab::{Any, Array, ByteSize, Bytes, Feature, Mutator, Nil, Root};

use super::Scenario;
use crate::fixtures::*;
use crate::subject::Subject;

pub(crate) const OUT_OF_MEMORY: &[Scenario] = &[recovery, dead_old_objects];

/// The lengths on both sides of each of these powers of two.
fn around(powers: &[u32]) -> impl Iterator<Item = usize> {
    let near = |&power: &u32| (-9..=9).map(move |step| (1i128 << power) + step);
    powers.iter().flat_map(near).filter_map(|len| len.try_into().ok())
}

fn assert_all_refused(m: &mut Mutator, lengths: impl Iterator<Item = usize>) {
    type Fits = fn(&mut Mutator, usize) -> bool;
    let attempts: [(u64, Fits); 4] = [
        (1, |m, len| Bytes::new(m, len, 0).is_ok()),
        (4, |m, len| Array::<Any>::new(m, len, Nil).is_ok()),
        (4, |m, len| Array::<u32>::new(m, len, 0).is_ok()),
        (8, |m, len| Array::<f64>::new(m, len, 0.0).is_ok()),
    ];
    let kept = List::new(m, 100);
    for len in lengths {
        for (element_bytes, fits) in attempts {
            let array = format!("an array of {len} elements of {element_bytes} bytes");
            assert!(!fits(m, len), "{array} was given room");
            let asked = m.heap().last_shortage().map_or(ByteSize::ZERO, |it| it.requested);
            let least = (len as u64).saturating_mul(element_bytes).min((16 << 30) - 4);
            assert!(asked.bytes() >= least, "the size of {array} wrapped round to {asked}");
        }
    }
    kept.assert_whole(m);
    assert_live(m, 100);
}

pub(crate) fn absurd_sizes(subject: &Subject) {
    assert_all_refused(&mut subject.mutator(), around(&[29, 30, 31, 32, 34, 61, 62, 63, 64]));
    if subject.collector.supports(Feature::Resizing) {
        let largest = subject.heap(1).growing_to(ByteSize::gib(4));
        assert_all_refused(&mut attach(largest), around(&[32, 34, 64]));
    }
}

/// Exhausts the heap, releases it and allocates again, three times over.
fn recovery(subject: &Subject) {
    const TREE_NODES: u64 = 511;
    for (workers, verify) in [(2, true), (1, false), (8, false)] {
        let m = &mut attach(subject.heap(1).workers(workers).verify(verify).stress(ONLY_SHARE));
        let (kept, mut first) = (tree(m, 8), None);
        for _ in 0..3 {
            let mut list = List::new(m, 0);
            let live = list.fill_heap(m).live;
            let reachable = ByteSize((u64::from(list.len) + TREE_NODES) * NODE_BYTES);
            assert!(
                live == reachable,
                "out of memory with {} bytes kept but {} reachable: a full collection must come first",
                live.bytes(),
                reachable.bytes()
            );
            assert!(live >= ByteSize::kib(256), "out of memory with only {live} live in 1 MiB");
            let first = *first.get_or_insert(live);
            assert!(
                live.bytes() > first.bytes() * 9 / 10,
                "the heap held {first}, and later {live}"
            );
            list.assert_whole(m);

            drop(list);
            churn(m, 3000);
            assert_tree(kept.get(m), 8);
            assert_live(m, TREE_NODES);
        }
    }
}

/// Fills the old space, drops it all, and goes on allocating.
fn dead_old_objects(subject: &Subject) {
    let m = &mut attach(subject.heap(4));
    let len = List::new(m, 0).fill_heap(m).live.bytes() / NODE_BYTES * 8 / 10;
    for _ in 0..4 {
        let list = List::new(m, len as u32);
        (0..3).for_each(|_| m.collect_young());
        list.assert_whole(m);
    }
}

/// Blocks of 1000 bytes, as many as there is room for.
fn fill_with_blocks(m: &mut Mutator) -> Vec<Root<Bytes>> {
    let most = m.heap().limit().bytes() as usize / 1000;
    std::iter::from_fn(|| Some(Bytes::new(m, 1000, 7).ok()?.root())).take(most).collect()
}

fn assert_blocks(m: &Mutator, blocks: &[Root<Bytes>]) {
    let whole = blocks.iter().all(|block| block.get(m).iter().all(|byte| byte == 7));
    assert!(whole, "a live block of bytes has been damaged");
}

pub(crate) fn fragmentation(subject: &Subject) {
    let m = &mut subject.mutator();
    let mut blocks: Vec<_> = fill_with_blocks(m).into_iter().step_by(2).collect();
    for kib in [1024, 256, 64, 9] {
        for _ in 0..=(4 << 10) / kib {
            m.heap().reset();
            let block = Bytes::new(m, kib << 10, 7).map(|block| block.root());
            let collections = m.heap().snapshot().collections;
            assert!(collections <= 4, "one block of {kib} KiB took {collections} collections");
            let Ok(block) = block else {
                assert!(collections > 0, "a block of {kib} KiB was refused with no collection");
                break;
            };
            blocks.push(block);
        }
    }
    assert_blocks(m, &blocks);
    drop(blocks);
    let joined = Bytes::new(m, 1 << 20, 0).is_ok();
    assert!(joined, "an empty heap of 4 MiB has no room for 1 MiB: are free neighbours joined?");
}

/// The whole nursery survives while the old objects leave little room to copy it to.
pub(crate) fn crowded_heap(subject: &Subject) {
    for workers in [1, 2, 8] {
        let m = &mut attach(subject.heap(4).workers(workers).verify(true).stress(ONLY_SHARE));
        let mut ballast = fill_with_blocks(m);
        // A tree is as large as a block.
        let trees = ballast.len() * 35 / 1000;
        ballast.truncate(ballast.len() * 95 / 100);
        let holder = fits(Array::<Option<Node>>::new(m, trees, Nil)).root();
        m.collect();
        // Garbage teaches a collector to leave little room for promotion.
        churn(m, 1500);
        m.collect_young();
        for index in 0..trees {
            let young = tree(m, 5);
            holder.get(m).set(index, &young);
        }
        m.collect_young();
        churn(m, 200);
        for young in holder.get(m).iter() {
            assert_tree(young.expect("an element of a live array was cleared"), 5);
        }
        assert_live(m, (1 + ballast.len() + trees * 63) as u64);
        assert_blocks(m, &ballast);
    }
}

/// Grows a heap, and shrinks it under the objects that were allocated last.
pub(crate) fn resizing(subject: &Subject) {
    let m = &mut attach(subject.heap(1).growing_to(ByteSize::mib(256)));
    let blocks: Vec<_> = (0..50_000).map(|_| fits(Bytes::new(m, 1000, 7)).root()).collect();
    let kept = List::new(m, 1000);
    assert_blocks(m, &blocks[..1000]);
    drop(blocks);
    assert_live(m, 1000);
    churn(m, 60 << 10);
    kept.assert_whole(m);
}
