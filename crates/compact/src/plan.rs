//! Where each live word is going.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use gclab_heap::{Address, MarkBitmap, Memory, Pause, Span, Words};

use crate::chunk_number;
use crate::phases::Step;

const CELL: usize = MarkBitmap::CELL.count();

/// The new address of every marked word.
pub(crate) struct Plan<'a> {
    marks: &'a MarkBitmap,
    /// For each cell of the bitmap, the live words before it in its chunk.
    live_before: &'a [AtomicU16],
    /// Where each chunk's live words go, by chunk number.
    destinations: Vec<Span>,
    /// Everything below is live, and so stays where it is.
    pub(crate) dense_end: Address,
    /// The end of the live words once they have moved.
    pub(crate) end: Address,
}

impl<'a> Plan<'a> {
    /// Counts the marks in `chunks`, which are in order and hold all that is marked.
    pub(crate) fn new(
        pause: &Pause,
        step: Step,
        marks: &'a MarkBitmap,
        live_before: &'a [AtomicU16],
        chunks: &[Span],
    ) -> Plan<'a> {
        let _timer = pause.times.time(step.section);
        let counts = pause.share_out(step.section, step.chunks, chunks.len(), |index, _, _| {
            let Span { start, end } = chunks[index];
            let cells = start.word_index() / CELL..end.word_index().div_ceil(CELL);
            Words(cells.fold(0, |live, cell| {
                live_before[cell].store(live as u16, Relaxed);
                live + marks.cell(cell).count_ones()
            }))
        });

        let numbers = chunks.last().map_or(0, |last| chunk_number(last.start) + 1);
        let mut destinations = vec![Span::EMPTY; numbers];
        let (mut end, mut dense_end) = (Memory::START, Memory::START);
        for (&chunk, live) in chunks.iter().zip(counts) {
            if chunk.start == dense_end {
                dense_end =
                    if live == chunk.len() { chunk.end } else { marks.next_unmarked(chunk) };
            }
            destinations[chunk_number(chunk.start)] = Span::new(end, live);
            end = end + live;
        }
        Plan { marks, live_before, destinations, dense_end, end }
    }

    /// Where the live words of `chunk` go.
    pub(crate) fn destination(&self, chunk: Span) -> Span {
        self.destinations[chunk_number(chunk.start)]
    }

    /// Where the marked word at `address` goes.
    #[inline(always)]
    pub(crate) fn new_address(&self, address: Address) -> Address {
        if address < self.dense_end {
            return address;
        }
        let (cell, bit) = (address.word_index() / CELL, address.word_index() % CELL);
        let in_chunk = u32::from(self.live_before[cell].load(Relaxed));
        let in_cell = (self.marks.cell(cell) & ((1 << bit) - 1)).count_ones();
        self.destinations[chunk_number(address)].start + Words(in_chunk + in_cell)
    }
}
