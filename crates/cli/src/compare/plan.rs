//! From the options to an experiment, checked before anything runs.

use std::fs::File;
use std::time::Duration;

use gclab::{ByteSize, Feature, Heap, HeapBuilder};
use gclab_compare::{Baseline, Experiment, Target, Variant};
use gclab_workloads::Workload;

use super::args::CompareArgs;
use super::params::{self, Sweep};
use crate::Catalog;
use crate::args::{heap_size, workers};
use crate::catalog::check_option;
use crate::failure::Failure;
use crate::run::parse_size;

/// A default size below this is taken for a depth, each step of which doubles the live data.
const DEPTHS_END: u32 = 32;

pub(super) fn experiment(catalog: &Catalog, args: &CompareArgs) -> Result<Experiment, Failure> {
    let targets = targets(catalog, args)?;
    let sweep = args.sweep.as_ref().map(|(key, list)| Sweep::new(key, list));
    let (of_param, of_option) = match &sweep {
        Some(sweep) if params::is_declared(catalog, &targets, &sweep.key) => (Some(sweep), None),
        sweep => (None, sweep.as_ref()),
    };
    let variants = variants(catalog, args, &targets, of_option)?;
    let usual = Experiment::new(params::apply(catalog, targets, &args.param, of_param)?, variants);
    Ok(Experiment {
        heaps: if args.heap.is_empty() { &usual.heaps } else { &args.heap }.clone(),
        baseline: baseline(args.baseline.as_deref(), &usual.variants)?,
        repeats: args.repeat,
        time_limit: Duration::from_secs_f64(args.time_limit),
        slowdown: args.slowdown,
        shuffle_seed: args.shuffle_seed.unwrap_or(usual.shuffle_seed),
        ..usual
    })
}

fn usage(problem: String, tip: &str) -> Failure {
    Failure::Usage { problem, tip: tip.to_owned() }
}

fn targets(catalog: &Catalog, args: &CompareArgs) -> Result<Vec<Target>, Failure> {
    if args.targets.is_empty() {
        return catalog.workloads.iter().map(|workload| sized(workload, args)).collect();
    }
    let target = |name: &String| match catalog.is_program(name) {
        true => file(name),
        false => sized(catalog.workload(name)?, args),
    };
    let targets: Vec<_> = args.targets.iter().map(target).collect::<Result<_, _>>()?;
    if targets.iter().all(|it| it.size.is_none()) && (args.size.is_some() || args.threads.is_some())
    {
        return Err(usage("--size and --threads apply only to workloads".into(), "leave them out"));
    }
    Ok(targets)
}

fn file(path: &str) -> Result<Target, Failure> {
    // A program's checksum is that of its output, which may hold its own timings.
    let target = Target { is_deterministic: false, ..Target::new(path) };
    File::open(path).map(|_| target).map_err(|cause| {
        usage(format!("cannot read '{path}': {cause}"), "name a Scheme file, or a workload")
    })
}

/// A comparison takes over a hundred runs, so by default each has an eighth of the usual data.
fn sized(workload: &Workload, args: &CompareArgs) -> Result<Target, Failure> {
    let (usual, is_depth) = (workload.default_size, workload.default_size < DEPTHS_END);
    let eighth = if is_depth { usual.saturating_sub(3) } else { usual / 8 };
    let size = match &args.size {
        Some(text) => parse_size(workload, text)?,
        None => eighth.max(*workload.sizes.start()),
    };
    let (asked, usual) = (f64::from(size), f64::from(usual));
    let growth = if is_depth { (asked - usual).exp2() } else { asked / usual };
    let ample = workload.benchmark_heap.bytes() as f64 * growth * args.threads.unwrap_or(1) as f64;
    Ok(Target {
        size: Some(size),
        seed: Some(args.seed),
        threads: args.threads,
        first_heap: ByteSize(ample as u64).max(*HeapBuilder::SIZES.start()),
        ..Target::new(workload.name)
    })
}

fn variants(
    catalog: &Catalog,
    args: &CompareArgs,
    targets: &[Target],
    sweep: Option<&Sweep>,
) -> Result<Vec<Variant>, Failure> {
    let mut variants = args.collector.clone();
    if variants.is_empty() {
        variants.extend(catalog.collectors.iter().map(|spec| Variant::new(spec.name)));
    }
    for variant in &mut variants {
        variant.reclaims = catalog.collector(&variant.collector)?.supports(Feature::Reclaiming);
    }

    if let Some(Sweep { key, values }) = sweep {
        check_taken(catalog, &variants, key).map_err(|failure| {
            params::unknown_sweep(catalog, targets, &variants, key).unwrap_or(failure)
        })?;
        let steps = |variant: Variant| match takes(catalog, &variant, key) {
            true => variant.sweep(key, values),
            false => vec![variant],
        };
        variants = variants.into_iter().flat_map(steps).collect();
    }
    let workers = args.workers.map(|count| (Variant::WORKERS.to_owned(), count.to_string()));
    // The first to set a key keeps it, and as in `run` the last `--set` must win.
    for (key, value) in args.set.iter().rev().chain(&workers) {
        check_taken(catalog, &variants, key)?;
        for variant in variants.iter_mut().filter(|variant| is_option_of(catalog, variant, key)) {
            variant.settings.entry(key.clone()).or_insert_with(|| value.clone());
        }
    }

    for (index, variant) in variants.iter().enumerate() {
        if variants[..index].iter().any(|earlier| earlier.label == variant.label) {
            let problem = format!("two collectors have the label '{}'", variant.label);
            return Err(usage(problem, "leave one out, or give it a label, as in again=immix"));
        }
        check_settings(catalog, variant)?;
    }
    Ok(variants)
}

fn is_option_of(catalog: &Catalog, variant: &Variant, key: &str) -> bool {
    let spec = catalog.collector(&variant.collector);
    key == Variant::WORKERS || spec.is_ok_and(|spec| check_option(&spec, key).is_ok())
}

/// Whether a sweep of `key` applies to `variant`, whose own settings come first.
fn takes(catalog: &Catalog, variant: &Variant, key: &str) -> bool {
    is_option_of(catalog, variant, key) && !variant.settings.contains_key(key)
}

fn check_taken(catalog: &Catalog, variants: &[Variant], key: &str) -> Result<(), Failure> {
    if variants.iter().any(|variant| is_option_of(catalog, variant, key)) {
        return Ok(());
    }
    let problem = format!("none of these collectors has an option called '{key}'");
    Err(usage(problem, "`gclab list` shows each collector's options"))
}

fn check_settings(catalog: &Catalog, variant: &Variant) -> Result<(), Failure> {
    if let Some(count) = variant.settings.get(Variant::WORKERS) {
        workers(count).map_err(|range| {
            usage(format!("invalid value '{count}' for 'workers': {range}"), "see --help")
        })?;
    }
    let spec = catalog.collector(&variant.collector)?;
    let mut builder = Heap::builder().collector(spec).workers(1);
    for (key, value) in variant.options() {
        check_option(&spec, key)?;
        builder = builder.set(key, value);
    }
    // Only the collector can judge its options' values.
    if variant.options().next().is_some() {
        builder.build()?;
    }
    Ok(())
}

fn baseline(text: Option<&str>, variants: &[Variant]) -> Result<Baseline, Failure> {
    let Some(text) = text else { return Ok(Baseline::Smallest) };
    let labels: Vec<_> = variants.iter().filter(|it| it.reclaims).map(|it| &*it.label).collect();
    if labels.contains(&text) {
        return Ok(Baseline::Of(text.to_owned()));
    }
    heap_size(text).map(Baseline::Given).map_err(|range| Failure::Usage {
        problem: format!("invalid value '{text}' for '--baseline': {range}"),
        tip: format!("or name a collector that reclaims: {}", labels.join(", ")),
    })
}
