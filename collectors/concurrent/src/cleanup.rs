//! Between two cycles: clearing the bitmap for the next, and giving memory back after a shrink.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;

use gclab_heap::{Address, Duty, Holes, MarkBitmap, Memory, Span, Words};

use crate::phases::Phases;

/// The part of the heap that is cleaned up at a time: 16 MiB, whose marks take 512 KiB.
const CHUNK: Words = Words(4 << 20);
/// The part of a chunk that is given back if it holds no object: a huge page.
const PAGE: Words = Words(512 << 10);

pub(crate) struct Cleanup {
    memory: Memory,
    stale: Arc<MarkBitmap>,
    live: Arc<MarkBitmap>,
    /// The end of the space that mutators allocate in.
    end: Address,
    chunks: Vec<Span>,
    started: AtomicUsize,
    finished: AtomicUsize,
    phases: Arc<Phases>,
}

impl Cleanup {
    pub(crate) fn new(
        memory: &Memory,
        stale: &Arc<MarkBitmap>,
        live: &Arc<MarkBitmap>,
        holes: &Holes,
        phases: &Arc<Phases>,
    ) -> Cleanup {
        Cleanup {
            memory: memory.clone(),
            stale: Arc::clone(stale),
            live: Arc::clone(live),
            end: holes.space().end,
            chunks: holes.used().chunks(CHUNK).collect(),
            started: AtomicUsize::new(0),
            finished: AtomicUsize::new(0),
            phases: Arc::clone(phases),
        }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.finished.load(Acquire) == self.chunks.len()
    }

    /// Cleans up one chunk outside a pause, unless all have been started.
    pub(crate) fn help(&self) -> bool {
        self.phases.cleanup.time(|| self.clean_next())
    }

    /// What a mutator does when a cycle is due before this is finished.
    pub(crate) fn assistance(self: &Arc<Cleanup>) -> Duty {
        let cleanup = Arc::clone(self);
        Duty::Assist(Box::new(move || {
            if !cleanup.help() {
                thread::yield_now();
            }
        }))
    }

    pub(crate) fn finish(&self) {
        while !self.is_finished() {
            if !self.clean_next() {
                thread::yield_now();
            }
        }
    }

    /// Must come before the space grows, since mutators may then be given what lay above its end.
    pub(crate) fn finish_giving_back(&self) {
        if self.chunks.last().is_some_and(|last| last.end > self.end) {
            self.finish();
        }
    }

    fn clean_next(&self) -> bool {
        let Some(&chunk) = self.chunks.get(self.started.fetch_add(1, Relaxed)) else {
            return false;
        };
        self.stale.clear(chunk);
        for page in Span::between(chunk.start.max(self.end), chunk.end).chunks(PAGE) {
            if self.live.next_marked(page) == page.end {
                self.memory.decommit(page);
            }
        }
        self.finished.fetch_add(1, Release);
        true
    }
}
