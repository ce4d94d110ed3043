//! A pass over part of a bitmap, in chunks that any thread can do.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use gclab_heap::{Address, Span, Words};

/// 256 KiB of heap, whose marks take a microsecond or two to read or clear.
const CHUNK: Words = Words(64 << 10);

pub(crate) struct Chore {
    span: Span,
    chunks: u32,
    started: AtomicU32,
    finished: AtomicU32,
}

impl Chore {
    /// `span` starts where the heap does.
    pub(crate) fn new(span: Span) -> Chore {
        let chunks =
            if span.is_empty() { 0 } else { span.end.word_index().div_ceil(CHUNK.count()) };
        Chore { span, chunks: chunks as u32, started: 0.into(), finished: 0.into() }
    }

    pub(crate) fn span(&self) -> Span {
        self.span
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.finished.load(Acquire) == self.chunks
    }

    /// Does the next chunk, unless all have been started.
    pub(crate) fn do_next(&self, work: impl FnOnce(Span)) -> bool {
        let next = |started| (started < self.chunks).then_some(started + 1);
        let Ok(index) = self.started.try_update(Relaxed, Relaxed, next) else { return false };
        let start = Address::NULL + CHUNK * index;
        work(Span::between(start, self.span.end).split(CHUNK).0.overlap(self.span));
        self.finished.fetch_add(1, Release);
        true
    }
}
