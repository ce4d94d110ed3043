//! Heaps, objects and observers that the topics share.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use gclab::{
    ByteSize, Collection, CollectorSpec, Heap, HeapBuilder, Mutator, Snapshot, collectors,
};
pub use gclab_check::fixtures::*;

/// Hundreds of times what any test takes, so only a hang reaches it.
pub const WATCHDOG: Duration = Duration::from_secs(600);
/// Small enough that any recursion over a long chain overflows it.
const STACK_BYTES: usize = 256 << 10;

/// Runs `test` on a small stack, and fails if it hangs.
pub fn watchdog(test: impl FnOnce() + Send + 'static) {
    let (running, ended) = mpsc::channel::<()>();
    let body = move || {
        let _running = running;
        test();
    };
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(body).unwrap();
    assert_eq!(ended.recv_timeout(WATCHDOG), Err(RecvTimeoutError::Disconnected), "it hangs");
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
}

/// Runs `test` on each collector under the [`watchdog`]. A failure's output names the collector.
pub fn each_collector(test: impl Fn(CollectorSpec) + Copy + Send + 'static) {
    for &collector in collectors::ALL {
        println!("on {}", collector.name);
        watchdog(move || test(collector));
    }
}

/// Runs `test` with a mutator on a small, verified heap of each collector.
pub fn each_mutator(test: fn(&mut Mutator)) {
    each_collector(move |collector| test(&mut attach(fixed(collector, 4).verify(true))));
}

/// The same, with a collection for every `interval` allocations.
pub fn each_stressed_mutator(interval: u64, test: fn(&mut Mutator)) {
    each_collector(move |collector| {
        test(&mut attach(fixed(collector, 4).verify(true).stress(interval)));
    });
}

/// Repeats what depends on the scheduler, such as a helper arriving in time, until it happens.
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    assert!((0..10_000).any(|_| happened()), "this never happened: {what}");
}

/// The message of the panic that `action` must raise.
#[track_caller]
pub fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    caught(action).expect("there was no panic")
}

/// The message of the panic that `action` raises, if it does.
pub fn caught<R>(action: impl FnOnce() -> R) -> Option<String> {
    let payload = panic::catch_unwind(AssertUnwindSafe(action)).err()?;
    let literal = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    Some(literal.unwrap_or_else(|| *payload.downcast().expect("panics carry text")))
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// A fixed heap with two workers, however many cores there are.
pub fn fixed(collector: CollectorSpec, mib: u64) -> HeapBuilder {
    Heap::builder().collector(collector).fixed_size(ByteSize::mib(mib)).workers(2)
}

/// The part of a heap of `size` that live objects can fill.
pub fn usable(collector: CollectorSpec, size: ByteSize) -> u64 {
    size.bytes() / if collector.name == collectors::SEMISPACE.name { 2 } else { 1 }
}

/// The root slots of one kind, such as "Local Roots", that a collection looked at.
pub fn scanned_roots(collection: &Collection, kind: &str) -> u64 {
    let (times, tree) = (&collection.phases, collection.phases.tree());
    let counter = tree.find_phase(kind).and_then(|phase| tree.find_counter(phase, "Scanned Slots"));
    counter.and_then(|counter| times.counts(counter).sum()).unwrap_or(0)
}

pub fn collections_caused_by(snapshot: &Snapshot, cause: &str) -> u64 {
    snapshot.causes.iter().find(|(name, _)| *name == cause).map_or(0, |&(_, count)| count)
}

/// What young collections have promoted.
pub fn promoted(snapshot: &Snapshot) -> ByteSize {
    snapshot.kind("Young").map_or(ByteSize::ZERO, |young| young.promoted)
}

/// The objects that workers marked beside the mutators, in the cycle that a collection ended.
pub fn background_marks(collection: &Collection) -> u64 {
    let Some(work) = &collection.concurrent else { return 0 };
    let tree = work.phases.tree();
    let marked = tree.find_counter(tree.find_phase("Object Marking").unwrap(), "Marked Objects");
    work.phases.counts(marked.unwrap()).iter().skip(1).flatten().sum()
}
