//! The workloads give their reference checksums while they are collected often and verified.

use gclab::{CollectorSpec, collectors};

use crate::support::*;

const STRESS: u64 = 1000;

#[derive(Clone, Copy)]
struct Expected {
    name: &'static str,
    size: u32,
    checksum: u64,
    objects: u64,
}

/// Runs a workload once, and tells whether a helper did some of the tracing.
fn run(expected: Expected, collector: CollectorSpec, workers: usize) -> bool {
    println!("with {workers} workers");
    let workload = gclab_workloads::find(expected.name).unwrap();
    assert_eq!(workload.small_size, expected.size);
    let heap = fixed(collector, 32).workers(workers).verify(true).stress(STRESS);
    let (mut m, steals) = observe(heap, |it| helper_steals(it) + background_marks(it));

    assert_eq!(workload.run(&mut m, expected.size, 1), Ok(expected.checksum));
    // The last scope may have put off a collection.
    m.scope().unwrap();
    let snapshot = m.heap().snapshot();
    assert_eq!(snapshot.allocated_objects, expected.objects);
    assert_eq!(collections_caused_by(&snapshot, "Stress"), expected.objects / STRESS);
    assert!(snapshot.kinds.iter().any(|kind| kind.survived.bytes() > 0), "nothing was ever live");
    if collector.name == collectors::PARALLEL_YOUNG.name {
        assert!(promoted(&snapshot).bytes() > 0, "no young collection promoted");
    }
    assert_eq!(live_objects(&mut m), 0);
    steals.try_iter().any(|steals| steals > 0)
}

fn check(name: &'static str, size: u32, checksum: u64, objects: u64) {
    let expected = Expected { name, size, checksum, objects };
    // Verifying splay's large graph so often takes longer than all the others together.
    let counts: &[usize] = if name == "splay" { &[2] } else { &[1, 2, 8] };
    each_collector(move |collector| {
        for &workers in counts {
            let helped = run(expected, collector, workers);
            assert!(workers > 1 || !helped, "a lone worker had help");
            // Whether a helper comes in time is up to the scheduler, so only a quick run insists.
            if workers > 1 && !helped && name == "graph-churn" {
                eventually("a helper traced", || run(expected, collector, workers));
            }
        }
    });
}

#[test]
fn binary_trees_gives_its_checksum() {
    check("binary-trees", 10, 0x0000_0000_0926_77e0, 70_590);
}

#[test]
fn gcbench_gives_its_checksum() {
    check("gcbench", 8, 0x0000_0000_5c3c_8497, 27_047);
}

#[test]
fn requests_gives_its_checksum() {
    check("requests", 2000, 0x6ff3_fc87_6f86_7915, 626_199);
}

#[test]
fn splay_gives_its_checksum() {
    check("splay", 200, 0xa970_848f_0832_ec84, 537_601);
}

#[test]
fn lru_cache_gives_its_checksum() {
    check("lru-cache", 2000, 0xcfd8_8945_5aa6_84b8, 60_674);
}

#[test]
fn message_window_gives_its_checksum() {
    check("message-window", 500, 0x91e5_4b5d_4367_225d, 12_501);
}

#[test]
fn graph_churn_gives_its_checksum() {
    check("graph-churn", 5000, 0xcf9a_b39e_1e70_7620, 50_001);
}

#[test]
fn long_list_gives_its_checksum() {
    check("long-list", 10_000, 0x3690_06bf_816d_1bd9, 210_000);
}
