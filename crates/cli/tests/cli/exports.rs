//! The report and the exported formats. Real readers open them in `tests/browser`.

use serde_json::Value;

use crate::support::{ENDLESS, SHORT, Scratch, gclab};

const ALL: &str = "--report r --trace t --hlog h --heap-snapshot s --json j";

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn traced(scratch: &Scratch, category: &str) -> Vec<Value> {
    let Value::Array(events) = parsed(&scratch.read("t")) else { panic!("a trace is an array") };
    events.into_iter().filter(|event| event["cat"] == category).collect()
}

fn snapshot_nodes(scratch: &Scratch) -> u64 {
    parsed(&scratch.read("s"))["snapshot"]["node_count"].as_u64().unwrap()
}

#[test]
fn every_export_covers_the_whole_run_and_marks_the_resets() {
    let scratch = Scratch::new();
    let dumps = scratch.run(&format!("{SHORT} --dump-every 7 {ALL}")).exits(0).dumps();
    let (collections, resets) = (dumps.iter().sum::<u64>(), dumps.len() - 1);
    assert!(resets > 1);
    assert_eq!(traced(&scratch, "pause").len() as u64, collections);
    assert_eq!(traced(&scratch, "reset").len(), resets);
    assert_eq!(scratch.read("h").matches("(dump-every)").count(), resets);
    let report = scratch.read("r");
    assert!(report.contains(&format!("<strong>{collections}</strong> collections")));
    assert!(report.contains(&format!("{resets} resets")));
}

#[test]
fn a_bad_path_for_any_export_fails_before_the_run() {
    for option in ["--report", "--trace", "--hlog", "--heap-snapshot"] {
        let run = gclab(&format!("{SHORT} -v {option} missing/x")).exits(1).says("'missing/x'");
        assert!(!run.stderr.contains("GC(0)"));
        gclab(&format!("{SHORT} --json x {option} x")).exits(2).says("would both write to");
    }
}

#[test]
fn an_export_on_stdout_has_it_to_itself() {
    assert!(parsed(&gclab(&format!("{SHORT} --trace -")).exits(0).stdout).is_array());
}

#[test]
fn out_of_memory_leaves_a_snapshot_of_the_full_heap_and_a_report_that_says_so() {
    let scratch = Scratch::new();
    scratch.run(&format!("run splay --heap 2M {ALL}")).exits(1).says("out of memory");
    assert!(snapshot_nodes(&scratch) > 10_000);
    assert!(scratch.read("r").contains("memory ran out"));
    assert_eq!(scratch.json("j")[0]["collections"], traced(&scratch, "pause").len());
}

#[test]
fn a_run_with_no_collection_warns_that_its_snapshot_is_empty() {
    let scratch = Scratch::new();
    scratch
        .run(&format!("run splay --size 1 --heap 1G {ALL}"))
        .exits(0)
        .says("'s' holds no objects");
    assert_eq!(snapshot_nodes(&scratch), 1);
    assert!(scratch.read("r").contains("nothing was collected"));
}

#[test]
fn an_interrupted_run_writes_every_export_up_to_the_same_collection() {
    let scratch = Scratch::new();
    let mut run = scratch.start(&format!("{ENDLESS} -v {ALL}"));
    run.line_with("GC(30)");
    run.close_stderr();
    run.wait();
    assert_eq!(scratch.json("j")[0]["collections"], traced(&scratch, "pause").len());
    assert!(scratch.read("r").contains("The run ended early"));
    assert!(scratch.read("h").contains("HISTF"));
    assert!(snapshot_nodes(&scratch) > 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_ends_the_run_at_once_and_spares_the_other_exports() {
    let scratch = Scratch::new();
    scratch.run(&format!("{ENDLESS} --trace /dev/full --report r")).exits(1).says("'/dev/full'");
    assert!(scratch.read("r").ends_with("</html>"));
}
