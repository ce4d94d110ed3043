//! Each collector's marking and copying rates, its empty collection and its heap's start-up.

use std::time::Instant;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};
use gclab::{ByteSize, CollectorSpec, Gc, Heap, Mutator, Nil, collectors};

const DEPTH: u32 = 17;

gclab::record! {
    struct Tree { left: Option<Tree>, right: Option<Tree> }
}

fn build(m: &mut Mutator, depth: u32) -> Gc<'_, Tree> {
    if depth == 0 {
        return Tree::new(m, Nil, Nil).unwrap();
    }
    let left = build(m, depth - 1).root();
    let right = build(m, depth - 1).root();
    Tree::new(m, &left, &right).unwrap()
}

/// Objects traced in a second. That is the marking rate where a collection leaves them in place,
/// and the copying rate where it moves them.
fn tracing(c: &mut Criterion, collector: CollectorSpec) {
    let heap = Heap::builder().collector(collector).fixed_size(ByteSize::mib(256)).build().unwrap();
    let m = &mut heap.attach().unwrap();
    let mut group = c.benchmark_group("tracing");
    group.throughput(Throughput::Elements((2 << DEPTH) - 1)).sampling_mode(SamplingMode::Flat);
    group.bench_function(BenchmarkId::new("young-collection-of-new-tree", collector.name), |b| {
        b.iter_custom(|iterations| {
            let collection = |_| {
                m.collect();
                let _tree = build(m, DEPTH).root();
                let start = Instant::now();
                m.collect_young();
                start.elapsed()
            };
            (0..iterations).map(collection).sum()
        });
    });
    let _tree = build(m, DEPTH).root();
    group.bench_function(BenchmarkId::new("full-collection-of-old-tree", collector.name), |b| {
        b.iter(|| m.collect());
    });
}

fn empty_collection(c: &mut Criterion, collector: CollectorSpec) {
    let heap = Heap::builder().collector(collector).build().unwrap();
    let m = &mut heap.attach().unwrap();
    let mut group = c.benchmark_group("empty-collection");
    group.bench_function(BenchmarkId::new("full", collector.name), |b| b.iter(|| m.collect()));
    group.bench_function(BenchmarkId::new("young", collector.name), |b| {
        b.iter(|| m.collect_young());
    });
}

/// From nothing to the first object. Dropping the heap is not timed.
fn start_up(c: &mut Criterion, collector: CollectorSpec) {
    let start = |()| {
        let mut m = Heap::builder().collector(collector).build().unwrap().attach().unwrap();
        build(&mut m, 0);
        m
    };
    c.benchmark_group("start-up").bench_function(collector.name, |b| {
        b.iter_batched(|| (), start, BatchSize::PerIteration);
    });
}

fn main() {
    let mut c = Criterion::default().configure_from_args();
    for benchmark in [tracing, empty_collection, start_up] {
        collectors::ALL.iter().for_each(|&collector| benchmark(&mut c, collector));
    }
    c.final_summary();
}
