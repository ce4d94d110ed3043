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

    /// The rows of a file, less the stalls, which come when the machine happens to be slow.
    pub fn events(&self, name: &str) -> Vec<Event> {
        self.rows(name).into_iter().filter(|row| row["kind"] != "Stall").collect()
    }

    pub fn rows(&self, name: &str) -> Vec<Event> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }
}

#[cfg(unix)]
impl Scratch {
    /// The command that runs `args` after the shell commands in `setup`, such as `ulimit`.
    pub fn after(&self, setup: &str, args: &str) -> Command {
        self.shell(&format!("{setup}; exec \"$0\" {args}"))
    }

    /// The same for a user to whom permissions and limits apply. That user may not be able to reach
    /// the build directory, so the program is put here as `gclab`.
    pub fn unprivileged_after(&self, setup: &str, args: &str) -> Command {
        use std::os::unix::fs::MetadataExt;
        use std::os::unix::process::CommandExt;

        const NOBODY: u32 = 65_534;
        finish(&mut self.shell(r#"chmod 777 . && { ln "$0" gclab || cp "$0" gclab; }"#)).exits(0);
        let mut command = self.shell(&format!("{setup}; exec ./gclab {args}"));
        if self.0.path().metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY).env_remove("TMPDIR");
        }
        command
    }

    fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-c", script, env!("CARGO_BIN_EXE_gclab")]);
        command.current_dir(&self.0).env_remove("RUST_LOG").env_remove("BASH_ENV");
        command
    }

    /// The names of the files here, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap().map(Result::unwrap);
        let mut names: Vec<_> = entries.map(|it| it.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn named_pipe(&self, name: &str) -> PathBuf {
        finish(Command::new("mkfifo").arg(self.path(name))).exits(0);
        self.path(name)
    }

    /// Writes a Scheme program that collects once, and then reads a named pipe to its end.
    pub fn waiting_program(&self) -> PathBuf {
        let pipe = self.named_pipe("meeting");
        let text = format!("(collect) (read-line (open-input-file {pipe:?}))");
        fs::write(self.path("waiting.scm"), text).unwrap();
        self.path("waiting.scm")
    }

    /// Waits until a program has opened the named pipe `meeting`, and gives the other end.
    pub fn meet_waiting_program(&self) -> fs::File {
        use std::os::unix::fs::OpenOptionsExt;

        let (mut options, mut pipe) = (fs::File::options(), None);
        options.write(true).custom_flags(libc::O_NONBLOCK);
        wait_until("the program opens its pipe", || {
            pipe = options.open(self.path("meeting")).ok();
            pipe.is_some()
        });
        pipe.unwrap()
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < HUNG, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Tells whether the process, or with a `-` the group, was there to be signalled.
#[cfg(unix)]
pub fn send_signal(name: &str, id: &str) -> bool {
    Command::new("sh").args(["-c", &format!("kill -s {name} -- {id}")]).status().unwrap().success()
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
        Running::with_own_streams(command.stdout(Stdio::null()).stderr(Stdio::piped()))
    }

    pub fn with_own_streams(command: &mut Command) -> Running {
        let mut child = command.spawn().unwrap();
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
        assert!(send_signal(name, &self.id().to_string()));
    }

    /// Signals the group that the process leads, as a terminal does.
    #[cfg(unix)]
    pub fn signal_group(&self, name: &str) {
        assert!(send_signal(name, &format!("-{}", self.id())));
    }

    #[cfg(unix)]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn close_stderr(&mut self) {
        self.stderr = None;
    }

    /// Gives the status and the rest of standard error.
    pub fn wait(mut self) -> (ExitStatus, String) {
        let lines = self.stderr.take().into_iter().flatten();
        let lines = lines.take_while(|_| self.started.elapsed() < HUNG);
        let rest = lines.map(|line| line.unwrap() + "\n").collect();
        wait_until("the program ends", || self.has_ended());
        (self.child.wait().unwrap(), rest)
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
    events.split(|event| event["kind"] == "Reset").map(|window| window.len() as u64).collect()
}

pub fn reset_causes(events: &[Event]) -> Vec<&str> {
    let resets = events.iter().filter(|event| event["kind"] == "Reset");
    resets.map(|reset| reset["cause"].as_str()).collect()
}
