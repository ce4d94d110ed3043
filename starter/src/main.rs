//! The gclab command line, with a collector for you to finish in `exercises.rs`.
#![forbid(unsafe_code)]

mod exercises;
mod sweeper;

fn main() -> std::process::ExitCode {
    let catalog = gclab_cli::Catalog::bundled().with_collector(sweeper::SWEEPER);
    gclab_cli::main(catalog, std::env::args_os())
}
