//! The GC log, as bare lines on standard error.

use std::io::{self, Write};

use env_logger::{Builder, Target};
use log::LevelFilter;

use super::ending::Ending;
use crate::console;

/// Sets the logger from `RUST_LOG` and the number of `-v`s, which wins for the target `gc`.
pub(super) fn install(verbosity: u8, ending: Ending) {
    let mut builder = Builder::from_default_env();
    match verbosity {
        0 => &mut builder,
        1 => builder.filter_module("gc", LevelFilter::Info),
        2 => builder.filter_module("gc", LevelFilter::Debug),
        _ => builder.filter_module("gc", LevelFilter::Trace),
    };
    builder.format(|line, record| writeln!(line, "{}", record.args()));
    // A program that has set its own logger keeps it.
    let _ = builder.target(Target::Pipe(Box::new(WatchedStderr(ending)))).try_init();
}

/// The logger ignores errors, so without this a run would go on after `2>&1 | head` had left.
struct WatchedStderr(Ending);

impl Write for WatchedStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.if_failed(console::eprint(&String::from_utf8_lossy(line)));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
