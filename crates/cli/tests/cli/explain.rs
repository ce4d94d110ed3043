//! `gclab explain`.

use std::fs;

use crate::support::{Scratch, gclab};

#[test]
fn variants_run_side_by_side_and_a_fault_is_told_but_is_no_failure() {
    let scratch = Scratch::new();
    scratch
        .run("explain lost-object -o page.html")
        .exits(0)
        .says("barrier=off: ")
        .says("up to a fault");
    assert_eq!(scratch.read("page.html").matches(r#"<section class="lane">"#).count(), 2);
}

#[test]
fn a_script_with_a_byte_order_mark_and_crlf_gives_the_same_page() {
    let scratch = Scratch::new();
    let pages = ["new a\ncollect\n", "\u{feff}new a\r\ncollect\r\n"].map(|text| {
        fs::write(scratch.path("a.txt"), text).unwrap();
        scratch.run("explain a.txt -o -").exits(0).stdout
    });
    assert!(pages[0].contains("A root leads to a") && pages[0] == pages[1]);
}

#[test]
fn wrong_usage_names_the_cause() {
    for (args, cause) in [
        ("dead-cycel", "the scenarios are dead-cycle"),
        ("missing.txt", "cannot be read"),
        ("--collector concurrent:off", "does not set an option"),
        ("--collector concurrent:barier=off", "did you mean 'barrier'"),
        ("--collector concurrent:barrier=maybe", "it must be on or off"),
    ] {
        gclab(&format!("explain {args} -o page.html")).exits(2).says(cause);
    }
}

#[test]
fn a_refused_program_leaves_every_file_as_it_was() {
    let scratch = Scratch::new();
    let text: String = (0..100).map(|number| format!("new a{number}\n")).collect();
    fs::write(scratch.path("many.txt"), &text).unwrap();
    fs::write(scratch.path("page.html"), "earlier").unwrap();
    scratch.run("explain many.txt -o page.html").exits(1).says("too large to draw");
    fs::write(scratch.path("one.txt"), "new a\ncollect\n").unwrap();
    scratch.run("explain one.txt -o one.txt").exits(2).says("would overwrite 'one.txt'");
    assert_eq!(scratch.read("one.txt"), "new a\ncollect\n");
    assert_eq!((scratch.read("many.txt"), scratch.read("page.html")), (text, "earlier".into()));
}
