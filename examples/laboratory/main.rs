//! The command line, with the collectors, the policy and the workload of `docs/tutorial.md`.
#![forbid(unsafe_code)]

mod cheney;
mod epsilon;
mod mark_compact;
mod policy;
mod reference_counting;
mod rings;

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
    gclab_cli::main(catalog.with_workload(&rings::RINGS), std::env::args_os())
}

#[cfg(test)]
mod tests {
    use gclab_check::assert_conforms;

    use super::*;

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
