//! Each parameter has its stated effect.

use gclab::Heap;
use gclab_heap::RootKind;

use crate::census::{Census, MIB, Object, assert_near, census, figures, live_mib, run, watch};

/// The objects in the second 16 MiB of a run.
fn objects_in_16_mib(settings: &str) -> f64 {
    (figures(32, settings).allocated_objects - figures(16, settings).allocated_objects) as f64
}

#[test]
fn the_size_is_the_allocation_after_the_set_up() {
    for settings in ["", "shape=graph stores=20 roots=50 weak=0.3 finalizable=0.1 survival=0.5"] {
        let mib = |size| figures(size, settings).allocated.bytes() as f64 / MIB;
        assert_near(mib(1), 2.0, 0.1);
        assert_near(mib(11) - mib(1), 10.0, 0.005);
    }
}

#[test]
fn the_live_data_stays_near_its_size_whatever_else_is_set() {
    for settings in [
        "",
        "survival=0 stores=100",
        "survival=1 object-size=16 lifetime=fifo segment-size=1G",
        "survival=0.5 object-size=16..1M lifetime=long-tailed",
        "survival=0.5 large-share=0.9 large-size=4M",
        "survival=0.5 object-size=4K survivor-size=16 cluster=256K",
        "survival=0.5 shape=list structure-size=1G stores=20",
        "survival=0.5 shape=tree structure-size=1G object-size=16..64K",
        "survival=0.5 shape=graph structure-size=1G object-size=16 stores=20",
        "survival=0.5 object-size=16 weak=1",
        "survival=0.5 stack-depth=100000 roots=50000 shared-roots=1000",
    ] {
        // The set-up ends at the first sample that is near.
        let is_near = |mib: &f64| (0.8..=1.1).contains(mib);
        let live: Vec<_> =
            live_mib(8, settings).into_iter().skip_while(|it| !is_near(it)).collect();
        assert!(!live.is_empty() && live.iter().all(is_near), "{settings}: {live:?}");
    }
    assert_near(live_mib(8, "live=3M").pop().unwrap(), 3.0, 0.01);
}

#[test]
fn objects_have_their_sizes_and_large_ones_their_share() {
    assert_near(objects_in_16_mib("survival=0 object-size=1K"), 16.0 * 1024.0, 0.001);
    let with_large = objects_in_16_mib("survival=0 object-size=1K large-share=0.5 large-size=64K");
    assert_near(with_large, 8.0 * 1024.0 + 8.0 * 16.0, 0.01);

    let census = census("object-size=100..400 references=0");
    let sizes = || census.named("Array<u8>").map(|array| array.bytes);
    assert_eq!((sizes().min(), sizes().max()), (Some(100), Some(400)));
}

#[test]
fn references_is_the_share_of_the_arrays_with_slots() {
    let census = census("object-size=64 references=0.75");
    assert_near(census.count("Array<Any>") as f64, 3.0 * census.count("Array<u8>") as f64, 0.03);
}

#[test]
fn survival_is_a_share_of_the_bytes_even_if_survivors_have_another_size() {
    // Each survivor is a node of 24 bytes, and the temporaries are too few to count.
    let survivors =
        |share| objects_in_16_mib(&format!("object-size=16K survivor-size=16 survival={share}"));
    assert_near(survivors(0.1) * 24.0, 1.6 * MIB, 0.03);
    assert_near(survivors(0.5) * 24.0, 8.0 * MIB, 0.03);
}

#[test]
fn stores_come_at_their_rate_and_go_into_survivors_of_every_shape() {
    // A KiB of temporary brings four stamps of 8 bytes.
    let objects = objects_in_16_mib("survival=0 object-size=1K stores=4");
    assert_near(objects, 5.0 * 16.0 * MIB / 1056.0, 0.001);
    for shape in ["table", "list", "tree", "graph"] {
        let stamps = |stores| census(&format!("shape={shape} stores={stores}")).count("Stamp");
        assert!(stamps(0) == 1 && stamps(4) > 1000, "{shape}");
    }
}

/// The nodes that `node` refers to.
fn successors<'a>(census: &'a Census, node: &'a Object) -> impl Iterator<Item = &'a Object> {
    node.targets.iter().map(|target| &census.objects[target]).filter(|it| it.name == "Node")
}

/// The most nodes on a path from `node`, which is on no cycle.
fn depth(census: &Census, node: &Object) -> usize {
    1 + successors(census, node).map(|next| depth(census, next)).max().unwrap_or(0)
}

#[test]
fn each_shape_has_its_edges_and_its_depth() {
    // A structure has 127 nodes.
    let of = |shape| census(&format!("live=256K object-size=16 structure-size=3048 shape={shape}"));
    let edges =
        |it: &Census| it.named("Node").map(|node| successors(it, node).count()).sum::<usize>();
    let deepest = |it: &Census| it.named("Node").map(|node| depth(it, node)).max().unwrap();
    let [table, list, tree, graph] = ["table", "list", "tree", "graph"].map(of);
    assert_eq!([&table, &list, &tree].map(deepest), [1, 127, 7]);
    assert_eq!(edges(&graph), 2 * graph.count("Node"));
    assert_near(graph.count("Node") as f64, list.count("Node") as f64, 0.03);
}

#[test]
fn the_table_is_made_of_segments_of_their_size() {
    let largest = |size| {
        let census = census(&format!("object-size=16 segment-size={size}"));
        census.objects.values().map(|object| object.bytes).max().unwrap()
    };
    assert_eq!(["8K", "100K", "1G"].map(largest), [8, 64, 128].map(|kib| kib * 1024 + 8));
}

#[test]
fn each_kind_of_root_has_its_number() {
    let kinds = [RootKind::ValueStack, RootKind::Local, RootKind::Shared];
    let census = census("stack-depth=3000 roots=2000 shared-roots=1000");
    let [stack, local, shared] = kinds.map(|kind| census.roots_of(kind));
    assert_eq!([stack, shared, census.count("Stamp")], [3000, 1000, 6001]);
    // The program has a few of its own.
    assert!((2000..2020).contains(&local), "{local}");
}

#[test]
fn weak_is_the_share_of_the_objects_in_the_chosen_table() {
    let kinds = [("reference", "Weak"), ("ephemeron", "Ephemeron"), ("owned", "Owned")];
    for (kind, _) in kinds {
        let census = census(&format!("object-size=16 survival=1 weak=0.2 weak-kind={kind}"));
        assert_near(census.count("Holder") as f64, 0.2 * census.count("Node") as f64, 0.05);
        for (other, name) in kinds {
            let expected = if other == kind { census.count("Holder") } else { 0 };
            assert!(census.count(name).abs_diff(expected) <= 1, "{name} with {kind}");
        }
    }
}

#[test]
fn collections_find_hashes_and_have_references_to_clear() {
    let counted = |settings, counter| {
        let figures = run(Heap::builder().stress(5000), 2, settings).1;
        let phases = figures.kinds.iter().flat_map(|kind| &kind.phases);
        phases.filter_map(|phase| phase.counter(counter)).sum::<u64>()
    };
    assert!(counted("weak=0.1 weak-kind=hash", "Identity Hashes") > 1000);
    assert_eq!(counted("weak=0.1 weak-kind=reference", "Identity Hashes"), 0);
    assert!(counted("weak=0.1 weak-kind=reference survival=0", "Cleared") > 1000);
}

#[test]
fn finalizable_is_the_share_of_the_objects_that_is_queued_and_the_queue_is_drained() {
    let settings = "live=256K object-size=64 survival=0 finalizable=0.2";
    let in_queue =
        watch(8, settings, |graph| graph.roots().filter(|it| it.0 == RootKind::Shared).count());
    // Each interval has a twentieth of the objects, of which one in six is a holder.
    let holders = figures(8, settings).allocated_objects as f64 / 20.0 / 6.0;
    assert_near(*in_queue.last().unwrap() as f64, holders, 0.1);
}

#[test]
fn phases_alternate_the_live_data_the_roots_and_the_sizes() {
    let settings = "live=2M stack-depth=1000 phase-length=4M phase-live=0.25 phase-growth=1";
    let mut live = live_mib(15, settings);
    live.retain(|mib| (0.45..0.51).contains(mib) || (1.9..2.01).contains(mib));
    let high: Vec<_> = live.chunk_by(|a, b| (a - b).abs() < 1.0).map(|it| it[0] > 1.0).collect();
    assert!(live.len() >= 15 && high.ends_with(&[true, false, true, false]), "{live:?}");
    let depths =
        watch(15, settings, |it| it.roots().filter(|it| it.0 == RootKind::ValueStack).count());
    assert!(depths.contains(&1000) && depths.contains(&250), "{depths:?}");

    let grown = "survival=0 object-size=256 phase-length=4M phase-live=1 phase-growth=4";
    assert_near(objects_in_16_mib(grown), 8.0 * MIB / 256.0 + 8.0 * MIB / 1024.0, 0.01);
}
