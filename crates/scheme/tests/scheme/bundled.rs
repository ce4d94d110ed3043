//! The programs that come with the crate.

use gclab::collectors;
use gclab_scheme::Settings;
use gclab_scheme::workloads::{ALL, PROGRAMS};

use crate::support::*;

#[test]
fn the_programs_print_what_guile_prints_on_every_collector() {
    // Each line is a program's name and its output on Guile 3.0, for the input "1 1".
    let expected = include_str!("../guile-output.txt");
    for bundled in PROGRAMS {
        let program = compile(bundled.text).unwrap();
        for &collector in collectors::ALL {
            let heap = small_heap(16).collector(collector).workers(2).build().unwrap();
            let (_, printed) = run_on(&heap, &program, b"1 1", Settings::default()).unwrap();
            let line = format!("{} {}", bundled.name, printed.trim_end());
            assert!(expected.lines().any(|it| it == line), "{line} on {}", collector.name);
        }
    }
}

#[test]
fn a_workload_depends_on_its_seed_and_not_on_the_threads_beside_it() {
    for workload in ALL {
        let heap = small_heap(24).build().unwrap();
        let checksum = |seed| workload.run(&mut heap.attach().unwrap(), 1, seed).unwrap();
        let threads = std::thread::scope(|scope| {
            [1, 1, 2].map(|seed| scope.spawn(move || checksum(seed))).map(|it| it.join().unwrap())
        });
        assert!(threads[0] == threads[1] && threads[0] != threads[2], "{}", workload.name);
    }
}
