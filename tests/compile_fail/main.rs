//! Programs that would be wrong at run time do not compile.
//!
//! Each file in `cases` is a program that uses `gclab`. A line that must be refused ends with the
//! error's code, as in `//~ E0499`, and no other line may be refused. The wording is not compared,
//! since it changes between releases of the compiler. In a file that starts with `//@ exact`, each
//! marked line must give exactly one error.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// The line and the code of each error, in order.
type Errors = Vec<(u64, String)>;

fn json_lines(output: &[u8]) -> impl Iterator<Item = Value> {
    serde_json::Deserializer::from_slice(output).into_iter().map(Result::unwrap)
}

/// Has Cargo check `gclab`, and gives the arguments with which the compiler finds it.
fn library_arguments() -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--package=gclab", "--message-format=json", "--target-dir"])
        .arg(Path::new(SCRATCH).parent().unwrap())
        .current_dir(PACKAGE)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let mut arguments = BTreeSet::new();
    for artifact in json_lines(&output.stdout) {
        for file in artifact["filenames"].as_array().into_iter().flatten() {
            let file = Path::new(file.as_str().unwrap());
            arguments.insert(format!("-Ldependency={}", file.parent().unwrap().display()));
            if artifact["target"]["name"] == "gclab" {
                arguments.insert(format!("--extern=gclab={}", file.display()));
            }
        }
    }
    arguments
}

fn expected_errors(case: &Path) -> Errors {
    let source = fs::read_to_string(case).unwrap();
    let marked = |(number, line): (u64, &str)| {
        line.split_once("//~").map(|(_, code)| (number, code.trim().to_owned()))
    };
    (1..).zip(source.lines()).filter_map(marked).collect()
}

/// Also gives the errors as the compiler would print them.
fn actual_errors(case: &Path, library: &BTreeSet<String>) -> (Errors, String) {
    let output = Command::new(env::var_os("RUSTC").unwrap_or_else(|| OsString::from("rustc")))
        .args(["--edition=2024", "--emit=metadata", "--error-format=json", "--out-dir", SCRATCH])
        .args(library)
        .arg(case)
        .output()
        .unwrap();

    let (mut errors, mut printed) = (Errors::new(), String::new());
    for error in json_lines(&output.stderr).filter(|message| message["level"] == "error") {
        printed += error["rendered"].as_str().unwrap();
        let code = error["code"]["code"].as_str().unwrap_or("no code");
        let spans = error["spans"].as_array().unwrap();
        if let Some(span) = spans.iter().find(|span| span["is_primary"] == true) {
            errors.push((span["line_start"].as_u64().unwrap(), code.to_owned()));
        }
    }
    errors.sort();
    if !fs::read_to_string(case).unwrap().starts_with("//@ exact") {
        errors.dedup();
    }
    (errors, printed)
}

#[test]
fn misuse_does_not_compile() {
    let library = library_arguments();
    let directory = fs::read_dir(Path::new(PACKAGE).join("compile_fail/cases")).unwrap();
    let mut cases: Vec<PathBuf> = directory.map(|entry| entry.unwrap().path()).collect();
    cases.retain(|case| case.extension().is_some_and(|extension| extension == "rs"));
    assert!(!cases.is_empty());
    for case in cases {
        let (expected, (actual, printed)) =
            (expected_errors(&case), actual_errors(&case, &library));
        assert!(!expected.is_empty(), "{} marks no error", case.display());
        assert_eq!(actual, expected, "in {}:\n{printed}", case.display());
    }
}
