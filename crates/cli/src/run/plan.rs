//! What to run: the options, checked, with their names looked up.

use std::ops::RangeInclusive;
use std::sync::Arc;

use gclab::{ByteSize, CollectorSpec, Feature, Heap, HeapBuilder, Unsupported};
use gclab_workloads::{Params, Workload};

use super::script::Script;
use crate::Catalog;
use crate::args::{RunArgs, number_in};
use crate::catalog::{self, check_option};
use crate::failure::Failure;
use crate::units::counted;

#[derive(Clone)]
pub(super) enum Target {
    Workload(&'static Workload),
    Script(Arc<Script>),
}

impl Target {
    /// Also gives the size, which a workload always has, and the parameters.
    fn new(catalog: &Catalog, args: &RunArgs) -> Result<(Target, Option<u32>, Params), Failure> {
        let size = args.size.as_deref();
        if catalog.is_program(&args.workload) {
            if !args.param.is_empty() {
                return Err(Failure::Usage {
                    problem: "--param applies only to workloads".to_owned(),
                    tip: "a Scheme program takes its arguments after --".to_owned(),
                });
            }
            let tip = || "a program gets it from (run-size default) in (gclab)".to_owned();
            let size = size.map(|text| size_in(text, &(0..=u32::MAX), tip())).transpose()?;
            return Ok((Target::Script(Arc::new(Script::load(args)?)), size, Params::default()));
        }
        let workload = catalog.workload(&args.workload)?;
        if !args.arguments.is_empty() {
            return Err(Failure::Usage {
                problem: format!("{} takes no arguments after --", workload.name),
                tip: "those are for a Scheme program; a workload takes --size, --seed and --param"
                    .into(),
            });
        }
        let size = size.map_or(Ok(workload.default_size), |it| parse_size(workload, it))?;
        Ok((Target::Workload(workload), Some(size), catalog::params(workload, &args.param)?))
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Target::Workload(workload) => workload.name,
            Target::Script(script) => &script.name,
        }
    }
}

#[derive(Clone)]
pub(super) struct Plan {
    pub(super) target: Target,
    pub(super) size: Option<u32>,
    pub(super) params: Params,
    /// Whether a run ends with the dump and the summary.
    pub(super) shows_figures: bool,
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
        let (target, size, params) = Target::new(catalog, args)?;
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
                shows_figures: args.stats || matches!(target, Target::Workload(_)),
                target,
                size,
                params,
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
        let Plan { target, size, seed, .. } = self;
        let given = self.params.given().map(|(key, value)| format!(", {key}={value}"));
        let given: String = given.collect();
        let parameters = size.map(|size| format!(" (size {size}, seed {seed}{given})"));
        let mut title = format!(
            "{}{} on {} with {}",
            target.name(),
            parameters.unwrap_or_default(),
            heap.collector().name,
            counted(heap.workers() as u64, "worker")
        );
        if self.threads > 1 {
            title += &format!(" and {} threads", self.threads);
        }
        title
    }

    /// Tells a feature that the collector lacks from a fault. One that is first used in mid-run is
    /// refused by a panic or a Scheme error, which keeps only the text of the [`Unsupported`].
    pub(super) fn recognise_refusal(&self, failure: Failure) -> Failure {
        let check = |&feature| Unsupported::check(&self.collector, feature).err();
        let mut refusals = Feature::ALL.iter().filter_map(check).map(|it| it.to_string());
        match failure {
            Failure::Panic(text) | Failure::Program(text)
                if refusals.any(|refusal| text.contains(&refusal)) =>
            {
                Failure::Unsupported(text)
            }
            other => other,
        }
    }

    /// Adds what to change in this plan so that it fits.
    pub(super) fn out_of_memory(&self, heap: &Heap, place: String) -> Failure {
        let cause = heap.last_shortage().expect("an allocation has failed");
        let (limit, largest) = (heap.limit(), *HeapBuilder::SIZES.end());
        // What was live is only a lower bound on what the run needs. The benchmark's is enough.
        let mut larger = (limit + limit).max(cause.live + cause.requested);
        if let Target::Workload(workload) = self.target
            && self.size == Some(workload.default_size)
        {
            larger = larger.max(ByteSize(workload.benchmark_heap.bytes() * self.threads as u64));
        }
        let less = match self.size {
            Some(_) if self.params.all().next().is_some() => "a --param that keeps less data alive",
            Some(_) => "a smaller --size",
            None => "keeping less data alive",
        };
        let options = format!("--heap {} or {less}", larger.min(largest).compact());
        let tip = if limit == largest {
            format!("a heap cannot be larger than {limit}; try {less}")
        } else if !self.collector.supports(Feature::Resizing) {
            format!("try {options}")
        } else if self.fixed_heap.is_some() {
            format!("try {options}, or leave out --heap to let the heap grow")
        } else {
            format!("the heap has grown to its limit of {limit}; try {options}")
        };
        Failure::OutOfMemory { cause, place, tip }
    }
}

pub(crate) fn parse_size(workload: &Workload, text: &str) -> Result<u32, Failure> {
    let Workload { name, size_means, default_size, sizes, .. } = workload;
    size_in(text, sizes, format!("{name}'s size ({size_means}) is {default_size} by default"))
}

fn size_in(text: &str, sizes: &RangeInclusive<u32>, tip: String) -> Result<u32, Failure> {
    number_in(text, sizes).map_err(|range| Failure::Usage {
        problem: format!("invalid value '{text}' for '--size <N>': {range}"),
        tip,
    })
}
