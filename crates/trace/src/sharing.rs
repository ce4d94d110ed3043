//! When a worker gives work away, and how another steals it.
//!
//! A worker's grey set is private, so following an edge needs no synchronisation. Every so often
//! the worker looks up, and if another is idle it moves part of its set to its deque as a packet.

use std::sync::OnceLock;

use crossbeam::deque::{self, Steal, Stealer};
use gclab_heap::{Access, Span, Worker, Workers};

use crate::grey::{Edge, Grey};
use crate::termination::Termination;

/// The edges that a trace follows alone before it wakes a helper: about what that takes.
const SOLO_EDGES: usize = 8192;
/// The edges that a worker follows before it looks up: at first, and at most.
const MIN_STINT: usize = 256;
const MAX_STINT: usize = 32768;
/// The same for eager workers.
const EAGER_STINT: usize = 8;

/// Work that any worker may take.
pub(crate) enum Packet {
    /// Part of a grey set.
    Edges(Vec<Edge>),
    /// Part of the remembered set.
    Remembered(Vec<Span>),
}

/// What the workers of one trace have in common.
pub(crate) struct Exchange {
    termination: Termination,
    /// Each worker's deque, once it has joined.
    stealers: Box<[OnceLock<Stealer<Packet>>]>,
    eager: bool,
}

impl Exchange {
    pub(crate) fn new(workers: &Workers) -> Exchange {
        let stealers = (0..workers.count()).map(|_| OnceLock::new()).collect();
        Exchange { termination: Termination::new(), stealers, eager: workers.are_eager() }
    }

    pub(crate) fn join<'a>(&'a self, worker: &'a Worker<'a>) -> Member<'a> {
        let deque = deque::Worker::new_lifo();
        self.stealers[worker.id()].get_or_init(|| deque.stealer());
        Member {
            exchange: self,
            worker,
            deque,
            has_token: worker.id() == 0,
            until_look: if self.eager { EAGER_STINT } else { SOLO_EDGES },
            stint: MIN_STINT,
        }
    }
}

/// One worker's end of the exchange.
pub(crate) struct Member<'a> {
    exchange: &'a Exchange,
    worker: &'a Worker<'a>,
    deque: deque::Worker<Packet>,
    has_token: bool,
    until_look: usize,
    stint: usize,
}

impl Member<'_> {
    /// How many edges to follow before calling [`worked`](Member::worked).
    pub(crate) fn budget(&self) -> usize {
        self.until_look
    }

    pub(crate) fn offer(&self, packet: Packet) {
        self.exchange.termination.offer(|| self.deque.push(packet));
    }

    /// Counts work done, and shares what is left if it is time to and anyone could use it.
    pub(crate) fn worked(&mut self, edges: usize, grey: &mut Grey) {
        self.until_look = self.until_look.saturating_sub(edges);
        if self.until_look > 0 {
            return;
        }
        let someone_is_idle = self.exchange.termination.has_seekers();
        if self.deque.is_empty() {
            if !someone_is_idle && !self.worker.can_recruit() {
                self.stint = MIN_STINT;
            } else {
                // A list has nothing to share, or only crumbs that leave the thief idle again at
                // once. Looking up less and less often keeps that from slowing this worker.
                self.stint = (2 * self.stint).min(MAX_STINT);
                if grey.len() >= 2 {
                    self.offer(Packet::Edges(grey.split()));
                }
            }
        }
        if !someone_is_idle && !self.deque.is_empty() {
            self.worker.recruit();
        }
        self.until_look = if self.exchange.eager { EAGER_STINT } else { self.stint };
    }

    /// Takes back a packet that nobody has stolen. The caller's grey set is empty.
    pub(crate) fn reclaim(&self) -> Option<Packet> {
        // Of this worker's token and the packet's, one is now spare.
        self.deque.pop().inspect(|_| self.exchange.termination.retire())
    }

    /// Waits for another worker's packet. `None` means that the trace is over.
    pub(crate) fn steal(&mut self) -> Option<Packet> {
        if self.worker.access() == Access::Exclusive {
            return None;
        }
        let Exchange { termination, stealers, .. } = self.exchange;
        if self.has_token {
            termination.retire();
        }
        // Each thief starts with a different victim.
        let (before, after) = stealers.split_at(self.worker.id());
        let attempt = || -> Steal<Packet> {
            after.iter().chain(before).filter_map(OnceLock::get).map(Stealer::steal).collect()
        };
        let packet = termination.seek(|| {
            std::iter::repeat_with(attempt).find(|steal| !steal.is_retry()).and_then(Steal::success)
        });
        self.has_token = packet.is_some();
        self.stint = MIN_STINT;
        self.until_look = self.until_look.min(MIN_STINT);
        packet
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.exchange.termination.abandon();
        }
    }
}
