//! Filling new arrays.

use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU32, fence};

use gclab_heap::{Address, Header, Memory, Slot, Span, Words, fill_four};

use crate::{Any, Array, Field, Gc, Mutator, Object, Root, StallCause};

/// A larger array is filled this much at a time, with a safepoint in between: 64 KiB.
pub(crate) const STEP: Words = Words(16 << 10);

/// Fills a number of words that is a multiple of four.
#[inline(always)]
pub(super) fn fill_short(words: &[AtomicU32], pattern: u64) {
    words.as_chunks().0.iter().for_each(|four| fill_four(four, pattern));
}

/// If the number of words is odd, both halves of `pattern` are the same.
#[inline]
pub(super) fn fill_long(words: &[AtomicU32], pattern: u64) {
    let Some(last) = words.last_chunk::<16>() else {
        let halves = [pattern as u32, (pattern >> 32) as u32];
        return (0..words.len()).for_each(|index| words[index].store(halves[index % 2], Relaxed));
    };
    words.as_chunks::<16>().0.iter().for_each(|block| fill_short(block, pattern));
    // The last block overlaps the one before, which saves a loop over the rest.
    fill_short(last, pattern);
}

pub(super) fn address_of(m: &Mutator, array: &Root<Any>) -> Address {
    array.get(m).slot().reference().expect("it holds an array")
}

/// Fills an array that has only its header and its length.
pub(super) fn fill_in_steps(m: &mut Mutator, array: &Root<Any>, pattern: u64, holds_slots: bool) {
    if !holds_slots {
        fill_raw(m, array, pattern);
        return;
    }
    let fill = m.root::<Any>(Any::decode(m, Slot(pattern as u32).into()));
    let is_reference = Slot(pattern as u32).reference().is_some();

    // Until it holds no more garbage, collections must take it for an array of numbers.
    let header = m.memory().header(address_of(m, array));
    change_type(m, array, Array::<u32>::info().header(), false);
    let mut has_paused = fill_raw(m, array, if is_reference { 0 } else { pattern });
    fence(Release);
    let is_old = has_paused && !m.heap().shared.core.lock().is_young(address_of(m, array));
    change_type(m, array, header, is_old);

    for offsets in steps(m, array).filter(|_| is_reference) {
        has_paused |= poll(m);
        let (address, value) = (address_of(m, array), fill.get(m));
        if has_paused || m.memory().header(address).is_watched() {
            let array = Gc::<Array<Any>>::new(m, m.memory().window(address));
            let index = |offset: Address| offset.word_index() - Header::ARRAY_PREFIX.count();
            offsets.addresses().for_each(|offset| array.set(index(offset), value));
        } else {
            fill_long(words_at(m, address, offsets), u64::from(value.slot().0) * 0x1_0000_0001);
        }
    }
}

/// Gives the array the type of `header`, and keeps what the collector has noted in its own.
fn change_type(m: &Mutator, array: &Root<Any>, header: Header, watch: bool) {
    let address = address_of(m, array);
    let old = m.memory().header(address);
    let new = header.unwatched().with_collector_bits(old.collector_bits());
    m.memory().set_header(address, if watch || old.is_watched() { new.watched() } else { new });
}

/// Tells whether there was a pause meanwhile.
fn fill_raw(m: &mut Mutator, array: &Root<Any>, pattern: u64) -> bool {
    let mut has_paused = false;
    for offsets in steps(m, array) {
        has_paused |= poll(m);
        let words = words_at(m, address_of(m, array), offsets);
        // The fault of a huge page is taken where it is timed.
        let last = m.memory().address_of(&words[words.len() - 1]);
        if last.word_index() % Memory::HUGE_PAGE.count() < words.len() {
            m.collector_work(StallCause::Refill, || m.memory().commit(Span::new(last, Words(1))));
        }
        fill_long(words, pattern);
    }
    has_paused
}

/// The elements of each step, by their offsets from the array's address.
fn steps(m: &Mutator, array: &Root<Any>) -> impl Iterator<Item = Span> + use<> {
    let size = m.memory().object(address_of(m, array)).size;
    Span::between(Address::NULL + Header::ARRAY_PREFIX, Address::NULL + size).chunks(STEP)
}

fn words_at(m: &Mutator, array: Address, offsets: Span) -> &[AtomicU32] {
    m.memory().words(array + (offsets.start - Address::NULL), offsets.len())
}

fn poll(m: &mut Mutator) -> bool {
    let is_due = m.safepoint_is_due();
    if is_due {
        m.safepoint();
    }
    is_due
}
