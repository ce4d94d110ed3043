//! `gclab compare`, on workloads that take milliseconds.

use serde_json::Value;

use crate::support::{Scratch, gclab, json_lines, short_checksum};

const QUICK: &str = "compare splay --size 20 --repeat 1";

fn column<'a>(cells: &'a [Value], key: &str) -> Vec<&'a str> {
    cells.iter().map(|cell| cell[key].as_str().unwrap()).collect()
}

#[test]
fn the_minimum_is_a_heap_that_run_finishes_in_and_every_file_is_written() {
    let scratch = Scratch::new();
    let options = "--size 300 --collector mark-sweep,semispace --heap 1.2x,4x --repeat 2";
    // With this much patience only memory sets the minimum, however busy the machine is.
    let more = "--slowdown 1000000 --json j --csv c --report r --svg s";
    let run = scratch.run(&format!("compare splay {options} {more}"));
    let table = run.exits(0).stdout;
    assert!(table.contains("splay (size 300, seed 1)") && table.contains(" ± "), "{table}");

    let cells = scratch.json("j");
    assert_eq!(column(&cells, "status"), ["ok", "out_of_memory", "ok", "ok"]);
    assert!(cells[0]["summary"]["wall_overhead"].as_f64().unwrap() > 1.0);
    assert!(cells[0]["summary"]["mmu"]["1"].as_f64().unwrap() < 1.0);
    let least = cells[1]["minimum_heap_bytes"].as_u64().unwrap();
    let run = |heap| gclab(&format!("run splay --size 300 --collector semispace --heap {heap}"));
    run(least).exits(0);
    run(least * 9 / 10).exits(1).says("out of memory");

    assert_eq!(scratch.rows("c").len(), 7);
    assert!(scratch.read("r").contains("<svg") && scratch.read("s").contains("semispace"));
}

#[test]
fn by_default_every_collector_is_compared_and_json_can_have_standard_output() {
    let run = gclab(&format!("{QUICK} --seed 7 --heap 16M --json -")).exits(0).says("16 MiB");
    let cells = json_lines(&run.stdout);
    let names: Vec<_> = gclab::collectors::ALL.iter().map(|collector| collector.name).collect();
    assert_eq!(column(&cells, "collector"), names);
    assert!(cells.iter().all(|cell| cell["repeats"][0]["checksum"] == short_checksum(7)));
}

#[test]
fn a_sweep_reaches_the_runs_of_the_collectors_that_have_its_option() {
    let cells = |options: &str| {
        json_lines(&gclab(&format!("{QUICK} --heap 16M --json - {options}")).exits(0).stdout)
    };
    let nurseries = cells("--collector semispace,young=parallel-young --sweep nursery=256K,4M");
    let labels = ["semispace", "young:nursery=256K", "young:nursery=4M"];
    assert_eq!(column(&nurseries, "label"), labels);
    let collections = |cell: &Value| cell["summary"]["collections"].as_f64();
    assert!(collections(&nurseries[1]) > collections(&nurseries[2]));

    let workers = cells("--collector immix,one=immix:workers=1 --sweep workers=3,5 --workers 7");
    let counts: Vec<_> = workers.iter().map(|cell| &cell["repeats"][0]["workers"]).collect();
    assert_eq!(counts, [3, 5, 1]);
}

#[test]
fn a_comparison_in_which_nothing_finishes_shows_the_marks_and_fails() {
    let run = gclab("compare splay --size 100000 --collector immix --heap 1G --time-limit 0.05");
    assert!(run.exits(1).says("no cell of splay finished").stdout.contains("timed out"));
    let run = gclab(&format!("{QUICK} --collector immix --baseline 1G --heap 5x")).exits(1);
    assert!(run.stdout.contains("immix: refused: ") && run.stdout.contains("4 GiB"));
}

#[test]
fn wrong_usage_is_named_before_any_file_is_changed() {
    let scratch = Scratch::new();
    for name in ["j", "a.scm"] {
        std::fs::write(scratch.path(name), "earlier").unwrap();
    }
    for (options, message) in [
        ("spaly", "did you mean 'splay'?"),
        ("missing.scm", "cannot read 'missing.scm'"),
        ("a.scm --size 3", "apply only to workloads"),
        ("splay gcbench --size 100", "from 1 to 24"),
        ("--collector imix", "did you mean 'immix'?"),
        ("--collector immix,immix", "two collectors have the label 'immix'"),
        ("--collector immix:nursery", "like immix"),
        ("--collector immix:nursry=4M", "did you mean 'nursery'?"),
        ("--collector immix:workers=0", "from 1 to 256"),
        ("--sweep nursery=1M,soon", "invalid value 'soon'"),
        ("--collector semispace --set nursery=1M", "none of these collectors"),
        ("--heap 2", "a multiple like 2x"),
        ("--baseline best", "mark-sweep, semispace"),
        ("--time-limit NaN", "number of seconds"),
        ("--csv j", "would both write"),
    ] {
        scratch.run(&format!("compare --json j {options}")).exits(2).says(message);
    }
    assert_eq!(scratch.read("j"), "earlier");
}

#[cfg(unix)]
#[test]
fn an_interrupted_comparison_writes_its_finished_runs_and_dies_of_the_signal() {
    use std::collections::HashSet;
    use std::os::unix::process::ExitStatusExt;

    let (scratch, temporary) = (Scratch::new(), Scratch::new());
    let options = "--size 20 --collector immix --heap 16M --repeat 10000 --json j";
    let mut command = scratch.command(&format!("compare splay {options}"));
    let run = crate::support::Running::start(command.env("TMPDIR", temporary.path("")));
    // Each run has a directory of its own, so a second one shows that the first has finished.
    let (mut seen, started) = (HashSet::new(), std::time::Instant::now());
    while seen.len() < 2 {
        assert!(started.elapsed() < crate::support::HUNG, "no run finished");
        let paths = temporary.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
        seen.extend(paths.filter(|path| path.is_dir()));
    }
    run.signal("INT");
    assert_eq!(run.wait().0.signal(), Some(libc::SIGINT));
    assert_eq!(scratch.json("j")[0]["repeats"][0]["checksum"], short_checksum(1));
    assert_eq!(temporary.path("").read_dir().unwrap().count(), 0);
}
