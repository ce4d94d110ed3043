//! Keeping each ephemeron's value for as long as both the ephemeron and its key are alive.
//!
//! Keeping one value may reach the key of another. Going round the list until nothing changes
//! would take quadratic time on a chain. Instead each ephemeron *waits* for the object that it
//! lacks, and is woken when that object is reached, so it is looked at no more than three times.

use rustc_hash::FxHashMap;

use super::{KEY, Survivors, VALUE};
use crate::{Address, Memory};

/// The ephemerons whose values have not been kept. All addresses are from before the collection.
pub(super) struct Undecided<'a> {
    memory: &'a Memory,
    /// Those to look at.
    awake: Vec<Address>,
    /// The rest, by the object that each waits for.
    waiting: FxHashMap<Address, Vec<Address>>,
}

impl<'a> Undecided<'a> {
    pub(super) fn new(memory: &'a Memory, ephemerons: impl Iterator<Item = Address>) -> Self {
        Undecided { memory, awake: ephemerons.collect(), waiting: FxHashMap::default() }
    }

    /// Keeps `object` and all that it reaches, and wakes the ephemerons that wait for any of that.
    pub(super) fn keep(&mut self, object: Address, survivors: &mut dyn Survivors) -> Address {
        survivors.keep(object, &mut |reached| {
            self.awake.extend(self.waiting.remove(&reached).into_iter().flatten());
        })
    }

    /// Keeps every value that is due, and every one that becomes due by that.
    pub(super) fn resolve(&mut self, survivors: &mut dyn Survivors) {
        while let Some(ephemeron) = self.awake.pop() {
            let is_dead = |&object: &Address| survivors.find(object).is_none();
            let Some(value) = self.memory.load(ephemeron + VALUE).reference().filter(is_dead)
            else {
                continue;
            };
            let key = self.memory.load(ephemeron + KEY).reference();
            match Some(ephemeron).filter(is_dead).or_else(|| key.filter(is_dead)) {
                Some(lacking) => self.waiting.entry(lacking).or_default().push(ephemeron),
                None => drop(self.keep(value, survivors)),
            }
        }
    }
}
