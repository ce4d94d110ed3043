//! The mutator's fast paths, on each collector: allocation, the write barrier and rooting.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};
use gclab::{ByteSize, Bytes, Heap, Mutator, Nil, collectors};

gclab::record! {
    struct Node { left: Option<Node>, right: Option<Node> }
}

/// Includes the collections that the garbage causes, which find nothing alive.
fn allocation(c: &mut Criterion, collector: &str, m: &mut Mutator) {
    let mut group = c.benchmark_group("allocation");
    group.bench_function(BenchmarkId::new("record", collector), |b| {
        b.iter(|| _ = black_box(Node::new(m, Nil, Nil).unwrap()));
    });
    for len in [24, 1024, 65_536] {
        group.bench_function(BenchmarkId::new(format!("bytes-{len}"), collector), |b| {
            b.iter(|| _ = black_box(Bytes::new(m, black_box(len), 0).unwrap()));
        });
    }
}

fn barrier(c: &mut Criterion, collector: &str, m: &mut Mutator) {
    const OLD_OBJECTS: usize = 10_000;
    let mut group = c.benchmark_group("barrier");
    let old: Vec<_> = (0..OLD_OBJECTS).map(|_| Node::new(m, Nil, Nil).unwrap().root()).collect();
    m.collect();
    let young = Node::new(m, Nil, Nil).unwrap().root();
    for (name, source, target) in [
        ("young-to-young", &young, &young),
        ("old-to-old", &old[0], &old[1]),
        ("old-to-young-again", &old[2], &young),
    ] {
        let (source, target) = (source.get(m), target.get(m));
        group.bench_function(BenchmarkId::new(name, collector), |b| {
            b.iter(|| black_box(source).set_left(black_box(target)));
        });
    }
    // Only an object's first store after a collection can take the slow path.
    let name = format!("old-to-young-first-x{OLD_OBJECTS}");
    group.bench_function(BenchmarkId::new(name, collector), |b| {
        b.iter_custom(|iterations| {
            let pass = |_| {
                m.collect();
                let young = Node::new(m, Nil, Nil).unwrap();
                let start = std::time::Instant::now();
                old.iter().for_each(|node| node.get(young.mutator()).set_left(young));
                start.elapsed()
            };
            (0..iterations).map(pass).sum()
        });
    });
}

fn rooting(c: &mut Criterion, collector: &str, m: &mut Mutator) {
    let mut group = c.benchmark_group("rooting");
    let root = Node::new(m, Nil, Nil).unwrap().root();
    let node = root.get(m);
    group.bench_function(BenchmarkId::new("root-and-drop", collector), |b| {
        b.iter(|| black_box(node).root());
    });
    group.bench_function(BenchmarkId::new("get", collector), |b| {
        b.iter(|| black_box(&root).get(m));
    });
    group.bench_function(BenchmarkId::new("stack-push-and-pop", collector), |b| {
        b.iter(|| {
            m.stack().push(black_box(node));
            black_box(m.stack()).pop()
        });
    });
}

fn main() {
    let mut c = Criterion::default().configure_from_args();
    for benchmark in [allocation, barrier, rooting] {
        for &collector in collectors::ALL {
            let heap = Heap::builder().collector(collector).fixed_size(ByteSize::mib(64));
            benchmark(&mut c, collector.name, &mut heap.build().unwrap().attach().unwrap());
        }
    }
    c.final_summary();
}
