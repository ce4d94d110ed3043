//! `gclab explain`.

use std::path::{Path, PathBuf};

use gclab::collectors;
use gclab_explain::{Error, Program, Recording, SCENARIOS, Variant};

use crate::args::setting;
use crate::catalog::{check_option, find};
use crate::failure::Failure;
use crate::{Catalog, check, console, output};

/// The most collectors that fit side by side.
const MAX_LANES: usize = 4;

#[derive(Debug, clap::Args)]
#[command(after_help = scenario_list())]
pub(crate) struct ExplainArgs {
    /// A scenario from the list below, a file with a script, or a Scheme program whose name ends in .scm
    #[arg(value_name = "SCENARIO|FILE", default_value = SCENARIOS[0].name)]
    program: PathBuf,

    /// A collector, with any options, as in concurrent:barrier=off. Repeat it for several side by
    /// side [default: the scenario's own]
    #[arg(long, value_name = "NAME[:KEY=VALUE]...")]
    collector: Vec<String>,

    /// The page to write; - is standard output
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

fn scenario_list() -> String {
    let lines = SCENARIOS.iter().map(|it| format!("\n  {:16}{}", it.name, it.summary));
    format!("Scenarios:{}", String::from_iter(lines))
}

pub(crate) fn run(catalog: &Catalog, args: &ExplainArgs) -> Result<(), Failure> {
    let (program, suggested) = program(&args.program)?;
    let has_own_collector = catalog.default_collector.name != collectors::DEFAULT.name;
    let names = match &args.collector[..] {
        [] if has_own_collector || suggested.is_empty() => vec![catalog.default_collector.name],
        [] => suggested.to_vec(),
        names if names.len() <= MAX_LANES => names.iter().map(String::as_str).collect(),
        _ => {
            let problem = format!("at most {MAX_LANES} collectors fit on a page");
            return Err(Failure::Usage { problem, tip: "make two pages".to_owned() });
        }
    };
    let variants: Vec<_> = names.iter().map(|it| variant(catalog, it)).collect::<Result<_, _>>()?;
    let recordings = variants.iter().map(|variant| Recording::new(&program, variant));
    let recordings: Vec<_> = recordings.collect::<Result<_, _>>().map_err(failure)?;

    let page = gclab_explain::page(&program, &recordings);
    let [output] = output::open_all(&[&args.program], [("--output", Some(&*args.output))])?;
    let output = output.expect("it has a path");
    let name = output.name.clone();
    output.finish_with(|writer| writer.write_all(page.as_bytes()))?;

    for (variant, recording) in variants.iter().zip(&recordings) {
        let ending = recording.fault().map_or_default(|it| format!(", up to a fault: {it}"));
        console::eprint(&format!("{variant}: {} steps{ending}\n", recording.frames().len() - 1))?;
    }
    console::eprint(&format!("Wrote the page to {name}\n"))
}

/// The program, and the collectors that it suggests.
fn program(path: &Path) -> Result<(Program, &'static [&'static str]), Failure> {
    let name = path.to_string_lossy();
    let is_file = path.exists() || path.extension().is_some() || path.components().count() > 1;
    let unknown = match find("scenario or file", &name, SCENARIOS, |scenario| scenario.name) {
        Ok(scenario) => return Ok((scenario.program(), scenario.collectors)),
        Err(unknown) => unknown,
    };
    if !is_file {
        let names: Vec<_> = SCENARIOS.iter().map(|scenario| scenario.name).collect();
        let tip = format!("the scenarios are {}", names.join(", "));
        return Err(Failure::Usage { problem: unknown.to_string(), tip });
    }
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scm")) {
        let text = check::read_script(path, |text| Ok(text.to_owned()))?;
        return Ok((Program::scheme(path, &text).map_err(|error| failure(error.into()))?, &[]));
    }
    let title = path.file_name().map_or(name.clone(), |name| name.to_string_lossy());
    Ok((check::read_script(path, |text| Program::script(&title, text))?, &[]))
}

/// Reads `NAME:KEY=VALUE:KEY=VALUE`.
fn variant(catalog: &Catalog, text: &str) -> Result<Variant, Failure> {
    let mut parts = text.split(':');
    let collector = catalog.collector(parts.next().unwrap_or_default())?;
    parts.try_fold(Variant::from(collector), |variant, part| {
        let (option, value) = setting(part).map_err(|_| Failure::Usage {
            problem: format!("'{part}' in '{text}' does not set an option"),
            tip: "write it like concurrent:barrier=off".to_owned(),
        })?;
        check_option(&collector, &option)?;
        Ok(variant.set(&option, &value))
    })
}

fn failure(error: Error) -> Failure {
    let tip = match error {
        Error::Build(error) => return error.into(),
        Error::Scheme(error) => return Failure::Program(error.to_string()),
        Error::NeverCollects => "call (collect) or (collect-young) where the heap is of interest",
        _ => "cut it down to a dozen objects and a few collections",
    };
    Failure::Check { problem: error.to_string(), tip: tip.to_owned() }
}
