//! Free runs, sorted into lists by size.

use std::sync::atomic::Ordering::Relaxed;

use crate::{Address, Memory, Request, Span, Words};

/// Each doubling of size is split into `1 << STEP_BITS` classes.
const STEP_BITS: u32 = 2;
const CLASSES: usize = u128::BITS as usize;

/// The class of runs of this size. Larger runs never have a lower class.
fn class_of(size: Words) -> usize {
    let shift = size.0.max(1).ilog2().saturating_sub(STEP_BITS);
    ((shift << STEP_BITS) + (size.0 >> shift)) as usize
}

#[derive(Clone, Copy, Debug, Default)]
struct List {
    first: Address,
    last: Address,
}

/// Segregated lists of free runs. They are threaded through the runs themselves, whose first two
/// words hold the next run's address and their own size, so they take no memory of their own.
///
/// ```
/// use gclab_heap::{FreeLists, Memory, Request, Span, Words};
///
/// let memory = Memory::reserve(Words(1 << 18), false)?;
/// let mut lists = FreeLists::default();
/// lists.add(&memory, Span::new(Memory::START, Words(100)));
/// assert!(lists.take(&memory, Request::exactly(Words(60))).is_some());
/// assert!(lists.take(&memory, Request::exactly(Words(60))).is_none());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct FreeLists {
    lists: [List; CLASSES],
    /// A bit for each list that is not empty.
    occupied: u128,
}

impl Default for FreeLists {
    fn default() -> FreeLists {
        FreeLists { lists: [List::default(); CLASSES], occupied: 0 }
    }
}

impl FreeLists {
    /// A shorter run has no room for its link, and is lost until its neighbour dies.
    const MIN_RUN: Words = Words(2);

    /// Forgets every run.
    pub fn clear(&mut self) {
        self.occupied = 0;
    }

    /// Adds a free run after the others of its class.
    #[inline]
    pub fn add(&mut self, memory: &Memory, run: Span) {
        if run.len() >= FreeLists::MIN_RUN {
            let [next, size, ..] = memory.window(run.start);
            next.store(Address::NULL.offset(), Relaxed);
            size.store(run.len().0, Relaxed);
            self.join(memory, class_of(run.len()), List { first: run.start, last: run.start });
        }
    }

    /// Adds all of `other`'s runs after these.
    pub fn append(&mut self, memory: &Memory, other: &FreeLists) {
        let mut classes = other.occupied;
        while classes != 0 {
            let class = classes.trailing_zeros() as usize;
            self.join(memory, class, other.lists[class]);
            classes &= classes - 1;
        }
    }

    #[inline]
    fn join(&mut self, memory: &Memory, class: usize, tail: List) {
        let list = &mut self.lists[class];
        if self.occupied >> class & 1 == 0 {
            list.first = tail.first;
        } else {
            memory.word(list.last).store(tail.first.offset(), Relaxed);
        }
        list.last = tail.last;
        self.occupied |= 1 << class;
    }

    /// Takes a run from the lowest class whose runs all meet the need, cut down to what is wanted.
    #[inline]
    pub fn take(&mut self, memory: &Memory, request: Request) -> Option<Span> {
        let lowest = class_of(request.need.saturating_sub(Words(1))) + 1;
        let fitting = self.occupied.checked_shr(lowest as u32).filter(|&classes| classes != 0)?;
        let run = self.pop(memory, lowest + fitting.trailing_zeros() as usize);
        let (run, rest) = run.split(request.want);
        self.add(memory, rest);
        Some(run)
    }

    /// Takes exactly `size` words if any run has them. Unlike [`take`](FreeLists::take) it searches
    /// the class that holds both longer and shorter runs, so it is for rare, large requests.
    pub fn take_any(&mut self, memory: &Memory, size: Words) -> Option<Span> {
        let class = class_of(size);
        let last = self.lists.get(class)?.last;
        while self.occupied >> class & 1 != 0 {
            let run = self.pop(memory, class);
            if run.len() >= size {
                self.add(memory, run.split(size).1);
                return Some(run.split(size).0);
            }
            self.add(memory, run);
            if run.start == last {
                break;
            }
        }
        self.take(memory, Request::exactly(size))
    }

    /// Takes runs that meet the need until they add up to what is wanted. Gives how much that was.
    pub fn refill(&mut self, memory: &Memory, request: Request, runs: &mut Vec<Span>) -> Words {
        let mut taken = Words::ZERO;
        while taken < request.want
            && let Some(run) = self.take(memory, Request::new(request.need, request.want - taken))
        {
            taken += run.len();
            runs.push(run);
        }
        taken
    }

    #[inline]
    fn pop(&mut self, memory: &Memory, class: usize) -> Span {
        let list = &mut self.lists[class];
        let [next, size, ..] = memory.window(list.first);
        let run = Span::new(list.first, Words(size.load(Relaxed)));
        if list.first == list.last {
            self.occupied &= !(1 << class);
        }
        list.first = Address::from_offset(next.load(Relaxed));
        run
    }
}
