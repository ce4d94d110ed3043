//! Objects as a collector sees them: an extent, some of whose words are slots.

use std::sync::atomic::Ordering::Relaxed;

use crate::record::{Event, Work};
use crate::{Address, Header, Memory, Span, Words};

/// What an object's header and length say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    /// Where its header is.
    pub address: Address,
    /// The header, as it was read.
    pub header: Header,
    /// Its size, header included.
    pub size: Words,
    /// The words that may hold references.
    pub slots: Span,
}

impl Object {
    /// All of its words.
    #[inline]
    pub fn span(&self) -> Span {
        Span::new(self.address, self.size)
    }
}

impl Memory {
    /// The first word of the object at `address`.
    #[inline(always)]
    pub fn header(&self, address: Address) -> Header {
        Header(self.word(address).load(Relaxed))
    }

    /// Replaces the header of the object at `address`.
    #[inline(always)]
    pub fn set_header(&self, address: Address, header: Header) {
        self.word(address).store(header.0, Relaxed);
    }

    /// Each of `slots` that refers to an object, and that object.
    #[inline]
    pub fn references(&self, slots: Span) -> impl Iterator<Item = (Address, Address)> {
        self.record(Event::Take(Work::Slots(slots)));
        let mut rest = slots.addresses();
        std::iter::from_fn(move || {
            let next = rest.find_map(|slot| Some((slot, self.load(slot).reference()?)));
            self.record(next.map_or(Event::Found(&[]), |(slot, _)| Event::Read(slot)));
            next
        })
    }

    /// The objects in `run`, which they fill with no gaps.
    #[inline]
    pub fn objects(&self, run: Span) -> impl Iterator<Item = Object> {
        let at = move |address| (address < run.end).then(|| self.object(address));
        std::iter::successors(at(run.start), move |object| at(object.span().end))
    }

    /// The object at `address`, which has not been forwarded.
    #[inline(always)]
    pub fn object(&self, address: Address) -> Object {
        self.object_with(address, self.header(address))
    }

    #[inline(always)]
    pub(crate) fn object_with(&self, address: Address, header: Header) -> Object {
        if header.is_array() {
            let elements = header.size_of_elements(self.window(address)[1].load(Relaxed));
            let slots = if header.has_slot_elements() { elements } else { Words::ZERO };
            let slots = Span::new(address + Header::ARRAY_PREFIX, slots);
            Object { address, header, size: Header::ARRAY_PREFIX + elements, slots }
        } else {
            let slots = Span::new(address + Words(1), header.record_slots());
            Object { address, header, size: header.record_size(), slots }
        }
    }
}
