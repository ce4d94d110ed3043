//! `gclab compare`. Each run is this same program's `run` command, so it has the same catalog.

mod args;
mod plan;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, io};

use gclab_compare::{Comparison, Format, Processes, Progress, Run, Stage, Study};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

pub(crate) use self::args::CompareArgs;
use crate::Catalog;
use crate::failure::Failure;
use crate::output::{self, Output};

pub(crate) fn compare(catalog: &Catalog, args: &CompareArgs) -> Result<(), Failure> {
    let experiment = plan::experiment(catalog, args)?;
    if let Some(path) = args.input.as_ref().filter(|path| !path.is_file()) {
        return Err(Failure::Usage {
            problem: format!("--input '{}' is not a file", path.display()),
            tip: "every run reads it afresh, so save the input in a regular file".to_owned(),
        });
    }
    let program = env::current_exe().map_err(cannot("find this program"))?;
    let signal = Arc::new(AtomicUsize::new(0));
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)
            .map_err(cannot("listen for signals"))?;
    }
    let programs = args.targets.iter().filter(|name| catalog.is_program(name));
    let inputs: Vec<_> = programs.map(Path::new).chain(args.input.as_deref()).collect();
    let outputs = [
        ("--json", args.json.as_deref()),
        ("--csv", args.csv.as_deref()),
        ("--report", args.report.as_deref()),
        ("--svg", args.svg.as_deref()),
    ];
    let files = output::open_all(&inputs, outputs)?;

    let mut processes = Processes {
        program,
        input: args.input.clone(),
        is_interrupted: || signal.load(Relaxed) != 0,
    };
    // It is drawn only between runs, since a thread of its own would compete with them.
    let style = ProgressStyle::with_template("{prefix} {bar:24} {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let comparison = experiment.run(&mut processes, &mut |progress| show(&bar, progress));
    bar.finish_and_clear();

    let written = write_all(&comparison, files);
    match (written, signal.load(Relaxed)) {
        (Err(lost), _) if !lost.is_interruption() => Err(lost),
        (written, 0) => comparison.studies.iter().try_for_each(judge).and(written),
        (_, number) => Err(Failure::Signal(number as i32)),
    }
}

fn cannot(action: &str) -> impl FnOnce(io::Error) -> Failure {
    move |cause| Failure::System { action: action.to_owned(), cause }
}

fn show(bar: &ProgressBar, Progress { run, stage, done, total }: Progress) {
    let Run { target, variant, heap, .. } = run;
    bar.set_length(total as u64);
    bar.set_position(done as u64);
    bar.set_prefix(if stage == Stage::Searching { "Minimum heaps" } else { "Timing" });
    bar.set_message(format!("{} on {} in {heap}", target.name, variant.label));
}

/// Each output is written even if another fails, and the files before the terminal can block.
fn write_all(comparison: &Comparison, files: [Option<Output>; 4]) -> Result<(), Failure> {
    let (name, writer): (_, Box<dyn io::Write + Send>) =
        match files.iter().flatten().any(|file| file.is_stdout) {
            true => ("standard error", Box::new(io::stderr())),
            false => ("standard output", Box::new(io::stdout())),
        };
    let terminal = Output { name: name.to_owned(), writer, is_stdout: false };
    let formats = [Format::Json, Format::Csv, Format::Page, Format::Svg, Format::Table];
    let outputs = files.into_iter().chain([Some(terminal)]).zip(formats);
    let failures = outputs.filter_map(|(output, format)| {
        let Output { name, mut writer, .. } = output?;
        comparison.write(format, &mut writer).err().map(|cause| Failure::writing(&name, cause))
    });
    failures.min_by_key(Failure::is_interruption).map_or(Ok(()), Err)
}

/// A cell that meets a limit is a result. One that is broken, or a table of nothing, is a failure.
fn judge(study: &Study) -> Result<(), Failure> {
    let name = &study.target.name;
    let (problem, tip) = if study.marks().any(|(_, mark)| mark.is_fault()) {
        (
            format!("some runs of {name} failed or got a wrong checksum"),
            "the causes are under its table; `gclab run --verify` may show more",
        )
    } else if study.cells.iter().all(|cell| cell.mark.is_some()) {
        (
            format!("no cell of {name} finished"),
            "give --heap larger sizes, such as 512M,1G; or try another --collector or --time-limit",
        )
    } else {
        return Ok(());
    };
    Err(Failure::Comparison { problem, tip })
}
