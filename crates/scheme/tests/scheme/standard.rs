//! The checks in `tests/standard`, which follow the sections of R7RS-small.

use std::fs;
use std::path::Path;

use gclab::{Heap, HeapBuilder, collectors};
use gclab_scheme::{Program, Settings, Source};

use crate::support::*;

fn every_check_passes(on: impl Fn(HeapBuilder) -> HeapBuilder) {
    let sections =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/standard")).unwrap();
    let (scratch, mut total) = (tempfile::tempdir().unwrap(), 0);
    let arguments = &[scratch.path().join("file").display().to_string()];
    for path in
        sections.map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with("harness.scm"))
    {
        let checks = fs::read_to_string(&path).unwrap().matches("\n(check ").count();
        let program =
            Program::compile(Source::read(&path).unwrap()).unwrap_or_else(|it| panic!("{it}"));
        for &collector in collectors::ALL {
            let heap = on(Heap::builder().collector(collector)).build().unwrap();
            let result =
                run_on(&heap, &program, b"", Settings { arguments, ..Settings::default() });
            let printed = result.unwrap_or_else(|it| panic!("{it}"));
            assert_eq!(
                printed,
                (0, ".".repeat(checks)),
                "{} on {}",
                path.display(),
                collector.name
            );
        }
        total += checks;
    }
    assert!(total > 200);
}

#[test]
fn every_check_passes_on_every_collector() {
    every_check_passes(|heap| heap);
}

#[test]
fn every_check_passes_with_a_verified_collection_at_each_allocation() {
    every_check_passes(|heap| {
        heap.fixed_size(gclab::ByteSize::mib(2)).workers(1).stress(1).verify(true)
    });
}

#[test]
fn every_exported_name_is_bound() {
    let listing = include_str!("../../src/expand/libraries.rs");
    let tables = listing.split("const LIBRARIES").nth(1).unwrap().split("];").next().unwrap();
    let quoted = tables.split('"').skip(1).step_by(2).filter(|text| !text.starts_with('('));
    let names: Vec<_> = quoted.flat_map(str::split_whitespace).collect();
    assert!(names.len() > 300);
    let is_syntax =
        |name: &&str| compile(name).is_err_and(|it| it.to_string().contains("is syntax"));
    let procedures: Vec<_> = names.into_iter().filter(|name| !is_syntax(name)).collect();
    let program = format!("(write (memq #f (map procedure? (list {}))))", procedures.join(" "));
    assert_eq!(output(&program), "#f");
}

#[test]
fn exit_leaves_dynamic_wind_and_gives_its_status() {
    let heap = small_heap(1).build().unwrap();
    for (call, status, printed) in [
        ("(exit)", 0, "left"),
        ("(exit #f)", 1, "left"),
        ("(exit 7)", 7, "left"),
        ("(emergency-exit #t)", 0, ""),
    ] {
        let text = format!(
            "(dynamic-wind list (lambda () {call}) (lambda () (display 'left))) (display 'on)"
        );
        let ended = run_on(&heap, &compile(&text).unwrap(), b"", Settings::default()).unwrap();
        assert_eq!(ended, (status, printed.to_owned()));
    }
}

#[test]
fn a_file_runs_the_same_however_it_was_saved() {
    let clean = "; é\n(define (f x)\n  (string-append x \"\n λ\\\n  !\"))\n(write (f \"é\"))\n";
    let saved = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("  ", "\t"),
        format!("#!/usr/bin/env gclab\n{clean}"),
    ];
    for text in saved {
        assert_eq!(output(&text), "\"é\\n λ!\"", "{text:?}");
    }
    let line = try_on(Heap::builder(), "(display (read-line))", "\u{feff}é\r\n");
    assert_eq!(line.unwrap(), "é");
}
