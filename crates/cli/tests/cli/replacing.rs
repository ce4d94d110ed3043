//! A file keeps its old contents until the new ones are whole, and is otherwise the same file.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;

use crate::support::{ENDLESS, Running, SHORT, Scratch, finish, json_lines};

const OLD: &str = "precious";
const RUN_OUTPUTS: [&str; 6] = ["events", "heap-snapshot", "hlog", "json", "report", "trace"];
const COMPARE_OUTPUTS: [&str; 4] = ["csv", "json", "report", "svg"];

/// A directory with an old file for each of `outputs`, and the options that name them.
fn with_old_files(outputs: &[&str]) -> (Scratch, String) {
    let scratch = Scratch::new();
    outputs.iter().for_each(|name| fs::write(scratch.path(name), OLD).unwrap());
    (scratch, outputs.iter().map(|name| format!(" --{name} {name}")).collect())
}

#[track_caller]
fn assert_untouched(scratch: &Scratch, outputs: &[&str]) {
    outputs.iter().for_each(|name| assert_eq!(scratch.read(name), OLD, "{name}"));
    assert_eq!(scratch.names(), outputs);
}

#[test]
fn a_run_that_is_killed_leaves_the_old_files_and_nothing_else() {
    let (scratch, options) = with_old_files(&RUN_OUTPUTS[1..]);
    let mut run = scratch.start(&format!("{ENDLESS} -v --events new {options}"));
    run.line_with("GC(3)");
    run.signal("KILL");
    run.wait();
    assert_untouched(&scratch, &RUN_OUTPUTS[1..]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_reservation_leaves_the_old_files() {
    let (scratch, options) = with_old_files(&RUN_OUTPUTS);
    let args = format!("run splay --heap 4G {options}");
    finish(&mut scratch.after("ulimit -v 1000000", &args)).exits(1).says("cannot reserve");
    assert_untouched(&scratch, &RUN_OUTPUTS);
}

#[test]
fn a_file_that_cannot_be_written_whole_is_left_as_it_was() {
    let check = "check --collector semispace --only roots";
    let commands = [("json", SHORT), ("output", "explain"), ("json", check)];
    for (output, command) in commands {
        let (scratch, option) = with_old_files(&[output]);
        let mut command =
            scratch.after("trap '' XFSZ; ulimit -f 0", &format!("{command} {option}"));
        finish(&mut command).exits(1).says(&format!("cannot write to '{output}'"));
        assert_untouched(&scratch, &[output]);
    }
}

#[test]
fn a_comparison_that_is_stopped_before_any_result_leaves_the_old_files() {
    for (name, number) in [("KILL", libc::SIGKILL), ("HUP", libc::SIGHUP)] {
        let ((scratch, options), elsewhere) = (with_old_files(&COMPARE_OUTPUTS), Scratch::new());
        let program = elsewhere.waiting_program();
        let args = format!("compare {} --collector immix --heap 16M {options}", program.display());
        let run = Running::start(scratch.command(&args).env("TMPDIR", elsewhere.path("")));
        let _input = elsewhere.meet_waiting_program();
        run.signal(name);
        assert_eq!(run.wait().0.signal(), Some(number));
        assert_untouched(&scratch, &COMPARE_OUTPUTS);
    }
}

#[test]
fn a_check_that_is_killed_leaves_the_old_file() {
    let (scratch, option) = with_old_files(&["json"]);
    let (mut text, writer) = std::io::pipe().unwrap();
    let mut check = scratch.command(&format!("check {option}")).stdout(writer).spawn().unwrap();
    text.read_exact(&mut [0]).unwrap();
    check.kill().unwrap();
    check.wait().unwrap();
    assert_untouched(&scratch, &["json"]);
}

#[test]
fn a_check_finishes_its_file_when_nobody_reads_its_text() {
    let (scratch, (_, closed)) = (Scratch::new(), std::io::pipe().unwrap());
    let mut check = scratch.command("check --collector semispace --only roots,data --json j");
    finish(check.stdout(closed)).exits(0);
    assert_eq!(scratch.json("j").len(), 2);
}

#[test]
fn links_stay_links_and_files_keep_their_permissions() {
    let (scratch, _) = with_old_files(&["old"]);
    fs::set_permissions(scratch.path("old"), Permissions::from_mode(0o604)).unwrap();
    symlink("old", scratch.path("to-old")).unwrap();
    symlink("new", scratch.path("to-new")).unwrap();
    let mut reader = File::open(scratch.path("old")).unwrap();
    let args = format!("{SHORT} --json to-old --events to-new");
    finish(&mut scratch.after("umask 027", &args)).exits(0);

    assert_eq!(scratch.json("old")[0]["collections"], scratch.events("new").len());
    assert_eq!(scratch.names(), ["new", "old", "to-new", "to-old"]);
    assert!(scratch.path("to-old").is_symlink() && scratch.path("to-new").is_symlink());
    let mode = |name| fs::metadata(scratch.path(name)).unwrap().mode() & 0o777;
    assert_eq!((mode("old"), mode("new")), (0o604, 0o640));
    assert_eq!(std::io::read_to_string(&mut reader).unwrap(), OLD);
}

#[test]
fn a_writable_file_is_written_where_it_cannot_be_replaced() {
    // In a sticky directory only a file's owner may rename over it.
    for directory_mode in [0o555, 0o1777] {
        let (scratch, option) = with_old_files(&["json"]);
        let mut command = scratch.unprivileged_after(":", &format!("{SHORT} {option}"));
        let set_mode =
            |name, mode| fs::set_permissions(scratch.path(name), Permissions::from_mode(mode));
        set_mode("json", 0o666).and(set_mode("", directory_mode)).unwrap();
        let run = finish(&mut command);
        set_mode("", 0o755).unwrap();
        run.exits(0);
        assert_eq!(scratch.json("json").len(), 1);
        assert_eq!(scratch.names(), ["gclab", "json"]);
    }
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let (scratch, option) = with_old_files(&["json"]);
    let mut command = scratch.unprivileged_after(":", &format!("{SHORT} {option}"));
    fs::set_permissions(scratch.path("json"), Permissions::from_mode(0o444)).unwrap();
    finish(&mut command).exits(1).says("cannot write to 'json'");
    assert_eq!(scratch.read("json"), OLD);
}

#[test]
fn pipes_and_inherited_descriptors_are_written_in_place() {
    let (scratch, _) = with_old_files(&["held"]);
    let (pipe, held) = (scratch.named_pipe("pipe"), File::open(scratch.path("held")).unwrap());
    let reader = std::thread::spawn(|| fs::read_to_string(pipe).unwrap());
    let args = format!("{SHORT} --json /dev/fd/3 --events pipe --trace /dev/stdout");
    let run = finish(&mut scratch.after("exec 3<>held", &args)).exits(0);
    assert!(run.stdout.starts_with('['), "{}", run.stdout);
    assert!(reader.join().unwrap().starts_with("time_ms,"));
    assert_eq!(json_lines(&std::io::read_to_string(held).unwrap()).len(), 1);
    assert_eq!(scratch.names(), ["held", "pipe"]);
}
