//! `--param`, and sweeps of a parameter.

use gclab::Heap;
use gclab_workloads::{Param, SYNTHETIC};
use serde_json::json;

use crate::support::{Scratch, gclab, json_lines};

/// The checksum of `synthetic` at size 1, from the library.
fn checksum(settings: &[(&str, &str)]) -> String {
    let mut params = SYNTHETIC.default_params();
    settings.iter().for_each(|(key, value)| params.set(key, value).unwrap());
    let heap = Heap::builder().build().unwrap();
    format!("{:016x}", SYNTHETIC.run_with(&mut heap.attach().unwrap(), 1, 1, &params).unwrap())
}

#[test]
fn list_shows_each_parameter_with_its_default_and_its_meaning() {
    let list = gclab("list").exits(0).stdout;
    for Param { name, default, summary, .. } in SYNTHETIC.params() {
        assert!(list.contains(&format!("--param {name}={default}: {summary}\n")), "{name}");
    }
}

#[test]
fn parameters_reach_the_workload_the_title_and_the_json_and_the_last_wins() {
    let options = "--param shape=list --param live=1M --param shape=tree --threads 2";
    let run = gclab(&format!("run synthetic --size 1 {options} --json -")).exits(0);
    let run = run.says("synthetic (size 1, seed 1, live=1M, shape=tree) on");
    let json = &json_lines(&run.stdout)[0];
    assert_eq!(json["checksum"], checksum(&[("live", "1M"), ("shape", "tree")]));
    assert_ne!(json["checksum"], checksum(&[("live", "1M"), ("shape", "list")]));
    assert_eq!([&json["params"]["shape"], &json["params"]["lifetime"]], ["tree", "random"]);
    assert_eq!(json["params"].as_object().unwrap().len(), SYNTHETIC.params().len());

    let plain = gclab("run splay --size 1 --json -").exits(0);
    assert_eq!(json_lines(&plain.stdout)[0]["params"], json!({}));
}

#[test]
fn out_of_memory_points_to_the_parameters() {
    gclab("run synthetic --size 1 --heap 2M").exits(1).says("a --param that keeps less data alive");
}

#[test]
fn a_wrong_parameter_is_named_before_any_file_is_changed() {
    let scratch = Scratch::new();
    for name in ["j", "a.scm"] {
        std::fs::write(scratch.path(name), "earlier").unwrap();
    }
    for (command, message) in [
        ("run synthetic --param live", "like live=64M"),
        ("run synthetic --param lve=1M", "did you mean 'live'?"),
        ("run synthetic --param live=1", "parameter 'live': it must be a size from 256 KiB"),
        ("run synthetic --param shape=ring", "table, list, tree or graph"),
        ("run splay --param live=1M", "splay has no parameters"),
        ("run a.scm --param live=1M", "only to workloads"),
        ("compare synthetic --param lve=1M", "did you mean 'live'?"),
        ("compare synthetic --param survival=2", "a number from 0 to 1"),
        ("compare splay a.scm --param live=1M", "none of these targets has a parameter"),
        ("compare synthetic --sweep lve=1M,2M", "did you mean 'live'?"),
        ("compare synthetic --sweep nursry=1M,2M", "did you mean 'nursery'?"),
        ("compare synthetic --sweep live=1M,soon", "invalid value 'soon' for the parameter"),
        ("compare synthetic --sweep live=1M,1M", "the value '1M' twice"),
        ("compare splay --sweep live=1M,2M", "none of these collectors"),
    ] {
        scratch.run(&format!("{command} --json j")).exits(2).says(message);
    }
    assert_eq!(scratch.read("j"), "earlier");
}

#[test]
fn a_sweep_runs_another_program_for_each_value_and_leaves_other_workloads_alone() {
    let options = "--size 1 --collector immix,semispace --heap 16M --repeat 1 --json -";
    let params = "--param live=1M --param shape=graph --sweep shape=list,tree";
    let run = gclab(&format!("compare synthetic splay {options} {params}")).exits(0);
    let cells = json_lines(&run.says("synthetic (size 1, seed 1, live=1M) across shape").stdout);
    assert_eq!(cells.len(), 6);
    for (cell, shape) in cells.iter().zip(["list", "list", "tree", "tree"]) {
        assert_eq!([&cell["params"]["shape"], &cell["params"]["lifetime"]], [shape, "random"]);
        assert_eq!(cell["repeats"][0]["checksum"], checksum(&[("live", "1M"), ("shape", shape)]));
    }
    assert_eq!([&cells[5]["params"], &cells[5]["status"]], [&json!({}), &json!("ok")]);
}
