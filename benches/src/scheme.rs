//! The bundled Scheme programs on gclab and on Guile, each run as a whole process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use gclab_compare::statistics::{geometric_mean, median, spread};
use gclab_scheme::workloads::{Bundled, PROGRAMS};

use crate::table::{Table, figure, percent, times, verdict};

const RATIO_TARGET: f64 = 2.0;
const START_UP_TARGET_MILLIS: f64 = 10.0;
const START_UP_SAMPLES: usize = 51;
const HEAP: &str = "100M";

#[derive(Args)]
pub struct Options {
    /// The gclab program [default: the one beside this, from `cargo build --release`]
    #[arg(long, value_name = "FILE")]
    gclab: Option<PathBuf>,
    /// The Guile 3 program
    #[arg(long, value_name = "FILE", default_value = "guile-3.0")]
    guile: PathBuf,
    /// Fresh processes for each program and implementation
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..=1000))]
    rounds: u32,
    /// The share of each program's usual work to do, in percent
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=10_000))]
    percent: u32,
}

struct Bench<'a> {
    gclab: PathBuf,
    guile: &'a Path,
    directory: &'a Path,
}

pub fn run(options: &Options) -> Result<()> {
    let beside =
        std::env::current_exe()?.with_file_name(format!("gclab{}", std::env::consts::EXE_SUFFIX));
    let (gclab, directory) =
        (std::path::absolute(options.gclab.as_ref().unwrap_or(&beside))?, tempfile::tempdir()?);
    ensure!(gclab.exists(), "there is no {}; run `cargo build --release` first", gclab.display());
    let bench = Bench { gclab, guile: &options.guile, directory: directory.path() };

    let mut table =
        Table::new(["Program", "gclab", "Spread", "Guile, no JIT", "Ratio", "Guile, JIT", "Ratio"]);
    let (mut interpreted, mut compiled) = (Vec::new(), Vec::new());
    for program in PROGRAMS {
        let size = (program.size * options.percent).div_ceil(100);
        let samples = bench.measure(&Bundled { size, ..*program }, options.rounds)?;
        let [own, without, with] =
            samples.each_ref().map(|it| median(it).expect("there is a round"));
        eprintln!("{}: {own:.0}, {without:.0} and {with:.0} ms", program.name);
        interpreted.push(without / own);
        compiled.push(with / own);
        let cells = [
            figure(own),
            percent(spread(&samples[0])),
            figure(without),
            times(without / own),
            figure(with),
            times(with / own),
        ];
        table.row([program.name.to_owned()].into_iter().chain(cells));
    }
    let [interpreted, compiled] =
        [interpreted, compiled].map(|it| geometric_mean(&it).expect("there are programs"));
    table.row(
        ["geometric mean", "", "", "", &times(interpreted), "", &times(compiled)].map(String::from),
    );
    table.print("Scheme, median milliseconds for the whole process", 1);

    let start_up = bench.start_up()?;
    println!("A ratio is Guile's time over gclab's. All three printed the same results.");
    println!(
        "At least {RATIO_TARGET}x Guile without its JIT: {}.",
        verdict(interpreted >= RATIO_TARGET)
    );
    println!(
        "Start-up under {START_UP_TARGET_MILLIS} ms: {}, at {} ms.",
        verdict(start_up < START_UP_TARGET_MILLIS),
        figure(start_up)
    );
    Ok(())
}

impl Bench<'_> {
    /// The times on gclab, on Guile without its JIT, and on Guile with it. They take turns.
    fn measure(&self, program: &Bundled, rounds: u32) -> Result<[Vec<f64>; 3]> {
        self.prepare(program.text, &format!("{} 1\n", program.size))?;
        let compile = r#"((@ (system base compile) compile-file) "program.scm"
                          #:output-file "program.go" #:optimization-level 3)"#;
        self.time(self.guile(compile))
            .context("this needs Guile 3: `apt-get install guile-3.0`")?;

        let (mut samples, mut expected) = ([const { Vec::new() }; 3], None);
        for _ in 0..rounds {
            let [mut without, with] =
                [(); 2].map(|()| self.guile(r#"(load-compiled "program.go")"#));
            without.env("GUILE_JIT_THRESHOLD", "-1");
            for (command, samples) in
                [self.gclab(&["--heap", HEAP]), without, with].into_iter().zip(&mut samples)
            {
                let (millis, output) = self.time(command)?;
                let expected = expected.get_or_insert_with(|| output.clone());
                ensure!(
                    output == *expected,
                    "{} printed both {expected:?} and {output:?}",
                    program.name
                );
                samples.push(millis);
            }
        }
        Ok(samples)
    }

    /// The median time of a program that prints one line.
    fn start_up(&self) -> Result<f64> {
        self.prepare("(import (scheme base) (scheme write)) (display 1) (newline)", "")?;
        let samples = (0..START_UP_SAMPLES).map(|_| Ok(self.time(self.gclab(&[]))?.0));
        median(&samples.collect::<Result<Vec<_>>>()?).context("no samples")
    }

    fn prepare(&self, text: &str, input: &str) -> Result<()> {
        fs::write(self.directory.join("program.scm"), text)?;
        Ok(fs::write(self.directory.join("input"), input)?)
    }

    fn gclab(&self, options: &[&str]) -> Command {
        let mut command = Command::new(&self.gclab);
        command.args(["run", "program.scm"]).args(options);
        command
    }

    fn guile(&self, expression: &str) -> Command {
        let mut command = Command::new(self.guile);
        command.args(["--no-auto-compile", "--r7rs", "-c", expression]);
        command.env("GC_INITIAL_HEAP_SIZE", HEAP).env_remove("GUILE_JIT_THRESHOLD");
        command
    }

    /// The milliseconds that a command takes, and what it prints.
    fn time(&self, mut command: Command) -> Result<(f64, String)> {
        command.current_dir(self.directory);
        let (input, start) = (File::open(self.directory.join("input"))?, Instant::now());
        let output =
            command.stdin(input).output().with_context(|| format!("cannot run {command:?}"))?;
        let millis = start.elapsed().as_secs_f64() * 1000.0;
        ensure!(
            output.status.success(),
            "a run failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok((millis, String::from_utf8(output.stdout)?))
    }
}
