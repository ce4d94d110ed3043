//! When the live objects are counted.

use gclab::collectors::{ALL, PARALLEL_YOUNG};
use gclab_report::Format;

use crate::support::{Recorded, churn, fixed, list};

#[test]
fn the_census_and_the_snapshot_are_from_the_peak_and_not_from_the_end() {
    for &collector in ALL {
        let mut run = Recorded::new(fixed(collector, 8), &[Format::HeapSnapshot]);
        for links in [100, 50_000, 2000] {
            let _list = list(&mut run.m, links).unwrap();
            run.m.collect();
        }
        run.finish();
        assert_eq!(run.recording.census().unwrap().objects(), 50_000);
        // The snapshot's own root, the local roots and the end have nodes too.
        assert_eq!(run.json(Format::HeapSnapshot)["snapshot"]["node_count"], 50_003);
    }
}

#[test]
fn running_out_of_memory_replaces_a_larger_census() {
    let mut run = Recorded::new(fixed(PARALLEL_YOUNG, 4), &[Format::HeapSnapshot]);
    let large = list(&mut run.m, 5000).unwrap();
    run.m.collect();
    drop(large);
    let _small = list(&mut run.m, 7).unwrap();
    assert!(gclab::Bytes::new(&mut run.m, 8 << 20, 0).is_err());
    assert_eq!(run.recording.census().unwrap().objects(), 7);
}

#[test]
fn a_steady_run_is_walked_only_a_few_times_however_much_it_promotes() {
    let heap = fixed(PARALLEL_YOUNG, 16).set("nursery", "64K").set("promotion-age", "0");
    let mut run = Recorded::new(heap, &[Format::Report, Format::Trace]);
    churn(&mut run.m, 100, 40_000);
    run.finish();
    assert!(run.m.heap().snapshot().collections > 500);
    assert!((1..20).contains(&run.read(Format::Trace).matches("Heap Inspection").count()));
}

#[test]
fn a_trace_alone_never_walks_the_heap() {
    let mut run = Recorded::new(fixed(PARALLEL_YOUNG, 4), &[Format::Trace, Format::Hlog]);
    run.m.collect();
    run.finish();
    assert!(!run.read(Format::Trace).contains("Heap Inspection"));
}
