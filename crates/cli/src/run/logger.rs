//! The GC log: `env_logger`, with a target that writes a collection's lines in one piece.

use std::io::{self, Write};
use std::sync::Arc;

use env_logger::{Builder, Target};
use log::LevelFilter;
use parking_lot::Mutex;

use super::ending::Ending;
use crate::console;
use crate::failure::Failure;

/// Every line of a collection starts with this.
const COLLECTION_PREFIX: &[u8] = b"GC(";

/// Standard error as the log's target. A system call for each of a collection's lines would take
/// longer than a short pause does, so they are held until [`write_held`](Log::write_held). Any other
/// line is written at once, since it may be a collector's last words.
#[derive(Clone)]
pub(super) struct Log {
    /// It is `None` once the log is closed.
    held: Arc<Mutex<Option<Vec<u8>>>>,
    ending: Ending,
}

impl Log {
    /// Sets the logger from `RUST_LOG` and the number of `-v`s, which wins for the target `gc`.
    pub(super) fn install(verbosity: u8, ending: Ending) -> Log {
        let log = Log { held: Arc::new(Mutex::new(Some(Vec::new()))), ending };
        let mut builder = Builder::from_default_env();
        match verbosity {
            0 => &mut builder,
            1 => builder.filter_module("gc", LevelFilter::Info),
            2 => builder.filter_module("gc", LevelFilter::Debug),
            _ => builder.filter_module("gc", LevelFilter::Trace),
        };
        builder.target(Target::Pipe(Box::new(log.clone()))).format(|line, record| {
            line.write_fmt(*record.args())?;
            line.write_all(b"\n")
        });
        // A program that has set its own logger keeps it.
        let _ = builder.try_init();
        log
    }

    /// Ends the run if it cannot write, as when `2>&1 | head` has left.
    pub(super) fn write_held(&self) {
        if let Some(held) = self.held.lock().as_mut().filter(|held| !held.is_empty()) {
            self.ending.if_failed(console::eprint_bytes(held));
            held.clear();
        }
    }

    /// Writes what is held, and drops every later line. The workload may still be running, and must
    /// not log over the command's last words.
    pub(super) fn close(&self) -> Result<(), Failure> {
        self.held.lock().take().map_or(Ok(()), |held| console::eprint_bytes(&held))
    }
}

/// `env_logger` makes one write and one flush for each record.
impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if let Some(held) = &mut *self.held.lock() {
            held.extend_from_slice(line);
        }
        if !line.starts_with(COLLECTION_PREFIX) {
            self.write_held();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
