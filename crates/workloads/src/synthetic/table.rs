//! The table that holds the structures.

use gclab::{Array, Gc, Mutator, Nil, OutOfMemory, Root};

use super::objects::{State, WORD_BYTES, reference_array_bytes};
use super::structure::{NODE_BYTES, Node};

type Segment = Array<Option<Node>>;

/// A double-ended queue of the structures' heads, with the newest at the back.
///
/// It is made of segments, so that its size follows its length and no step ever copies it. An entry
/// has a position, which counts from the first that was ever pushed.
pub(super) struct Table {
    /// A ring of the segments. Its length is a power of two.
    spine: Root<Array<Option<Segment>>>,
    /// A segment has two to the power of this many entries.
    shift: u32,
    front: usize,
    /// The position after the last entry.
    back: usize,
    /// The position after the last segment.
    end: usize,
    /// The size of the spine and the segments.
    bytes: u64,
}

impl Table {
    /// A table for at most `live` bytes of structures, with segments of at most `segment_bytes`.
    pub(super) fn new(
        m: &mut Mutator,
        live: u64,
        segment_bytes: u64,
    ) -> Result<Table, OutOfMemory> {
        let shift = (segment_bytes / u64::from(WORD_BYTES)).ilog2();
        // Beside the full segments there is a partly full one at each end, and a spare one.
        let most_segments = ((live / u64::from(NODE_BYTES)) >> shift) as usize + 3;
        let spine = Array::<Option<Segment>>::new(m, most_segments.next_power_of_two(), Nil)?;
        let bytes = reference_array_bytes(spine.len()).into();
        Ok(Table { spine: spine.root(), shift, front: 0, back: 0, end: 0, bytes })
    }

    pub(super) fn len(&self) -> usize {
        self.back - self.front
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The entry at `index`, counted from the front.
    pub(super) fn get<'m>(&self, m: &'m Mutator, index: usize) -> Gc<'m, Node> {
        let (segment, slot) = self.locate(m, self.front + index);
        segment.get(slot).expect("the table has no gaps")
    }

    pub(super) fn push(
        &mut self,
        m: &mut Mutator,
        state: &mut State,
        head: &Root<Node>,
    ) -> Result<(), OutOfMemory> {
        if self.back == self.end {
            let segment = Segment::new(m, self.segment_len(), Nil)?;
            self.set_segment(segment.mutator(), self.end, Some(segment));
            state.count(self.segment_bytes());
            self.bytes += u64::from(self.segment_bytes());
            self.end += self.segment_len();
        }
        let (segment, slot) = self.locate(m, self.back);
        segment.set(slot, head);
        self.back += 1;
        Ok(())
    }

    pub(super) fn pop_front<'m>(&mut self, m: &'m Mutator) -> Gc<'m, Node> {
        let head = self.replace(m, self.front, None);
        self.front += 1;
        if self.front & (self.segment_len() - 1) == 0 {
            self.release_segment(m, self.front - 1);
        }
        head
    }

    /// Removes the entry at `index`, and moves the last into its place.
    pub(super) fn swap_remove<'m>(&mut self, m: &'m Mutator, index: usize) -> Gc<'m, Node> {
        self.back -= 1;
        let last = self.replace(m, self.back, None);
        // An empty segment is kept at first, or a length that wavers would allocate at each push.
        if self.end - self.back > self.segment_len() * 3 / 2 {
            self.end -= self.segment_len();
            self.release_segment(m, self.end);
        }
        if index == self.len() { last } else { self.replace(m, self.front + index, Some(last)) }
    }

    fn replace<'m>(&self, m: &'m Mutator, position: usize, new: Option<Gc<Node>>) -> Gc<'m, Node> {
        let (segment, slot) = self.locate(m, position);
        let old = segment.get(slot).expect("the table has no gaps");
        segment.set(slot, new);
        old
    }

    fn locate<'m>(&self, m: &'m Mutator, position: usize) -> (Gc<'m, Segment>, usize) {
        let spine = self.spine.get(m);
        let segment = spine.get((position >> self.shift) & (spine.len() - 1));
        (segment.expect("each position has its segment"), position & (self.segment_len() - 1))
    }

    fn set_segment(&self, m: &Mutator, position: usize, segment: Option<Gc<Segment>>) {
        let spine = self.spine.get(m);
        spine.set((position >> self.shift) & (spine.len() - 1), segment);
    }

    fn release_segment(&mut self, m: &Mutator, position: usize) {
        self.set_segment(m, position, None);
        self.bytes -= u64::from(self.segment_bytes());
    }

    fn segment_len(&self) -> usize {
        1 << self.shift
    }

    fn segment_bytes(&self) -> u32 {
        reference_array_bytes(self.segment_len())
    }
}
