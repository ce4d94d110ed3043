//! A map from objects, in many small hash tables, so that none takes long to grow or to free.

use gclab_timing::ByteSize;
use rustc_hash::FxHashMap;

use crate::Address;

/// The bytes of the heap whose objects share a shard. Neighbours are mostly used together.
const SHARD_BYTES: usize = 16 << 10;
const SHARDS: usize = 8192;

#[derive(Debug)]
pub(super) struct AddressMap<T> {
    shards: Vec<FxHashMap<Address, T>>,
    len: usize,
}

impl<T> Default for AddressMap<T> {
    fn default() -> Self {
        AddressMap { shards: Vec::new(), len: 0 }
    }
}

fn shard_of(object: Address) -> usize {
    object.offset() as usize / SHARD_BYTES % SHARDS
}

impl<T> AddressMap<T> {
    /// A hash table is about two thirds full.
    pub(super) fn size(&self) -> ByteSize {
        let entries = ByteSize((self.len * size_of::<(Address, T)>() * 3 / 2) as u64);
        ByteSize::of_vec(&self.shards) + entries
    }

    pub(super) fn get(&self, object: Address) -> Option<&T> {
        self.shards.get(shard_of(object))?.get(&object)
    }

    pub(super) fn get_mut(&mut self, object: Address) -> Option<&mut T> {
        self.shards.get_mut(shard_of(object))?.get_mut(&object)
    }

    pub(super) fn insert(&mut self, object: Address, value: T) {
        let shard = shard_of(object);
        if self.shards.len() <= shard {
            self.shards.resize_with(shard + 1, FxHashMap::default);
        }
        self.len += usize::from(self.shards[shard].insert(object, value).is_none());
    }

    pub(super) fn remove(&mut self, object: Address) -> Option<T> {
        let shard = self.shards.get_mut(shard_of(object))?;
        let value = shard.remove(&object)?;
        if shard.is_empty() {
            *shard = FxHashMap::default();
        }
        self.len -= 1;
        Some(value)
    }

    /// Removes whole shards until about `count` entries have gone. Tells whether any are left.
    pub(super) fn discard(&mut self, count: usize) -> bool {
        let goal = self.len.saturating_sub(count);
        while self.len > goal {
            self.len -= self.shards.pop().expect("the entries are in shards").len();
        }
        self.len > 0
    }
}
