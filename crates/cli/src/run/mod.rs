//! `gclab run`.
//!
//! The workload has a thread of its own, and so do signals. The main thread waits for the first
//! reason to end, from whichever thread, and then writes out what was measured. So a failure, a
//! signal and a closed pipe all take one path, and the workload never has to poll for them.

mod ending;
mod events;
mod exports;
mod json;
mod logger;
mod monitor;
mod plan;
mod report;
mod script;
#[cfg(unix)]
mod signals;
mod threads;
mod window;

use std::path::Path;
use std::sync::Arc;

use gclab::Heap;

use self::ending::Ending;
use self::exports::Exports;
use self::monitor::Monitor;
pub(crate) use self::plan::parse_size;
use self::plan::{Plan, Target};
use crate::args::RunArgs;
use crate::failure::Failure;
use crate::{Catalog, output};

pub(crate) fn run(catalog: &Catalog, args: &RunArgs) -> Result<(), Failure> {
    let plan = Plan::new(catalog, args)?;
    let program = matches!(plan.target, Target::Script(_)).then_some(Path::new(&args.workload));
    let outputs = [
        ("--json", args.json.as_deref()),
        ("--events", args.events.as_deref()),
        ("--report", args.report.as_deref()),
        ("--trace", args.trace.as_deref()),
        ("--hlog", args.hlog.as_deref()),
        ("--heap-snapshot", args.heap_snapshot.as_deref()),
    ];
    let [json, events, exports @ ..] = output::open_all(program.as_slice(), outputs)?;
    let (ending, wait_for_end) = Ending::new();
    logger::install(args.verbose, ending.clone());

    let monitor = Arc::new(Monitor::new(plan.clone(), json, events, Exports::new(exports))?);
    let [collections, stalls] = [(); 2].map(|()| (Arc::clone(&monitor), ending.clone()));
    let heap = monitor
        .feed_exports(plan.heap_builder(), &ending)
        .on_collection(move |heap, collection| {
            let (monitor, ending) = &collections;
            log::logger().flush();
            ending.if_failed(monitor.collected(heap, collection));
        })
        .on_stall(move |_, stall| {
            let (monitor, ending) = &stalls;
            ending.if_failed(monitor.stalled(stall));
        })
        .build()?;
    #[cfg(unix)]
    signals::listen(&heap, &monitor, &ending)?;
    {
        let (plan, heap, monitor) = (plan.clone(), heap.clone(), Arc::clone(&monitor));
        ending.after_thread("workload", move || repeat_workload(&plan, &heap, &monitor))?;
    }

    let result = wait_for_end().map_err(|failure| plan.recognise_refusal(failure));
    // The workload may still be running, and must not log over the last words.
    log::set_max_level(log::LevelFilter::Off);
    let closed = monitor.close(&heap, result.as_ref().err());
    match (result, closed) {
        // An interruption is silent, so it must not hide that an output was lost.
        (Err(cause), Err(lost)) if cause.is_interruption() && !lost.is_interruption() => Err(lost),
        (result, closed) => result.and(closed),
    }
}

fn repeat_workload(plan: &Plan, heap: &Heap, monitor: &Monitor) -> Result<(), Failure> {
    for repeat in 1..=plan.repeats {
        if repeat > 1 {
            heap.collect().expect("the last run has detached");
            monitor.begin_repeat(heap, repeat)?;
        }
        let checksum = match &plan.target {
            Target::Script(script) => script.run(plan, heap, monitor)?,
            Target::Workload(workload) => threads::on_each(plan.threads, heap, |m| {
                let size = plan.size.unwrap_or(workload.default_size);
                workload
                    .run(m, size, plan.seed)
                    .map_err(|_| plan.out_of_memory(heap, String::new()))
            })?,
        };
        monitor.completed(heap, checksum)?;
    }
    Ok(())
}
