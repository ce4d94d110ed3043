//! Minimum heaps and the baseline.

use std::time::Duration;

use gclab_compare::{Baseline, ByteSize, Experiment, Mark};

use crate::model::{behave, experiment, marks, run_with, sample, study};

fn mib(count: u64) -> Option<ByteSize> {
    Some(ByteSize::mib(count))
}

#[test]
fn every_variant_gets_the_same_multiples_of_the_smallest_minimum() {
    let study = study(&experiment("copying tight", "3x 1.5x 24M"));
    assert_eq!([study.minimum_heap(0), study.minimum_heap(1)], [mib(16), mib(8)]);
    let heaps: Vec<_> = study.cells.iter().map(|cell| Some(cell.heap)).collect();
    assert_eq!(heaps, [12, 12, 24, 24].map(mib));
    assert_eq!(marks(&study), ["out of memory", "ok", "ok", "ok"]);
}

#[test]
fn a_minimum_is_within_four_percent_and_never_below_the_smallest_heap() {
    for need in [1, 700, 1500, 13_000, 900_000].map(ByteSize::kib) {
        let comparison = run_with(&experiment("any", "2x"), |run| {
            assert!(run.heap >= ByteSize::mib(1));
            if run.heap < need { Err(Mark::OutOfMemory) } else { Ok(sample(1.0, "")) }
        });
        let (found, least) = (comparison.studies[0].baseline.unwrap(), need.max(ByteSize::mib(1)));
        assert!((least.0..=least.0 + (found.0 / 25).max(128 << 10)).contains(&found.0), "{need}");
    }
}

#[test]
fn a_collector_that_never_finishes_is_marked_and_leaves_the_baseline_alone() {
    let study = study(&experiment("leaky picky broken endless tight", "2x"));
    assert_eq!(study.baseline, mib(8));
    assert_eq!(marks(&study), ["out of memory", "refused", "failed", "timed out", "ok"]);
}

#[test]
fn a_hopeless_search_ends_early_and_one_that_never_reclaims_has_none() {
    let mut experiment = experiment("picky broken endless leaky", "2x");
    experiment.variants[3].reclaims = false;
    let mut tried = Vec::new();
    let comparison = run_with(&experiment, |run| {
        tried.push(run.variant.label.clone());
        behave(run)
    });
    assert_eq!(tried, ["picky", "broken", "endless", "endless"]);
    assert_eq!(comparison.studies[0].baseline, None);
}

#[test]
fn a_wrong_checksum_is_outvoted_and_does_not_set_the_baseline() {
    let study = study(&experiment("lossy copying tight", "2x"));
    assert_eq!((study.baseline, study.checksum.as_deref()), (mib(8), Some("good")));
    assert_eq!(marks(&study), ["wrong checksum", "ok", "ok"]);
    assert_eq!(study.summaries()[0].1, None);
}

#[test]
fn checksums_are_compared_without_a_search_too() {
    assert_eq!(marks(&study(&experiment("tight lossy", "32M"))), ["ok", "wrong checksum"]);
}

#[test]
fn a_heap_that_slows_a_collector_tenfold_is_below_its_minimum_and_is_not_waited_for() {
    let comparison = run_with(&experiment("thrashing", "0.5x 2x"), |run| {
        let seconds = if run.heap < ByteSize::mib(16) { 11 } else { 1 };
        match Duration::from_secs(seconds) > run.time_limit {
            true => Err(Mark::TimedOut),
            false => Ok(sample(1e3 * seconds as f64, "")),
        }
    });
    assert_eq!(comparison.studies[0].baseline, mib(16));
    assert_eq!(marks(&comparison.studies[0]), ["timed out", "ok"]);
}

#[test]
fn a_crash_in_a_tight_heap_is_kept_though_a_larger_one_merely_runs_out() {
    let comparison = run_with(&experiment("fragile", "2x"), |run| match run.heap.bytes() >> 20 {
        ..=8 => Err(Mark::Failed("overflow".into())),
        9..12 => Err(Mark::OutOfMemory),
        _ => Ok(sample(1.0, "")),
    });
    let study = &comparison.studies[0];
    assert_eq!(study.baseline, mib(12));
    assert_eq!(study.marks().collect::<Vec<_>>(), [(0, &Mark::Failed("overflow".into()))]);
}

#[test]
fn the_baseline_can_be_one_variants_minimum_or_a_size_that_needs_no_search() {
    let with = |baseline| study(&Experiment { baseline, ..experiment("tight copying", "2x") });
    assert_eq!(with(Baseline::Of("copying".into())).baseline, mib(16));
    let given = with(Baseline::Given(ByteSize::mib(10)));
    assert_eq!((Some(given.cells[0].heap), given.minima), (mib(20), vec![None, None]));
}
