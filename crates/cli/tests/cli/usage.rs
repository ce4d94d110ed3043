//! `list`, help, and wrong usage.

use gclab::collectors;

use crate::support::{Scratch, gclab, json_lines};

#[test]
fn list_has_a_line_on_each_workload_and_collector_and_marks_the_default() {
    let list = gclab("list").exits(0).stdout;
    let line = |name| list.lines().find(|line| line.split_whitespace().next() == Some(name));
    for workload in gclab_workloads::ALL {
        assert!(line(workload.name).unwrap().contains(workload.summary));
    }
    for collector in collectors::ALL {
        let line = line(collector.name).unwrap();
        assert!(line.contains(collector.summary));
        assert_eq!(line.ends_with("(default)"), collector.name == collectors::DEFAULT.name);
    }
}

#[test]
fn help_is_a_success_and_a_missing_or_unknown_word_is_wrong_usage() {
    assert!(gclab("run --help").exits(0).stdout.contains("--dump-every <N>"));
    gclab("").exits(2).says("Usage:");
    gclab("run").exits(2).says("<TARGET>");
    gclab("run splay --colector x").exits(2).says("'--collector'");
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let misspelt = |name: &str| name[1..].to_uppercase();
    for name in gclab_workloads::ALL.iter().map(|workload| workload.name) {
        gclab(&format!("run {}", misspelt(name))).exits(2).says(&format!("mean '{name}'?"));
    }
    for name in collectors::ALL.iter().map(|collector| collector.name) {
        let run = gclab(&format!("run splay --collector {}", misspelt(name)));
        run.exits(2).says(&format!("mean '{name}'?"));
    }
}

#[test]
fn a_name_like_no_other_gets_all_the_choices() {
    let names: Vec<_> = collectors::ALL.iter().map(|collector| collector.name).collect();
    gclab("run splay --collector zzz").exits(2).says(&names.join(", "));
}

#[test]
fn a_size_out_of_range_gets_the_range_of_its_workload() {
    for workload in gclab_workloads::ALL {
        let (least, most) = workload.sizes.clone().into_inner();
        for size in [i64::from(least) - 1, i64::from(most) + 1, -1, i64::MAX] {
            let run = gclab(&format!("run {} --size {size}", workload.name));
            run.exits(2).says(&format!("from {least} to {most}"));
        }
    }
}

#[test]
fn a_number_out_of_range_gets_the_range() {
    for workers in ["0", "257", "-1", "many"] {
        gclab(&format!("run splay --workers {workers}")).exits(2).says("from 1 to 256");
    }
    for option in ["--repeat", "--stress", "--dump-every", "--reset-after"] {
        gclab(&format!("run splay {option} 0")).exits(2).says(option).says("from 1 to 4294967295");
    }
    gclab("run splay --seed -1").exits(2).says("from 0 to");
}

#[test]
fn a_heap_out_of_range_or_malformed_gets_the_range_and_an_example() {
    for size in ["0", "192", "1023K", "4.1G", "-5M", "99999999999T", "big"] {
        gclab(&format!("run splay --heap {size}")).exits(2).says("1 MiB to 4 GiB").says("192M");
    }
}

#[test]
fn heap_sizes_are_in_powers_of_1024() {
    let sizes = [("192M", 192), ("192m", 192), ("192MiB", 192), ("1.5G", 1536), ("8192k", 8)];
    for (text, mib) in sizes {
        let run = gclab(&format!("run splay --size 1 --heap {text} --json -")).exits(0);
        let json = &json_lines(&run.stdout)[0];
        assert_eq!([&json["heap"], &json["limit_bytes"]], [mib << 20; 2], "{text}");
    }
}

#[test]
fn a_wrong_option_is_named_before_any_file_is_changed() {
    let scratch = Scratch::new();
    std::fs::write(scratch.path("j"), "earlier").unwrap();
    let run = |options| scratch.run(&format!("run splay --json j {options}")).exits(2);
    run("--set nursery").says("like nursery=4M");
    run("--set nursry=4M").says("did you mean 'nursery'?");
    run("--set nursery=soon").says("invalid value 'soon' for the option 'nursery'");
    run("--collector parallel-young --set promotion-age=15").says("from 0 to 14");
    run("--collector semispace --set nursery=4M").says("semispace has no options");
    assert_eq!(scratch.read("j"), "earlier");
    assert!(gclab("list").stdout.contains("--set promotion-age=2"));
}
