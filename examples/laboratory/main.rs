//! The command line, with the collectors, the policy and the workloads of `docs/tutorial.md`.
#![forbid(unsafe_code)]

mod cheney;
mod epsilon;
mod mark_compact;
mod policy;
mod reference_counting;
mod rings;
mod window;

use std::process::ExitCode;

use gclab::CollectorSpec;
use gclab_cli::Catalog;

const COLLECTORS: [CollectorSpec; 5] = [
    epsilon::EPSILON,
    mark_compact::MARK_COMPACT,
    reference_counting::REFERENCE_COUNTING,
    policy::PACED,
    cheney::CHENEY,
];

fn main() -> ExitCode {
    let catalog = COLLECTORS.into_iter().fold(Catalog::bundled(), Catalog::with_collector);
    let catalog = catalog.with_workload(&rings::RINGS).with_workload(&window::WINDOW);
    gclab_cli::main(catalog, std::env::args_os())
}

#[cfg(test)]
mod tests {
    use gclab_check::assert_conforms;

    use super::*;

    #[test]
    fn the_tutorial_shows_this_code() {
        let files = [
            include_str!("epsilon.rs"),
            include_str!("cheney.rs"),
            include_str!("mark_compact.rs"),
            include_str!("policy.rs"),
            include_str!("rings.rs"),
            include_str!("window.rs"),
        ];
        for file in files {
            assert!(include_str!("../../docs/tutorial.md").contains(file), "it lacks:\n{file}");
        }
    }

    #[test]
    fn the_policy_and_the_workload_run() {
        let checksums = [policy::PACED, cheney::CHENEY].map(|collector| {
            let heap =
                gclab::Heap::builder().collector(collector).fixed_size(gclab::ByteSize::mib(4));
            let m = &mut heap.build().unwrap().attach().unwrap();
            let checksum = rings::RINGS.run(m, 2000, 1).unwrap();
            assert!(m.heap().snapshot().collections > 0);
            checksum
        });
        assert_eq!(checksums[0], checksums[1]);
    }

    #[test]
    fn a_parameter_reaches_the_workload() {
        let mut params = window::WINDOW.default_params();
        params.set("message", "1016").unwrap();
        let heap = gclab::Heap::builder().build().unwrap();
        window::WINDOW.run_with(&mut heap.attach().unwrap(), 2048, 1, &params).unwrap();
        assert_eq!(heap.snapshot().allocated.compact(), "2M");
    }

    #[test]
    fn epsilon_conforms() {
        assert_conforms(epsilon::EPSILON);
    }

    #[test]
    fn cheney_conforms() {
        assert_conforms(cheney::CHENEY);
    }

    #[test]
    fn mark_compact_conforms() {
        assert_conforms(mark_compact::MARK_COMPACT);
    }

    #[test]
    fn reference_counting_conforms() {
        assert_conforms(reference_counting::REFERENCE_COUNTING);
    }
}
