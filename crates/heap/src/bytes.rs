//! Single bytes of atomic words. A word's lowest byte is its first.
//!
//! Rust has no byte-sized access to an `AtomicU32`, and a read-modify-write of the word costs as
//! much as an allocation. On x86-64 the plain byte instructions have the same effect.
#![cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "byte instructions"))]

use std::sync::atomic::AtomicU32;

/// Reads byte `lane % 4` of `word`.
#[inline(always)]
pub fn load_byte(word: &AtomicU32, lane: usize) -> u8 {
    #[cfg(target_arch = "x86_64")]
    {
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
    #[cfg(not(target_arch = "x86_64"))]
    {
        (word.load(std::sync::atomic::Ordering::Relaxed) >> (lane % 4 * 8)) as u8
    }
}

/// Writes byte `lane % 4` of `word`. Another thread's store to another byte is never undone.
#[inline(always)]
pub fn store_byte(word: &AtomicU32, lane: usize, value: u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: has the effect of the relaxed update of `word` below.
    unsafe {
        std::arch::asm!(
            "mov byte ptr [{byte}], {value}",
            byte = in(reg) word.as_ptr().wrapping_byte_add(lane % 4),
            value = in(reg_byte) value,
            options(nostack, preserves_flags),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        use std::sync::atomic::Ordering::Relaxed;
        let shift = lane % 4 * 8;
        word.update(Relaxed, Relaxed, |old| old & !(0xff << shift) | u32::from(value) << shift);
    }
}
