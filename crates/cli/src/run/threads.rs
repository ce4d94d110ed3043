//! `--threads`: one program on several mutators at once.

use std::{panic, thread};

use gclab::{Heap, Mutator};

use super::ending::STACK_BYTES;
use crate::failure::Failure;

/// Runs `program` on `threads` mutators, and gives the checksum that they must all agree on.
pub(super) fn on_each(
    threads: usize,
    heap: &Heap,
    program: impl Fn(&mut Mutator) -> Result<u64, Failure> + Sync,
) -> Result<u64, Failure> {
    let run = || {
        let m = &mut heap.attach().expect("the plan has checked that the collector allows it");
        program(m)
    };
    thread::scope(|scope| {
        let start = |number| {
            let builder =
                thread::Builder::new().name(format!("workload-{number}")).stack_size(STACK_BYTES);
            builder
                .spawn_scoped(scope, run)
                .map_err(|cause| Failure::System { action: "start a thread".to_owned(), cause })
        };
        let others = (2..=threads).map(start).collect::<Result<Vec<_>, _>>()?;
        let checksum = run()?;
        for other in others {
            let differing = other.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
            assert!(
                differing == checksum,
                "two threads disagree: {checksum:016x} and {differing:016x}"
            );
        }
        Ok(checksum)
    })
}
