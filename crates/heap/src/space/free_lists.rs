//! Free runs, sorted into lists by size.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use gclab_timing::ByteSize;

use crate::{Address, Memory, Request, Span, Words};

/// Each doubling of size is split into `1 << STEP_BITS` classes.
const STEP_BITS: u32 = 4;
const CLASSES: usize = u128::BITS as usize;
/// Runs of this size and more are in no class.
const LONG: Words = Request::MAX_NEED;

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
/// The few runs of 8 KiB or more are in a search tree, which finds the best fit for a large object.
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
    /// The size and the start of each long run.
    long: BTreeSet<(Words, Address)>,
}

impl Default for FreeLists {
    fn default() -> FreeLists {
        FreeLists { lists: [List::default(); CLASSES], occupied: 0, long: BTreeSet::new() }
    }
}

impl FreeLists {
    /// A shorter run has no room for its link, and is lost until its neighbour dies.
    const MIN_RUN: Words = Words(2);

    /// Forgets every run.
    pub fn clear(&mut self) {
        self.occupied = 0;
        self.long.clear();
    }

    /// The memory that this has allocated for itself, in tree nodes that are about half full.
    pub fn metadata_size(&self) -> ByteSize {
        ByteSize((2 * self.long.len() * size_of::<(Words, Address)>()) as u64)
    }

    /// Adds a free run after the others of its class.
    #[inline]
    pub fn add(&mut self, memory: &Memory, run: Span) {
        if run.len() >= LONG {
            self.long.insert((run.len(), run.start));
        } else if run.len() >= FreeLists::MIN_RUN {
            let [next, size, ..] = memory.window(run.start);
            next.store(Address::NULL.offset(), Relaxed);
            size.store(run.len().0, Relaxed);
            self.join(memory, class_of(run.len()), List { first: run.start, last: run.start });
        }
    }

    /// Adds all of `other`'s runs after these.
    pub fn append(&mut self, memory: &Memory, other: &FreeLists) {
        self.long.extend(&other.long);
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

    /// Takes about the shortest run that meets the need, cut down to what is wanted. Of the class
    /// that holds both longer and shorter runs, it looks only at the first.
    #[inline]
    pub fn take(&mut self, memory: &Memory, request: Request) -> Option<Span> {
        let run = match self.fitting_class(memory, request.need) {
            Some(class) => self.pop(memory, class),
            None => self.pop_long(request.need)?,
        };
        let (run, rest) = run.split(request.want);
        self.add(memory, rest);
        Some(run)
    }

    #[inline]
    fn fitting_class(&self, memory: &Memory, need: Words) -> Option<usize> {
        let class = class_of(need);
        let classes = self.occupied.checked_shr(class as u32)?;
        let first_fits = || memory.window(self.lists[class].first)[1].load(Relaxed) >= need.0;
        let classes = if classes & 1 == 1 && first_fits() { classes } else { classes & !1 };
        (classes != 0).then(|| class + classes.trailing_zeros() as usize)
    }

    fn pop_long(&mut self, need: Words) -> Option<Span> {
        let (len, start) = *self.long.range((need, Address::NULL)..).next()?;
        self.long.remove(&(len, start));
        Some(Span::new(start, len))
    }

    /// Takes exactly `size` words if any run has them. For less than 8 KiB it may search a whole
    /// list, but only if [`take`](FreeLists::take) finds nothing.
    pub fn take_any(&mut self, memory: &Memory, size: Words) -> Option<Span> {
        let (request, class) = (Request::exactly(size), class_of(size));
        let last = self.lists.get(class).map(|list| list.last);
        loop {
            let taken = self.take(memory, request);
            if taken.is_some() || last.is_none() || self.occupied >> class & 1 == 0 {
                return taken;
            }
            let too_short = self.pop(memory, class);
            self.add(memory, too_short);
            if Some(too_short.start) == last {
                return None;
            }
        }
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
