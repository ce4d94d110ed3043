//! Starts the program and reads what it wrote.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use gclab::Heap;
use serde_json::Value;
use tempfile::TempDir;

/// A short run with a few dozen collections.
pub const SHORT: &str = "run splay --size 20 --stress 2000";
/// A run that collects all the time, and would take days.
pub const ENDLESS: &str = "run splay --size 100000 --stress 1";

/// Turns a hang into a failure. A test that passes never waits for it.
pub const HUNG: Duration = Duration::from_secs(120);

/// The checksum of the run in [`SHORT`] with a seed, from the library.
pub fn short_checksum(seed: u64) -> String {
    let heap = Heap::builder().build().unwrap();
    let workload = gclab_workloads::find("splay").unwrap();
    format!("{:016x}", workload.run(&mut heap.attach().unwrap(), 20, seed).unwrap())
}

/// A row of the events, by column.
pub type Event = HashMap<String, String>;

/// An empty directory to run in.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gclab"));
        command.args(args.split_whitespace()).current_dir(&self.0).env_remove("RUST_LOG");
        command.env("NO_COLOR", "1");
        command
    }

    pub fn run(&self, args: &str) -> Finished {
        finish(&mut self.command(args))
    }

    pub fn start(&self, args: &str) -> Running {
        Running::start(&mut self.command(args))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Vec<Value> {
        json_lines(&self.read(name))
    }

    pub fn events(&self, name: &str) -> Vec<Event> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }
}

pub fn gclab(args: &str) -> Finished {
    Scratch::new().run(args)
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(!stderr.contains("panicked"), "{stderr}");
    Finished { status: output.status, stdout, stderr }
}

pub struct Finished {
    status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Finished {
        assert_eq!(self.status.code(), Some(code), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Finished {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    /// The number of collections in each dump.
    pub fn dumps(&self) -> Vec<u64> {
        let counts = self.stderr.lines().filter_map(|line| line.strip_prefix("Total GC count: "));
        counts.map(|count| count.replace(',', "").parse().unwrap()).collect()
    }
}

/// A process that is killed if the test ends first.
pub struct Running {
    child: Child,
    stderr: Option<Lines<BufReader<ChildStderr>>>,
    started: Instant,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = child.stderr.take().map(|pipe| BufReader::new(pipe).lines());
        Running { child, stderr, started: Instant::now() }
    }

    /// Reads standard error up to the next line that has `text` in it.
    pub fn line_with(&mut self, text: &str) -> String {
        let lines = self.stderr.as_mut().unwrap().map(Result::unwrap);
        let mut lines = lines.take_while(|_| self.started.elapsed() < HUNG);
        lines.find(|line| line.contains(text)).unwrap_or_else(|| panic!("no line has {text:?}"))
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn close_stderr(&mut self) {
        self.stderr = None;
    }

    /// Gives the status and the rest of standard error.
    pub fn wait(mut self) -> (ExitStatus, String) {
        let lines = self.stderr.take().into_iter().flatten();
        let lines = lines.take_while(|_| self.started.elapsed() < HUNG);
        let rest = lines.map(|line| line.unwrap() + "\n").collect();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return (status, rest);
            }
            assert!(self.started.elapsed() < HUNG, "the program did not end");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The number of collections between one reset and the next.
pub fn window_sizes(events: &[Event]) -> Vec<u64> {
    let collections =
        |window: &[Event]| window.iter().filter(|it| it["kind"] != "Stall").count() as u64;
    events.split(|event| event["kind"] == "Reset").map(collections).collect()
}

pub fn reset_causes(events: &[Event]) -> Vec<&str> {
    let resets = events.iter().filter(|event| event["kind"] == "Reset");
    resets.map(|reset| reset["cause"].as_str()).collect()
}
