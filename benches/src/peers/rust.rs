//! Building and running the Rust workloads on `Rc` or `Box`, and on `gc-arena`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{build_directory, source, tool};
use crate::job::Job;

pub const INSTALL: &str = "They need Cargo, a C compiler and their crates from crates.io.";
/// The workloads that both Rust peers have.
pub const WORKLOADS: [&str; 6] =
    ["binary-trees", "gcbench", "splay", "versioned-map", "terms", "ropes"];

/// Builds them with Cargo's default release profile, unless this is itself a debug build.
pub fn build() -> Result<PathBuf> {
    let (profile, directory) =
        if cfg!(debug_assertions) { ("dev", "debug") } else { ("release", "release") };
    let target = build_directory()?.join("rust");
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--quiet", "--locked", "--profile", profile]);
    cargo.arg("--manifest-path").arg(source("rust/Cargo.toml"));
    tool(cargo.arg("--target-dir").arg(&target))?;
    Ok(target.join(directory).join("gclab-rust-peers"))
}

/// `peer` is `rc` or `gc-arena`.
pub fn command(program: &Path, peer: &str, job: &Job, repeats: u32) -> Command {
    let mut command = Command::new(program);
    command.arg(peer).args(job.arguments(repeats)).arg(job.heap_mib.unwrap_or(0).to_string());
    // By default mimalloc abandons full pages to other threads, which slows a later free in them.
    command.env("MIMALLOC_PAGE_FULL_RETAIN", "-1");
    command
}
