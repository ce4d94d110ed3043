//! `gclab check`.

use std::fs;

use gclab::collectors;

use crate::support::*;

#[test]
fn every_collector_is_checked_unless_one_is_named() {
    let all = gclab("check --only cycles,roots").exits(0).stdout;
    for collector in collectors::ALL {
        assert!(all.contains(&format!("{}: 2 passed\n", collector.name)), "{all}");
    }
    let one = gclab("check --only roots --collector semispace").exits(0).stdout;
    assert_eq!(one.lines().count(), 3, "{one}");
}

#[test]
fn an_option_chooses_the_collectors_that_have_it() {
    let text = gclab("check --only roots --set promotion-age=0").exits(0).stdout;
    assert!(text.starts_with("parallel-young\n") && text.lines().count() == 3, "{text}");
}

#[test]
fn a_required_feature_turns_a_skip_into_a_failure() {
    let command = "check --collector semispace --only roots,generations --seed 9 --json -";
    for (require, code, status) in [("", 0, "skipped"), ("--require generations", 1, "failed")] {
        let lines = json_lines(&gclab(&format!("{command} {require}")).exits(code).stdout);
        let [roots, generations] = &lines[..] else { panic!("{lines:?}") };
        assert_eq!(
            [&roots["collector"], &roots["check"], &roots["status"]],
            ["semispace", "roots", "passed"]
        );
        assert_eq!([&generations["status"], &generations["missing"][0]], [status, "generations"]);
        assert_eq!(roots["seed"], 9);
    }
}

#[test]
fn wrong_usage_is_named() {
    gclab("check --collector semispac").exits(2).says("did you mean 'semispace'");
    gclab("check --only root").exits(2).says("no check called 'root'").says("allocation, roots");
    gclab("check --require weak").exits(2).says("weak-references");
    gclab("check --set age=1").exits(2).says("called 'age'");
    gclab("check --set promotion-age=99").exits(2).says("from 0 to 14");
    gclab("check --script absent.txt").exits(2).says("'absent.txt' cannot be read");
}

#[test]
fn a_script_is_replayed_as_an_editor_saved_it() {
    let scratch = Scratch::new();
    let replay = |text: &str| {
        fs::write(scratch.path("script.txt"), text).unwrap();
        scratch.run("check --script script.txt --collector immix")
    };
    assert_eq!(
        replay("\u{feff}new a\r\nlink a.left a\r\ncollect\r\n").exits(0).stdout,
        "immix: ok\n"
    );
    replay("new a\n\nlink a.left b\n").exits(2).says("line 3: no `new` has made 'b'");
    replay(&"#".repeat(2 << 20)).exits(2).says("larger than 1 MiB");
    let too_large = replay("new a bytes 2000000").exits(1).stdout;
    assert!(too_large.starts_with("immix: line 1: out of memory"), "{too_large}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_of_the_machine_is_named_as_the_cause() {
    // These leave no room for a check's stack, for its heap, for its pipe and for its process.
    for (limit, resource, check) in [
        ("ulimit -v 250000", "memory", "roots"),
        ("ulimit -v 1200000", "memory", "extremes"),
        ("ulimit -n 5", "open files", "roots"),
        ("ulimit -u 1", "processes and threads", "roots"),
    ] {
        let (scratch, args) =
            (Scratch::new(), format!("check --collector immix --only {check} --json -"));
        let run = finish(&mut scratch.unprivileged_after(limit, &args)).exits(1);
        let run = run.says(&format!("the machine's limit on {resource} ({limit}"));
        let run = run.says("error: immix could not be checked in full");
        assert_eq!(json_lines(&run.stdout)[0]["fault"]["kind"], "limit");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_script_that_gets_no_thread_blames_the_limit_on_threads() {
    let scratch = Scratch::new();
    let setup = "echo collect > script.txt; ulimit -u 1";
    let mut check =
        scratch.unprivileged_after(setup, "check --collector immix --script script.txt");
    let text = finish(&mut check).exits(1).says("a limit of this machine").stdout;
    assert!(text.contains("processes and threads (ulimit -u 1)"), "{text}");
}
