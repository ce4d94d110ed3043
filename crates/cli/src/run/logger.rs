//! The GC log, as bare lines on standard error.

use std::fmt::Write;

use env_filter::{Builder, FilteredLog};
use log::{LevelFilter, Log, Metadata, Record};
use parking_lot::Mutex;

use super::ending::Ending;
use crate::console;

/// Sets the logger from `RUST_LOG` and the number of `-v`s, which wins for the target `gc`.
pub(super) fn install(verbosity: u8, ending: Ending) {
    let mut builder = Builder::from_env("RUST_LOG");
    let filter = match verbosity {
        0 => &mut builder,
        1 => builder.filter_module("gc", LevelFilter::Info),
        2 => builder.filter_module("gc", LevelFilter::Debug),
        _ => builder.filter_module("gc", LevelFilter::Trace),
    }
    .build();
    let level = filter.filter();
    let logger = FilteredLog::new(Stderr { held: Mutex::default(), ending }, filter);
    // A program that has set its own logger keeps it.
    if log::set_boxed_logger(Box::new(logger)).is_ok() {
        log::set_max_level(level);
    }
}

/// Ends the run if it cannot write, as when `2>&1 | head` has left.
struct Stderr {
    /// A collection's phases wait here for the flush that follows it. A system call for each of
    /// their lines would take longer than a short pause does.
    held: Mutex<String>,
    ending: Ending,
}

impl Log for Stderr {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        // Only a message's own `Display` can fail, and what it wrote until then is kept.
        let _ = writeln!(self.held.lock(), "{}", record.args());
        if !record.target().starts_with("gc::phases") {
            self.flush();
        }
    }

    fn flush(&self) {
        let held = &mut *self.held.lock();
        if !held.is_empty() && log::max_level() != LevelFilter::Off {
            self.ending.if_failed(console::eprint(held));
        }
        held.clear();
    }
}
