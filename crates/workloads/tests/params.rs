//! Declaring, setting and reading parameters.

use gclab::ByteSize;
use gclab_workloads::{Checksum, Param, ParamError, Params, Workload};

const PARAMS: &[Param] = &[
    Param::size("size", "4K", ByteSize(16)..=ByteSize::mib(2), "").or(&["auto"]),
    Param::size_range("range", "16..1K", ByteSize(16)..=ByteSize::mib(2), ""),
    Param::count("count", "3", 1..=9, ""),
    Param::number("share", "0.5", 0.0..=1.0, ""),
    Param::choice("choice", "a", &["a", "b", "c"], ""),
];

fn defaults(params: &'static [Param]) -> Params {
    Workload::with_params("toy", "", 1, params, |_, _, _, _| Ok(Checksum::default()))
        .default_params()
}

#[test]
fn each_kind_reads_back_its_default_and_what_was_set() {
    let read = |it: &Params| {
        (it.size("size"), it.size_range("range"), it.count("count"), it.number("share"))
    };
    let mut params = defaults(PARAMS);
    assert_eq!(read(&params), (ByteSize(4096), ByteSize(16)..=ByteSize(1024), 3, 0.5));
    assert_eq!(params.given().count(), 0);

    let settings = [("size", "1.5m"), ("range", "2KiB"), ("count", "9"), ("share", "1e-3")];
    settings.iter().rev().for_each(|(key, value)| params.set(key, value).unwrap());
    assert_eq!(read(&params), (ByteSize::kib(1536), ByteSize(2048)..=ByteSize(2048), 9, 0.001));
    assert_eq!(params.given().collect::<Vec<_>>(), settings);
    assert_eq!(params.all().last(), Some(("choice", "a")));

    params.set("size", "auto").unwrap();
    assert_eq!(params.text("size"), "auto");
}

#[test]
fn a_wrong_value_is_refused_with_what_is_accepted_and_changes_nothing() {
    let mut params = defaults(PARAMS);
    for (key, values, accepted) in [
        (
            "size",
            &["15", "2.1M", "-1K", "big", "", "16..32"][..],
            "auto or a size from 16 B to 2 MiB",
        ),
        ("range", &["1K..16", "8..16", "16..3M", "16..", "..", "16..32..64"], "a rising range"),
        ("count", &["0", "10", "1.5", "-1"], "a whole number from 1 to 9"),
        ("share", &["1.01", "-0.1", "NaN", "inf", "5%"], "a number from 0 to 1"),
        ("choice", &["d", "A", ""], "a, b or c"),
    ] {
        for value in values {
            let error = params.set(key, value).unwrap_err().to_string();
            assert!(
                error.starts_with(&format!("invalid value '{value}' for the parameter '{key}'"))
            );
            assert!(error.contains(accepted), "{error}");
        }
    }
    assert_eq!(params.set("sise", "1K"), Err(ParamError::Unknown("sise".into())));
    assert_eq!(params.given().count(), 0);
}

#[test]
#[should_panic = "wrong default: invalid value '0' for the parameter 'count'"]
fn a_wrong_default_is_named() {
    const WRONG: &[Param] = &[Param::count("count", "0", 1..=9, "")];
    defaults(WRONG);
}

#[test]
#[should_panic = "reads its parameter 'share' as a count"]
fn reading_the_wrong_kind_is_named() {
    defaults(PARAMS).count("share");
}
