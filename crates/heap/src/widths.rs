//! Accesses to atomic words that are narrower or wider than a word. A word's lowest byte is its first.
//!
//! Rust has neither: a read-modify-write for one byte costs as much as an allocation, and a loop of
//! atomic stores is never vectorised. On x86-64 single instructions have the same effects.
#![cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "byte and vector instructions"))]

use std::sync::atomic::AtomicU32;

/// Reads byte `lane % 4` of `word`.
#[inline(always)]
pub fn load_byte(word: &AtomicU32, lane: usize) -> u8 {
    cfg_select! {
        target_arch = "x86_64" => {
            let value: u32;
            // SAFETY: reads one byte of `word`, which a relaxed load and a shift could also give.
            // Unlike those, it can be served by a byte store that is still in flight.
            unsafe {
                std::arch::asm!(
                    "movzx {value:e}, byte ptr [{byte}]",
                    byte = in(reg) word.as_ptr().wrapping_byte_add(lane % 4),
                    value = lateout(reg) value,
                    options(nostack, preserves_flags, readonly),
                );
            }
            value as u8
        }
        _ => (word.load(std::sync::atomic::Ordering::Relaxed) >> (lane % 4 * 8)) as u8,
    }
}

/// Writes byte `lane % 4` of `word`. Another thread's store to another byte is never undone.
#[inline(always)]
pub fn store_byte(word: &AtomicU32, lane: usize, value: u8) {
    cfg_select! {
        target_arch = "x86_64" => {
            // SAFETY: has the effect of the relaxed update of `word` below.
            unsafe {
                std::arch::asm!(
                    "mov byte ptr [{byte}], {value}",
                    byte = in(reg) word.as_ptr().wrapping_byte_add(lane % 4),
                    value = in(reg_byte) value,
                    options(nostack, preserves_flags),
                );
            }
        }
        _ => {
            use std::sync::atomic::Ordering::Relaxed;
            let shift = lane % 4 * 8;
            word.update(Relaxed, Relaxed, |old| old & !(0xff << shift) | u32::from(value) << shift);
        }
    }
}

/// Writes the low and the high half of `pair` to `words`, twice over.
#[inline(always)]
pub fn fill_four(words: &[AtomicU32; 4], pair: u64) {
    cfg_select! {
        target_arch = "x86_64" => {
            // SAFETY: has the effect of the four relaxed stores below, and SSE2 is part of x86-64.
            unsafe {
                std::arch::asm!(
                    "movups [{words}], {pairs}",
                    words = in(reg) words.as_ptr(),
                    pairs = in(xmm_reg) std::arch::x86_64::_mm_set1_epi64x(pair.cast_signed()),
                    options(nostack, preserves_flags),
                );
            }
        }
        _ => {
            for (word, shift) in words.iter().zip([0, 32, 0, 32]) {
                word.store((pair >> shift) as u32, std::sync::atomic::Ordering::Relaxed);
            }
        }
    }
}

/// Copies `len` bytes, lowest first, from byte `from` of `source` to byte `to` of `target`.
///
/// # Panics
/// If either range reaches outside its words.
#[inline]
pub fn copy_bytes(source: &[AtomicU32], from: usize, target: &[AtomicU32], to: usize, len: usize) {
    let fits = |words: &[AtomicU32], at| size_of_val(words).checked_sub(at) >= Some(len);
    assert!(fits(source, from) && fits(target, to));
    // The instruction takes a while to start, which a few bytes do not repay.
    #[cfg(target_arch = "x86_64")]
    if len > 16 {
        // SAFETY: has the effect of the loop below, on ranges that have just been checked.
        return unsafe {
            std::arch::asm!(
                "rep movsb",
                inout("rsi") source.as_ptr().wrapping_byte_add(from) => _,
                inout("rdi") target.as_ptr().wrapping_byte_add(to) => _,
                inout("rcx") len => _,
                options(nostack, preserves_flags),
            );
        };
    }
    for (from, to) in (from..from + len).zip(to..) {
        store_byte(&target[to / 4], to, load_byte(&source[from / 4], from));
    }
}
