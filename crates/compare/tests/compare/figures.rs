//! Summaries, against answers worked out by hand.

use gclab_compare::{ByteSize, Experiment, Sample, Summary};

use crate::model::{experiment, run_with, sample};

fn summaries(experiment: &Experiment, samples: impl Fn(&str, bool) -> Sample) -> Vec<Summary> {
    let comparison =
        run_with(experiment, |run| Ok(samples(&run.variant.label, run.heap > ByteSize::mib(16))));
    comparison.studies[0].summaries().into_iter().filter_map(|it| it.1).collect()
}

#[test]
fn the_overhead_is_over_the_least_time_without_gc_in_any_cell() {
    let summaries = summaries(&experiment("a b", "16M 32M"), |label, is_large| {
        // The least wall time less pauses is 80, and the least CPU time less GC is 100.
        let [wall_ms, pause_total_ms, cpu_ms, gc_cpu_time_ms] = match (label, is_large) {
            ("a", false) => [200.0, 110.0, 300.0, 200.0],
            ("b", false) => [160.0, 80.0, 250.0, 125.0],
            ("a", true) => [100.0, 10.0, 125.0, 20.0],
            _ => [120.0, 20.0, 150.0, 40.0],
        };
        Sample { pause_total_ms, cpu_ms, gc_cpu_time_ms, ..sample(wall_ms, "") }
    });
    let overheads: Vec<_> =
        summaries.iter().map(|it| (it.wall_overhead, it.cpu_overhead)).collect();
    let expected = [(2.5, 3.0), (2.0, 2.5), (1.25, 1.25), (1.5, 1.5)];
    assert_eq!(overheads, expected.map(|(wall, cpu)| (Some(wall), Some(cpu))));
}

#[test]
fn a_fast_run_with_a_wrong_checksum_does_not_lower_the_bound() {
    let summaries = summaries(&experiment("a b wrong", "16M"), |label, _| match label {
        "wrong" => sample(1.0, "bad"),
        _ => Sample { pause_total_ms: 50.0, ..sample(150.0, "good") },
    });
    assert_eq!(summaries.iter().map(|it| it.wall_overhead).collect::<Vec<_>>(), [Some(1.5); 2]);
}

#[test]
fn times_are_means_the_longest_pause_is_of_any_repeat_and_the_rest_are_medians() {
    let repeat = |wall_ms, pause, mmu: &[(u32, f64)]| Sample {
        pause_p99_ms: pause,
        pause_max_ms: pause,
        mmu: mmu.iter().copied().collect(),
        ..sample(wall_ms, "")
    };
    let mut repeats = vec![
        repeat(90.0, 1.0, &[(10, 0.5)]),
        repeat(90.0, 9.0, &[(10, 0.1)]),
        repeat(120.0, 2.0, &[(10, 0.4), (100, 0.9)]),
    ];
    let comparison = run_with(&experiment("a", "16M"), |_| Ok(repeats.remove(0)));
    let summary = comparison.studies[0].summaries().remove(0).1.unwrap();
    // The standard error is 10, and t is 4.303 for two degrees of freedom.
    assert_eq!((summary.wall_ms.mean, summary.wall_ms.ci95.map(f64::round)), (100.0, Some(43.0)));
    assert_eq!((summary.pause_p99_ms, summary.pause_max_ms), (2.0, 9.0));
    assert_eq!(summary.mmu, [(10, 0.4)].into());
}
