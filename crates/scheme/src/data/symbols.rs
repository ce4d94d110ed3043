//! The symbol table: an open hash table on the heap, which holds its symbols weakly.

use std::hash::BuildHasher;

use gclab::{Any, Feature, Gc, Mutator, Nil, OutOfMemory, Root, Value, Weak};
use rustc_hash::FxBuildHasher;

use super::text::chars_from;
use super::{Kept, Symbol, SymbolFields, Text};

const LEAST_CAPACITY: usize = 256;
/// A table is large if the heap has fewer bytes than this for each of its slots.
const HEAP_BYTES_PER_SLOT: u64 = 128;
/// No name has this hash.
const FREE: u32 = 0;

gclab::array! {
    /// Its length is a power of two.
    type SymbolTable = [Any];
}

pub(crate) struct Symbols {
    table: Root<SymbolTable>,
    /// The hash for each slot, or [`FREE`], so that a search need not visit other symbols.
    hashes: Vec<u32>,
    /// The slots that are taken, some by symbols that have died.
    taken: usize,
    /// With a collector that has no weak references, symbols are kept for ever.
    is_weak: bool,
}

impl Symbols {
    pub(crate) fn new(m: &mut Mutator) -> Result<Symbols, OutOfMemory> {
        let is_weak = m.heap().collector().supports(Feature::WeakReferences);
        let table = SymbolTable::new(m, LEAST_CAPACITY, Nil)?.root();
        Ok(Symbols { table, hashes: vec![FREE; LEAST_CAPACITY], taken: 0, is_weak })
    }

    pub(crate) fn intern(&mut self, m: &mut Mutator, name: &str) -> Result<Kept, OutOfMemory> {
        let hash = (FxBuildHasher.hash_one(name) as u32).max(FREE + 1);
        if let Some(symbol) = self.find(m, name, hash) {
            return Ok(symbol.as_value().root());
        }
        if self.taken >= self.hashes.len() / 2 {
            self.rebuild(m)?;
        }
        let chars = chars_from(m, name)?;
        let symbol = Symbol::new(m, &chars)?.as_value().root();
        let entry =
            if self.is_weak { Weak::<Any>::new(m, &symbol)?.as_value() } else { symbol.get(m) };
        self.insert(hash, entry);
        Ok(symbol)
    }

    fn find<'m>(&self, m: &'m Mutator, name: &str, hash: u32) -> Option<Gc<'m, Symbol>> {
        self.probe(hash)
            .take_while(|&slot| self.hashes[slot] != FREE)
            .filter(|&slot| self.hashes[slot] == hash)
            .filter_map(|slot| symbol_in(self.table.get(m).get(slot)))
            .find(|symbol| Text::new(symbol.chars()).spells(name))
    }

    fn probe(&self, hash: u32) -> impl Iterator<Item = usize> {
        (hash as usize..).map(|index| index & (self.hashes.len() - 1))
    }

    fn insert(&mut self, hash: u32, entry: Value) {
        let free = self.probe(hash).find(|&slot| self.hashes[slot] == FREE);
        let slot = free.expect("the table is at most half full");
        self.table.get(entry.mutator()).set(slot, entry);
        self.hashes[slot] = hash;
        self.taken += 1;
    }

    /// The slots whose symbols are not known to have died, each with its hash.
    fn survivors(&self, m: &Mutator) -> Vec<(u32, u32)> {
        let table = self.table.get(m);
        let has_died = |slot| table.get(slot).cast::<Weak<Any>>().is_some_and(|it| it.is_cleared());
        let slots = (0..).zip(self.hashes.iter().copied());
        slots.filter(|&(slot, hash)| hash != FREE && !has_died(slot as usize)).collect()
    }

    /// Moves the symbols that are alive to a table of the size that suits them.
    fn rebuild(&mut self, m: &mut Mutator) -> Result<(), OutOfMemory> {
        let capacity = |symbols: usize| (3 * symbols).next_power_of_two().max(LEAST_CAPACITY);
        let mut survivors = self.survivors(m);
        // Symbols count as alive until a collection. They must not make the table fill a small heap.
        if capacity(survivors.len()) as u64 > m.heap().limit().bytes() / HEAP_BYTES_PER_SLOT {
            m.collect();
            survivors = self.survivors(m);
        }
        let capacity = capacity(survivors.len());
        let old = std::mem::replace(&mut self.table, SymbolTable::new(m, capacity, Nil)?.root());
        (self.hashes, self.taken) = (vec![FREE; capacity], 0);
        for (slot, hash) in survivors {
            self.insert(hash, old.get(m).get(slot as usize));
        }
        Ok(())
    }
}

fn symbol_in(entry: Value) -> Option<Gc<Symbol>> {
    entry.cast().or_else(|| entry.cast::<Weak<Any>>()?.target()?.cast())
}
