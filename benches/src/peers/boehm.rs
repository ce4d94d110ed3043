//! Building and running the C workloads on the Boehm collector.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{build_directory, cores, source, tool};
use crate::job::Job;

pub const INSTALL: &str = "Install it with `apt-get install gcc libgc-dev`.";

pub fn build() -> Result<PathBuf> {
    let program = build_directory()?.join("boehm");
    let mut gcc = Command::new("gcc");
    gcc.args(["-O3", "-flto", "-Wl,--wrap=mmap"]).arg(source("workloads.c"));
    tool(gcc.args(["-l:libgc.a", "-lpthread", "-ldl", "-lm", "-o"]).arg(&program))?;
    Ok(program)
}

pub fn command(program: &Path, job: &Job, repeats: u32) -> Command {
    let mut command = Command::new(program);
    command.args(job.arguments(repeats)).arg(job.heap_mib.unwrap_or(0).to_string());
    command.env("GC_MARKERS", cores().to_string());
    command
}
