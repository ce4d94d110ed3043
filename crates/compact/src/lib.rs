//! Sliding compaction, in place and in parallel, for any collector to use.
//!
//! Live objects slide to the bottom of the heap and keep their order. No object needs a forwarding
//! word: as in Kermany and Petrank's Compressor, an object's new address is the number of live words
//! below it, which the mark bitmap gives.
//!
//! 1. *Mark* every word of each live object.
//! 2. *Prepare Compaction*: count the live words of each chunk, and add the counts up.
//! 3. *Adjust Pointers*: point every root and slot at its target's new address.
//! 4. *Compact Heap*: move each chunk's live words down.
//!
//! Steps 2 and 3 only read what other chunks own, so chunks are independent. In step 4 a chunk's
//! words land on lower chunks, so it waits until those have been moved. Chunks start lowest first,
//! so the lowest unfinished one never waits.
//!
//! ```
//! use gclab_compact::{CompactPhases, Compactor};
//! use gclab_heap::{BumpSpace, MarkBitmap, Outcome, Pause};
//!
//! struct MarkCompact { space: BumpSpace, marks: MarkBitmap, compactor: Compactor, phases: CompactPhases }
//!
//! impl MarkCompact {
//!     fn collect(&mut self, pause: &Pause) -> Outcome {
//!         let used = [self.space.used()];
//!         let done = self.compactor.run(pause, &self.phases, &self.marks, &used, |header| header);
//!         self.space.free_from(done.end, pause.memory);
//!         Outcome::exhaustive(done.live)
//!     }
//! }
//! ```
#![forbid(unsafe_code)]

mod compactor;
mod phases;
mod plan;

pub use compactor::{Compacted, Compactor};
pub use phases::CompactPhases;

/// The words that a worker counts, adjusts or moves at a time. A count within one fits in 16 bits.
const CHUNK: gclab_heap::Words = gclab_heap::Words(1 << 15);

#[inline(always)]
fn chunk_number(address: gclab_heap::Address) -> usize {
    address.word_index() / CHUNK.count()
}
