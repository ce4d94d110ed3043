//! The program is the same on every collector, and however it is stepped.

use std::collections::HashSet;

use gclab::{ByteSize, Heap, collectors};
use gclab_workloads::{STEPWISE, SYNTHETIC};

use crate::census::{params, run};

/// Every feature is in use, so that every parameter matters.
const BUSY: &str = "live=512K survival=0.3 large-share=0.1 large-size=4K..40K stores=2 \
    stack-depth=500 roots=100 shared-roots=100 weak=0.1 finalizable=0.05 phase-length=512K \
    shape=tree structure-size=1K";

#[test]
fn every_collector_gets_the_same_checksum_and_allocates_the_same() {
    for more in ["", "shape=table lifetime=fifo", "shape=list", "shape=graph lifetime=long-tailed"]
    {
        let results = collectors::ALL.iter().map(|&collector| {
            let builder = Heap::builder().collector(collector).fixed_size(ByteSize::mib(8));
            let (checksum, figures) =
                run(builder.verify(true).stress(3000), 2, &format!("{BUSY} {more}"));
            assert!(figures.collections > 5);
            (checksum, figures.allocated_objects)
        });
        let (checksum, figures) = run(Heap::builder(), 2, &format!("{BUSY} {more}"));
        assert_eq!(
            HashSet::from_iter(results),
            HashSet::<_>::from([(checksum, figures.allocated_objects)])
        );
    }
}

#[test]
fn every_parameter_changes_the_checksum() {
    let changes = "live=600K object-size=32 large-share=0.2 large-size=8K references=1 survival=0.2 \
        survivor-size=64 cluster=8K lifetime=fifo shape=list structure-size=2K segment-size=256 \
        stores=3 stack-depth=9 roots=9 shared-roots=9 weak=0.2 weak-kind=hash finalizable=0.2 \
        phase-length=300K phase-live=0.9 phase-growth=2";
    let checksum = |change| run(Heap::builder(), 2, &format!("{BUSY} {change}")).0;
    let checksums: HashSet<_> = changes.split(' ').chain([""]).map(checksum).collect();
    assert_eq!(checksums.len(), SYNTHETIC.params().len() + 1);
}

#[test]
fn steps_are_short_from_the_set_up_on_and_leave_the_program_and_the_stack_as_they_were() {
    let stepwise = STEPWISE.iter().find(|it| it.name == SYNTHETIC.name).unwrap();
    // Under stress the heap counts each allocation at once.
    let heap = Heap::builder().stress(u32::MAX.into()).build().unwrap();
    let m = &mut heap.attach().unwrap();
    m.stack().push(gclab::Nil);
    let (mut before, mut longest) = (0, 0);
    let mut next_step = || {
        let now = heap.snapshot().allocated_objects;
        (before, longest) = (now, longest.max(now - before));
    };
    let checksum = stepwise.run_with(m, 1, 1, &params(BUSY), &mut next_step).unwrap();
    assert_eq!(checksum, run(Heap::builder(), 1, BUSY).0);
    assert_eq!((before, m.stack().len()), (heap.snapshot().allocated_objects, 1));
    assert!((8..=40).contains(&longest), "{longest}");
}

#[test]
fn running_out_of_memory_leaves_the_stack_as_it_was() {
    let m = &mut Heap::builder().fixed_size(ByteSize::mib(2)).build().unwrap().attach().unwrap();
    assert!(SYNTHETIC.run_with(m, 1, 1, &params("live=8M stack-depth=100")).is_err());
    assert!(m.stack().is_empty());
}
