//! What a worker does with each young object that it reaches.

use gclab_heap::{Access, Address, Claim, CopyBuffer, Header, Memory, Pause, Span, Tally, Words};
use gclab_trace::{Visit, Visitor};

use crate::spaces::Spaces;

/// In place of the age of an object that there was no room to copy.
pub(crate) const STRANDED: u32 = 15;

/// The header that an object has in the old space.
pub(crate) fn old_header(header: Header) -> Header {
    header.with_collector_bits(0).watched()
}

#[derive(Clone)]
pub(crate) struct Evacuator<'a> {
    memory: &'a Memory,
    /// Everything from here up is young.
    young_start: Address,
    to_space: Span,
    survivors: CopyBuffer<'a>,
    old: CopyBuffer<'a>,
    /// An object that has survived this many young collections is promoted; zero once the survivor
    /// space has filled. An object's age is in the collector's bits of its header.
    promotion_age: u32,
    aged: Tally,
    pub(crate) promoted: Tally,
    pub(crate) stranded: Tally,
    /// The old slots that now refer to the survivor space, which the next collection must scan.
    pub(crate) to_survivors: Vec<Span>,
}

impl<'a> Evacuator<'a> {
    pub(crate) fn new(pause: &Pause<'a>, spaces: &'a Spaces, promotion_age: u32) -> Evacuator<'a> {
        Evacuator {
            memory: pause.memory,
            young_start: spaces.young().start,
            to_space: spaces.to_space().span(),
            survivors: CopyBuffer::new(spaces.to_space(), pause.workers.count()),
            old: CopyBuffer::new(spaces.old(), pause.workers.count()),
            promotion_age,
            aged: Tally::default(),
            promoted: Tally::default(),
            stranded: Tally::default(),
            to_survivors: Vec::new(),
        }
    }
}

impl Visitor for Evacuator<'_> {
    /// A slot can be remembered twice, and so may already refer to to-space.
    #[inline(always)]
    fn wants(&self, object: Address) -> bool {
        (object >= self.young_start) & !self.to_space.contains(object)
    }

    #[inline(always)]
    fn visit(&mut self, address: Address, access: Access) -> Visit {
        if !self.wants(address) {
            return Visit::done(address);
        }
        let object = match self.memory.claim(address, access) {
            Claim::Forwarded(copy) => return Visit::done(copy),
            Claim::Won(object) => object,
        };
        let (size, header) = (object.size(), object.header());
        let age = header.collector_bits();
        if age < self.promotion_age {
            if let Some(copy) = self.survivors.allocate(size, access) {
                self.aged.count(size);
                return Visit::scan(object.copy_to(copy, header.with_collector_bits(age + 1)));
            }
            self.promotion_age = 0;
        }
        if age == STRANDED {
            return Visit::done(address);
        }
        if let Some(copy) = self.old.allocate(size, access) {
            self.promoted.count(size);
            return Visit::scan(object.copy_to(copy, old_header(header)));
        }
        self.stranded.count(size);
        Visit::scan(object.leave(header.with_collector_bits(STRANDED)))
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        if !self.wants(object) {
            return Some(object);
        }
        let is_stranded = || self.memory.header(object).collector_bits() == STRANDED;
        self.memory.forwarded(object).or_else(|| is_stranded().then_some(object))
    }

    #[inline(always)]
    fn slot_updated(&mut self, slot: Address, target: Address) {
        if slot < self.young_start && target >= self.young_start {
            self.to_survivors.push(Span::new(slot, Words(1)));
        }
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.survivors.finish(access);
        self.old.finish(access);
        self.aged + self.promoted
    }
}
