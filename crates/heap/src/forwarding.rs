//! Copying an object and leaving a forwarding pointer, when several workers may try at once.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam::utils::Backoff;

use crate::record::Event;
use crate::{Access, Address, Header, Memory, Object, Slot, Span, Words};

/// In place of the header while a worker copies the object: neither a header nor an address.
const BEING_COPIED: u32 = 0xffff_fffe;

/// The answer to [`Memory::claim`].
#[derive(Debug)]
pub enum Claim<'a> {
    /// The object has been copied to this address.
    Forwarded(Address),
    /// The caller must copy the object, or leave it.
    Won(Claimed<'a>),
}

/// An object that only this worker may copy. Others that reach it wait until this is used or
/// dropped; dropping it leaves the object as it was.
#[derive(Debug)]
#[must_use]
pub struct Claimed<'a> {
    memory: &'a Memory,
    object: Object,
}

impl Memory {
    /// Finds the copy of the object at `address`, or wins the right to make it. With exclusive
    /// access this is one load.
    #[inline(always)]
    pub fn claim(&self, address: Address, access: Access) -> Claim<'_> {
        let word = self.word(address);
        let mut seen = word.load(Relaxed);
        if access == Access::Shared {
            let won = Header(seen).is_present()
                && word.compare_exchange(seen, BEING_COPIED, Acquire, Relaxed).is_ok();
            if !won && (Header(seen).is_present() || seen == BEING_COPIED) {
                seen = self.claim_contended(address);
            }
        }
        if !Header(seen).is_present() {
            return Claim::Forwarded(Address::from_offset(seen));
        }
        Claim::Won(Claimed { memory: self, object: self.object_with(address, Header(seen)) })
    }

    /// Replaces the header of the object at `address` with a forwarding pointer to its `copy`. A
    /// collector with several workers uses [`claim`](Memory::claim) instead.
    #[inline]
    pub fn forward(&self, address: Address, copy: Address) {
        self.word(address).store(copy.offset(), Relaxed);
        self.record(Event::Forward(address, copy));
    }

    /// What [`Claimed::copy_to`] does for a recorder, or with an object of an impossible size.
    #[cold]
    #[inline(never)]
    fn copy_slowly(&self, object: Span, to: Address, header: Header) {
        self.slide_slowly(object, to);
        self.set_header(to, header);
        self.record(Event::Forward(object.start, to));
    }

    /// Where the object at `address` has been copied to, if it has. No worker may be copying it.
    #[inline]
    pub fn forwarded(&self, address: Address) -> Option<Address> {
        Slot(self.header(address).0).reference()
    }

    /// Waits for another worker's claim to end. Gives the forwarding pointer, or the header if the
    /// object was left in place and is now this worker's.
    #[cold]
    fn claim_contended(&self, address: Address) -> u32 {
        let (word, backoff) = (self.word(address), Backoff::new());
        loop {
            let seen = word.load(Relaxed);
            let settled = if Header(seen).is_present() {
                word.compare_exchange(seen, BEING_COPIED, Acquire, Relaxed).is_ok()
            } else {
                seen != BEING_COPIED
            };
            if settled {
                return seen;
            }
            backoff.snooze();
        }
    }
}

impl Claimed<'_> {
    /// The object, where it is now.
    #[inline(always)]
    pub fn object(&self) -> Object {
        self.object
    }

    /// The object's header.
    #[inline(always)]
    pub fn header(&self) -> Header {
        self.object.header
    }

    /// The object's size.
    #[inline(always)]
    pub fn size(&self) -> Words {
        self.object.size
    }

    /// Copies the object to `to`, where it has `header`, and forwards it there. Gives the copy.
    ///
    /// Other workers may learn the new address before they can see the contents, so only the
    /// copier scans the copy.
    #[inline(always)]
    pub fn copy_to(self, to: Address, header: Header) -> Object {
        let Claimed { memory, object: Object { address, size, slots, .. } } = self;
        memory.set_header(to, header);
        if !memory.try_slide(Span::between(address + Words(1), address + size), to + Words(1)) {
            memory.copy_slowly(Span::new(address, size), to, header);
        }
        memory.word(address).store(to.offset(), Release);
        std::mem::forget(self);
        let slots = Span::new(to + (slots.start - address), slots.len());
        Object { address: to, header, size, slots }
    }

    /// Leaves the object where it is, with `header`.
    #[inline]
    pub fn leave(mut self, header: Header) -> Object {
        self.object.header = header;
        self.object
    }
}

impl Drop for Claimed<'_> {
    #[inline]
    fn drop(&mut self) {
        self.memory.word(self.object.address).store(self.object.header.0, Release);
    }
}
