//! Random programs do the same on every collector as on a plain Rust model.

mod machine;
mod operations;

use std::cell::Cell;

use gclab::{HeapBuilder, collectors};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::machine::Machine;
use crate::support::*;

const CASES: u32 = 48;

fn check(seed: u64, configure: fn(HeapBuilder) -> HeapBuilder) {
    each_collector(move |collector| {
        let config = Config {
            cases: CASES,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            ..Config::default()
        };
        let (filled, promotions) = (Cell::new(0), Cell::new(0));
        let result = TestRunner::new(config).run(&operations::program(), |program| {
            let m = &mut attach(configure(fixed(collector, 1)));
            Machine::default().run(m, &program);
            let snapshot = m.heap().snapshot();
            filled.update(|count| count + collections_caused_by(&snapshot, "Allocation Failure"));
            promotions.update(|bytes| bytes + promoted(&snapshot).bytes());
            Ok(())
        });
        result.unwrap_or_else(|failure| panic!("{failure}"));
        assert!(filled.get() > 0, "no allocation collected");
        if collector.name == collectors::PARALLEL_YOUNG.name {
            assert!(promotions.get() > 0, "no young collection promoted");
        }
    });
}

#[test]
fn one_worker_agrees_with_the_model() {
    check(1, |heap| heap.workers(1));
}

#[test]
fn one_worker_agrees_with_the_model_and_the_verifier() {
    check(2, |heap| heap.workers(1).verify(true));
}

#[test]
fn several_workers_agree_with_the_model() {
    check(3, |heap| heap.workers(3).stress(ONLY_SHARE));
}

#[test]
fn several_workers_under_stress_agree_with_the_model_and_the_verifier() {
    check(4, |heap| heap.workers(4).stress(1500).verify(true));
}
