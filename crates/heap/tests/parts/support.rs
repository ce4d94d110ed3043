//! What the topics share.

use gclab_heap::{Address, Memory, Span, Words};
use proptest::test_runner::{Config, RngSeed};

/// The same cases in every run, and no files.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// One MiB, which is poisoned when it is freed.
pub fn memory() -> Memory {
    Memory::reserve(Words(1 << 18), true).unwrap()
}

/// Spans of the given lengths from the start of the heap, each after its gap.
pub fn lay_out(gaps_and_lengths: &[(u32, u32)]) -> Vec<Span> {
    let place = |top: &mut Address, &(gap, len): &(u32, u32)| {
        let span = Span::new(*top + Words(gap), Words(len));
        *top = span.end;
        Some(span)
    };
    gaps_and_lengths.iter().scan(Memory::START, place).collect()
}

#[track_caller]
pub fn assert_disjoint_within(mut spans: Vec<Span>, bounds: Span) {
    spans.sort();
    assert!(spans.iter().all(|&span| bounds.overlap(span) == span), "outside {bounds:?}");
    assert!(spans.array_windows().all(|[first, next]| first.end <= next.start), "they overlap");
}
