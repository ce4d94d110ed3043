//! The symbol table: an open hash table on the heap, which holds its symbols weakly.

use std::hash::BuildHasher;

use gclab::{Any, Feature, Gc, Mutator, Nil, OutOfMemory, Root, Value, Weak};
use rustc_hash::FxBuildHasher;

use super::text::chars_from;
use super::{Kept, Symbol, SymbolFields, Text};

const LEAST_CAPACITY: usize = 256;
/// A table is large if the heap has fewer bytes than this for each of its slots.
const HEAP_BYTES_PER_SLOT: u64 = 128;

gclab::array! {
    /// Its length is a power of two.
    type SymbolTable = [Any];
}

pub(crate) struct Symbols {
    table: Root<SymbolTable>,
    /// The slots that are taken, some by symbols that have died.
    taken: usize,
    /// With a collector that has no weak references, symbols are kept for ever.
    is_weak: bool,
}

impl Symbols {
    pub(crate) fn new(m: &mut Mutator) -> Result<Symbols, OutOfMemory> {
        let is_weak = m.heap().collector().supports(Feature::WeakReferences);
        Ok(Symbols { table: SymbolTable::new(m, LEAST_CAPACITY, Nil)?.root(), taken: 0, is_weak })
    }

    pub(crate) fn intern(&mut self, m: &mut Mutator, name: &str) -> Result<Kept, OutOfMemory> {
        let hash = FxBuildHasher.hash_one(name) as u32;
        let table = self.table.get(m);
        let entries =
            probe(table, hash).map(|index| table.get(index)).take_while(|entry| !entry.is_nil());
        let is_wanted =
            |it: &Gc<Symbol>| it.hash() == hash && Text::new(it.chars()).chars().eq(name.chars());
        if let Some(symbol) = entries.filter_map(symbol_in).find(is_wanted) {
            return Ok(symbol.as_value().root());
        }
        if self.taken >= table.len() / 2 {
            self.rebuild(m)?;
        }
        let chars = chars_from(m, name)?;
        let symbol = Symbol::new(m, &chars, hash)?.as_value().root();
        let entry =
            if self.is_weak { Weak::<Any>::new(m, &symbol)?.as_value() } else { symbol.get(m) };
        insert(self.table.get(entry.mutator()), hash, entry);
        self.taken += 1;
        Ok(symbol)
    }

    /// Moves the symbols that are alive to a table of the size that suits them.
    fn rebuild(&mut self, m: &mut Mutator) -> Result<(), OutOfMemory> {
        let capacity = |m: &Mutator| {
            let alive = self.table.get(m).iter().filter_map(symbol_in).count();
            (3 * alive).next_power_of_two().max(LEAST_CAPACITY)
        };
        let mut wanted = capacity(m);
        // Symbols count as alive until a collection. They must not make the table fill a small heap.
        if wanted as u64 > m.heap().limit().bytes() / HEAP_BYTES_PER_SLOT {
            m.collect();
            wanted = capacity(m);
        }
        let new = SymbolTable::new(m, wanted, Nil)?;
        self.taken = 0;
        for entry in self.table.get(new.mutator()).iter() {
            if let Some(symbol) = symbol_in(entry) {
                insert(new, symbol.hash(), entry);
                self.taken += 1;
            }
        }
        self.table = new.root();
        Ok(())
    }
}

fn symbol_in(entry: Value) -> Option<Gc<Symbol>> {
    entry.cast().or_else(|| entry.cast::<Weak<Any>>()?.target()?.cast())
}

fn probe(table: Gc<SymbolTable>, hash: u32) -> impl Iterator<Item = usize> {
    (hash as usize..).map(move |index| index & (table.len() - 1))
}

fn insert(table: Gc<SymbolTable>, hash: u32, entry: Value) {
    let free = probe(table, hash).find(|&index| table.get(index).is_nil());
    table.set(free.expect("the table is at most half full"), entry);
}
