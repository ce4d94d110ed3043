//! What to run: the options, checked, with their names looked up.

use gclab::{ByteSize, CollectorSpec, Feature, Heap, HeapBuilder, Unsupported};
use gclab_workloads::Workload;

use crate::Catalog;
use crate::args::{RunArgs, number_in};
use crate::catalog::check_option;
use crate::failure::Failure;
use crate::units::counted;

#[derive(Clone)]
pub(super) struct Plan {
    pub(super) workload: &'static Workload,
    pub(super) size: u32,
    pub(super) seed: u64,
    pub(super) threads: usize,
    pub(super) repeats: u32,
    pub(super) options: Vec<(String, String)>,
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
        let collector = collector.unwrap_or(Ok(catalog.default_collector))?;
        args.set.iter().try_for_each(|(name, _)| check_option(&collector, name))?;
        if args.threads > 1 {
            Unsupported::check(&collector, Feature::Threads).map_err(|lacking| Failure::Usage {
                problem: lacking.to_string(),
                tip: "leave out --threads, or choose another --collector".to_owned(),
            })?;
        }
        let plan =
            Plan {
                threads: args.threads,
                options: args.set.clone(),
                workload,
                size: size.unwrap_or(workload.default_size),
                seed: args.seed,
                repeats: args.repeat,
                fixed_heap: args.heap.or((!collector.supports(Feature::Resizing))
                    .then_some(HeapBuilder::UNRESIZABLE_SIZE)),
                verify: args.verify,
                stress: args.stress.map(u64::from),
                dump_every: args.dump_every.map(u64::from),
                reset_after: args.reset_after.map(u64::from),
                collector,
                workers: args.workers,
            };
        // Only the collector can judge its options' values, and no file is touched before it has.
        if !plan.options.is_empty() {
            plan.heap_builder().build()?;
        }
        Ok(plan)
    }

    pub(super) fn heap_builder(&self) -> HeapBuilder {
        let mut builder = Heap::builder().collector(self.collector).verify(self.verify);
        for (name, value) in &self.options {
            builder = builder.set(name, value);
        }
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

    /// What runs, and on what.
    pub(super) fn title(&self, heap: &Heap) -> String {
        let Plan { workload, size, seed, .. } = self;
        let mut title = format!(
            "{} (size {size}, seed {seed}) on {} with {}",
            workload.name,
            heap.collector().name,
            counted(heap.workers() as u64, "worker")
        );
        if self.threads > 1 {
            title += &format!(" and {} threads", self.threads);
        }
        title
    }

    /// Adds what to change in this plan so that it fits.
    pub(super) fn out_of_memory(&self, heap: &Heap) -> Failure {
        let cause = heap.last_shortage().expect("an allocation has failed");
        let (limit, largest) = (heap.limit(), *HeapBuilder::SIZES.end());
        // What was live is only a lower bound on what the run needs. The benchmark's is enough.
        let mut larger = (limit + limit).max(cause.live + cause.requested);
        if self.size == self.workload.default_size {
            larger =
                larger.max(ByteSize(self.workload.benchmark_heap.bytes() * self.threads as u64));
        }
        let options = format!("--heap {} or a smaller --size", larger.min(largest).compact());
        let tip = if limit == largest {
            format!("a heap cannot be larger than {limit}; try a smaller --size")
        } else if !self.collector.supports(Feature::Resizing) {
            format!("try {options}")
        } else if self.fixed_heap.is_some() {
            format!("try {options}, or leave out --heap to let the heap grow")
        } else {
            format!("the heap has grown to its limit of {limit}; try {options}")
        };
        Failure::OutOfMemory { cause, tip }
    }
}

pub(crate) fn parse_size(workload: &Workload, text: &str) -> Result<u32, Failure> {
    let Workload { name, size_means, default_size, .. } = workload;
    number_in(text, &workload.sizes).map_err(|range| Failure::Usage {
        problem: format!("invalid value '{text}' for '--size <N>': {range}"),
        tip: format!("{name}'s size ({size_means}) is {default_size} by default"),
    })
}
