//! A Scheme program from a file, as the target of a run.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gclab::Heap;
use gclab_scheme::{Digest, Error, Host, PendingOutput, Program, Settings, Source};
use parking_lot::Mutex;

use super::monitor::Monitor;
use super::plan::Plan;
use super::threads;
use crate::args::RunArgs;
use crate::failure::Failure;

pub(super) struct Script {
    pub(super) name: String,
    program: Program,
    arguments: Vec<String>,
    /// What has been read of standard input, if more than one run needs it.
    input: Mutex<Vec<u8>>,
    /// What the thread whose output is shown has not written yet.
    pending: PendingOutput,
}

impl Script {
    pub(super) fn load(args: &RunArgs) -> Result<Script, Failure> {
        let name = args.workload.clone();
        let source = Source::read(Path::new(&name)).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Failure::Usage {
                problem: format!("there is no file called '{name}'"),
                tip: "give the path of a Scheme program, or a workload from `gclab list`"
                    .to_owned(),
            },
            _ => Failure::Program(format!("cannot read {name}: {cause}")),
        })?;
        let program =
            Program::compile(source).map_err(|error| Failure::Program(error.to_string()))?;
        let (input, pending) = Default::default();
        Ok(Script { name, program, arguments: args.arguments.clone(), input, pending })
    }

    /// Writes what the program has printed but still holds, since the process will end under it.
    pub(super) fn rescue_output(&self, monitor: &Monitor) -> Result<(), Failure> {
        self.pending.rescue(shown_output(monitor)).map_err(output_failure)
    }

    /// Runs the program on each thread, and gives the checksum of its output. Every run reads the
    /// same input, and only one thread's output is shown.
    pub(super) fn run(&self, plan: &Plan, heap: &Heap, monitor: &Monitor) -> Result<u64, Failure> {
        let (is_taken, checksum) = (AtomicBool::new(false), OnceLock::new());
        let is_interactive = match monitor.stdout_is_taken {
            true => io::stderr().is_terminal(),
            false => io::stdout().is_terminal(),
        };
        threads::on_each(plan.threads, heap, |m| {
            let is_shown = !is_taken.swap(true, Relaxed);
            let [output, mut errors]: [Box<dyn Write + Send>; 2] = match is_shown {
                true => [shown_output(monitor), Box::new(io::stderr())],
                false => [Box::new(io::sink()), Box::new(io::sink())],
            };
            let mut input: Box<dyn Read + Send> = match (plan.threads, plan.repeats) {
                (1, 1) => Box::new(io::stdin()),
                _ => Box::new(Replay { recorded: &self.input, position: 0 }),
            };
            let (mut output, reset_failure) = (Digest::new(output), OnceLock::new());
            let reset = || _ = monitor.reset_for_program(heap).map_err(|it| reset_failure.set(it));
            let settings = Settings {
                arguments: &self.arguments,
                size: plan.size,
                seed: plan.seed,
                is_interactive,
                reset: Some(&reset),
                pending: is_shown.then_some(&self.pending),
            };
            let host =
                Host { input: &mut input, output: &mut output, errors: &mut errors, settings };
            match self.program.run(m, host) {
                Ok(0) => {}
                Ok(status) => return Err(Failure::Exit(status)),
                Err(Error::Output(cause)) => return Err(output_failure(cause)),
                Err(Error::OutOfMemory(at)) => return Err(plan.out_of_memory(heap, at.place())),
                Err(error @ Error::Program(_)) => return Err(Failure::Program(error.to_string())),
            }
            if is_shown {
                checksum.get_or_init(|| u64::from(output.checksum));
            }
            // Threads need not agree, since a program may print how long it took.
            reset_failure.into_inner().map_or(Ok(0), Err)
        })?;
        Ok(checksum.into_inner().expect("one thread's output is shown"))
    }
}

fn shown_output(monitor: &Monitor) -> Box<dyn Write + Send> {
    if monitor.stdout_is_taken { Box::new(io::stderr()) } else { Box::new(io::stdout()) }
}

fn output_failure(cause: io::Error) -> Failure {
    Failure::writing("the program's output", cause)
}

/// Standard input from its start.
struct Replay<'a> {
    recorded: &'a Mutex<Vec<u8>>,
    position: usize,
}

impl Read for Replay<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut recorded = self.recorded.lock();
        if self.position == recorded.len() {
            let len = io::stdin().read(buffer)?;
            recorded.extend_from_slice(&buffer[..len]);
        }
        (&recorded[self.position..]).read(buffer).inspect(|len| self.position += len)
    }
}
