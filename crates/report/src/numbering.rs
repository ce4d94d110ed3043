//! Numbering objects in the order of their addresses.

use gclab_heap::Address;

const WORDS_PER_BLOCK: usize = u32::BITS as usize;

/// Finds an object's number with one load, where a search would miss the cache at every step.
pub(crate) struct Numbering {
    /// For each block of the heap: in the high half, how many objects come before it; in the low
    /// half, a bit for each word that starts one. Blocks without objects are never touched, so
    /// large gaps take no memory.
    blocks: Vec<u64>,
    pub(crate) objects: u32,
}

impl Numbering {
    /// `addresses` must be in order.
    pub(crate) fn of(addresses: &[Address]) -> Numbering {
        let mut blocks = vec![0; addresses.last().map_or(0, |&last| place(last).0 + 1)];
        for (&address, number) in addresses.iter().zip(0u64..) {
            let (block, bit) = place(address);
            let earlier = if blocks[block] == 0 { number << u32::BITS } else { blocks[block] };
            blocks[block] = earlier | bit;
        }
        Numbering { blocks, objects: addresses.len() as u32 }
    }

    /// How many objects come before the one at `address`.
    pub(crate) fn number(&self, address: Address) -> u32 {
        let (block, bit) = place(address);
        let entry = self.blocks[block];
        assert!(entry & bit != 0, "only live objects are referred to");
        (entry >> u32::BITS) as u32 + (entry & (bit - 1)).count_ones()
    }
}

fn place(address: Address) -> (usize, u64) {
    let word = address.word_index();
    (word / WORDS_PER_BLOCK, 1 << (word % WORDS_PER_BLOCK))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_are_numbered_in_order_across_the_edges_of_blocks_and_gaps() {
        let addresses = [1, 2, 31, 32, 63, 64, 70, 100_000, 100_001].map(Address::of_word);
        let numbering = Numbering::of(&addresses);
        assert!(addresses.iter().map(|&address| numbering.number(address)).eq(0..9));
        assert_eq!(Numbering::of(&[]).objects, 0);
    }
}
