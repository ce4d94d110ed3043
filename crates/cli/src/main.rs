//! The `gclab` program, with the bundled collectors and workloads.

use std::process::ExitCode;

fn main() -> ExitCode {
    gclab_cli::main(gclab_cli::Catalog::bundled(), std::env::args_os())
}
