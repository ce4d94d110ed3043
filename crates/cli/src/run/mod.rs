//! `gclab run`.
//!
//! The workload has a thread of its own, and so do signals. The main thread waits for the first
//! reason to end, from whichever thread, and then writes out what was measured. So a failure, a
//! signal and a closed pipe all take one path, and the workload never has to poll for them.
//!
//! The files are committed before anything more goes to the terminal, which may be blocked or gone.

mod ending;
mod events;
mod exports;
mod json;
mod logger;
mod monitor;
mod plan;
mod report;
mod script;
mod signals;
mod threads;
mod window;

use std::path::Path;
use std::sync::Arc;

use gclab::Heap;
use gclab_os::Signal;

use self::ending::Ending;
use self::exports::Exports;
use self::logger::Log;
use self::monitor::Monitor;
pub(crate) use self::plan::parse_size;
use self::plan::{Plan, Target};
use crate::args::RunArgs;
use crate::failure::{self, Failure};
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
    let outputs = output::open_all(program.as_slice(), outputs)?;
    let files: Vec<_> = outputs.iter().flatten().filter_map(|it| it.staged.clone()).collect();
    let [json, events, exports @ ..] = outputs;
    let (ending, wait_for_end) = Ending::new();
    let log = Log::install(args.verbose, ending.clone());

    let monitor = Arc::new(Monitor::new(plan.clone(), json, events, Exports::new(exports))?);
    let [collections, stalls] = [(); 2].map(|()| (Arc::clone(&monitor), ending.clone()));
    let collection_log = log.clone();
    let heap = monitor
        .feed_exports(plan.heap_builder(), &ending)
        .on_collection(move |heap, collection| {
            let (monitor, ending) = &collections;
            collection_log.write_held();
            ending.if_failed(monitor.collected(heap, collection));
        })
        .on_stall(move |_, stall| {
            let (monitor, ending) = &stalls;
            ending.if_failed(monitor.stalled(stall));
        })
        .build()?;
    let signals = signals::listen(&heap, &monitor, &ending)?;
    {
        let (plan, heap, monitor) = (plan.clone(), heap.clone(), Arc::clone(&monitor));
        ending.after_thread("workload", move || repeat_workload(&plan, &heap, &monitor))?;
    }

    let result = wait_for_end().map_err(|failure| match (failure, signals.request_to_end()) {
        // What sent the signal may have closed the terminal or the pipe too, a moment earlier.
        (Failure::ClosedPipe, Some(signal)) => Failure::Signal(signal),
        (Failure::Write { .. }, Some(signal @ Signal::Hangup)) => Failure::Signal(signal),
        (failure, _) => plan.recognise_refusal(failure),
    });
    let closed = monitor.close(&heap, result.as_ref().err());
    let saved = failure::gravest([closed].into_iter().chain(files.iter().map(|it| it.commit())));
    let rescued = match &plan.target {
        Target::Script(script) => script.rescue_output(&monitor),
        Target::Workload(_) => Ok(()),
    };
    let shown = failure::gravest([rescued, log.close(), monitor.print_last_words()]);
    failure::conclude(result, saved, shown)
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
                    .run_with(m, size, plan.seed, &plan.params)
                    .map_err(|_| plan.out_of_memory(heap, String::new()))
            })?,
        };
        monitor.completed(heap, checksum)?;
    }
    Ok(())
}
