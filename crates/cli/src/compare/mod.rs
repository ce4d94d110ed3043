//! `gclab compare`. Each run is this same program's `run` command, so it has the same catalog.

mod args;
mod params;
mod plan;

use std::path::Path;
use std::{env, io};

use gclab_compare::{Cell, Comparison, Format, Processes, Progress, Run, Stage, Study};
use gclab_os::SignalListener;
use indicatif::{ProgressBar, ProgressStyle};

pub(crate) use self::args::CompareArgs;
use crate::Catalog;
use crate::failure::{self, Failure};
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
    let programs = args.targets.iter().filter(|name| catalog.is_program(name));
    let inputs: Vec<_> = programs.map(Path::new).chain(args.input.as_deref()).collect();
    let outputs = [
        ("--json", args.json.as_deref()),
        ("--csv", args.csv.as_deref()),
        ("--report", args.report.as_deref()),
        ("--svg", args.svg.as_deref()),
    ];
    let files = output::open_all(&inputs, outputs)?;
    // Ctrl-\ and SIGUSR1 have no effect, since a dump or a collection would spoil the run in hand.
    let signals = SignalListener::start(|_| ()).map_err(cannot("listen for signals"))?;

    let mut processes = Processes {
        program,
        input: args.input.clone(),
        is_interrupted: || signals.request_to_end().is_some(),
    };
    // It is drawn only between runs, since a thread of its own would compete with them.
    let style = ProgressStyle::with_template("{prefix} {bar:24} {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let comparison = experiment.run(&mut processes, &mut |progress| show(&bar, progress));
    bar.finish_and_clear();

    // Each output is written even if another fails, and the files before the terminal can block.
    let stdout_is_taken = files.iter().flatten().any(|file| file.is_stdout);
    let saved = save(&comparison, files);
    let shown = print_table(&comparison, stdout_is_taken);
    let result = match signals.request_to_end() {
        Some(signal) => Err(Failure::Signal(signal)),
        None => comparison.studies.iter().try_for_each(judge),
    };
    failure::conclude(result, saved, shown)
}

fn cannot(action: &str) -> impl FnOnce(io::Error) -> Failure {
    move |cause| Failure::System { action: action.to_owned(), cause }
}

fn show(bar: &ProgressBar, Progress { run, stage, done, total }: Progress) {
    let Run { target, variant, heap, .. } = run;
    bar.set_length(total as u64);
    bar.set_position(done as u64);
    bar.set_prefix(if stage == Stage::Searching { "Minimum heaps" } else { "Timing" });
    bar.set_message(format!("{} on {} in {heap}", target.short_name(), variant.label));
}

fn save(comparison: &Comparison, files: [Option<Output>; 4]) -> Result<(), Failure> {
    let formats = [Format::Json, Format::Csv, Format::Page, Format::Svg];
    let outputs = files.into_iter().zip(formats).filter_map(|(it, format)| Some((it?, format)));
    let (mut files, streams): (Vec<_>, Vec<_>) = outputs.partition(|(it, _)| it.staged.is_some());
    // A comparison that was stopped before it had a result must not replace one that has.
    let has_result = |cell: &Cell| !cell.samples.is_empty() || cell.mark.is_some();
    if comparison.interrupted && !comparison.studies.iter().flat_map(|it| &it.cells).any(has_result)
    {
        files.clear();
    }
    failure::gravest(
        files
            .into_iter()
            .chain(streams)
            .map(|(output, format)| output.finish_with(|writer| comparison.write(format, writer))),
    )
}

fn print_table(comparison: &Comparison, stdout_is_taken: bool) -> Result<(), Failure> {
    let (name, mut writer): (_, Box<dyn io::Write>) = match stdout_is_taken {
        true => ("standard error", Box::new(io::stderr())),
        false => ("standard output", Box::new(io::stdout())),
    };
    comparison.write(Format::Table, &mut writer).map_err(|cause| Failure::writing(name, cause))
}

/// A cell that meets a limit is a result. One that is broken, or a table of nothing, is a failure.
fn judge(study: &Study) -> Result<(), Failure> {
    let name = study.target.short_name();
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
