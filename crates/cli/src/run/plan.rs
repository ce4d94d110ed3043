//! What to run: the options, checked, with their names looked up.

use gclab::{ByteSize, CollectorSpec, Heap, HeapBuilder};
use gclab_workloads::Workload;

use crate::Catalog;
use crate::args::{RunArgs, number_in};
use crate::failure::Failure;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) workload: &'static Workload,
    pub(super) size: u32,
    pub(super) seed: u64,
    pub(super) repeats: u32,
    pub(super) fixed_heap: Option<ByteSize>,
    pub(super) verify: bool,
    pub(super) stress: Option<u64>,
    pub(super) dump_every: Option<u64>,
    pub(super) reset_after: Option<u64>,
    collector: CollectorSpec,
    workers: Option<usize>,
}

impl Plan {
    pub(super) fn new(catalog: &Catalog, args: &RunArgs) -> Result<Plan, Failure> {
        let workload = catalog.workload(&args.workload)?;
        let size = args.size.as_deref().map(|text| parse_size(workload, text)).transpose()?;
        let collector = args.collector.as_deref().map(|name| catalog.collector(name));
        Ok(Plan {
            workload,
            size: size.unwrap_or(workload.default_size),
            seed: args.seed,
            repeats: args.repeat,
            fixed_heap: args.heap,
            verify: args.verify,
            stress: args.stress.map(u64::from),
            dump_every: args.dump_every.map(u64::from),
            reset_after: args.reset_after.map(u64::from),
            collector: collector.unwrap_or(Ok(catalog.default_collector))?,
            workers: args.workers,
        })
    }

    pub(super) fn heap_builder(&self) -> HeapBuilder {
        let mut builder = Heap::builder().collector(self.collector).verify(self.verify);
        if let Some(size) = self.fixed_heap {
            builder = builder.fixed_size(size);
        }
        if let Some(workers) = self.workers {
            builder = builder.workers(workers);
        }
        if let Some(interval) = self.stress {
            builder = builder.stress(interval);
        }
        builder
    }

    /// Adds what to change in this plan so that it fits.
    pub(super) fn out_of_memory(&self, heap: &Heap) -> Failure {
        let cause = heap.last_shortage().expect("an allocation has failed");
        let (limit, largest) = (heap.limit(), *HeapBuilder::SIZES.end());
        // What was live is only a lower bound on what the run needs. The benchmark's is enough.
        let mut larger = (limit + limit).max(cause.live + cause.requested);
        if self.size == self.workload.default_size {
            larger = larger.max(self.workload.benchmark_heap);
        }
        let options = format!("--heap {} or a smaller --size", larger.min(largest).compact());
        let tip = if limit == largest {
            format!("a heap cannot be larger than {limit}; try a smaller --size")
        } else if self.fixed_heap.is_some() {
            format!("try {options}, or leave out --heap to let the heap grow")
        } else {
            format!("the heap has grown to its limit of {limit}; try {options}")
        };
        Failure::OutOfMemory { cause, tip }
    }
}

fn parse_size(workload: &Workload, text: &str) -> Result<u32, Failure> {
    let Workload { name, size_means, default_size, .. } = workload;
    number_in(text, &workload.sizes).map_err(|range| Failure::Usage {
        problem: format!("invalid value '{text}' for '--size <N>': {range}"),
        tip: format!("{name}'s size ({size_means}) is {default_size} by default"),
    })
}
