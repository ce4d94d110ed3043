//! Keeping each ephemeron's value for as long as both the ephemeron and its key are alive.
//!
//! Keeping one value may reach the key of another. Going round the list until nothing changes
//! would take quadratic time on a chain. Instead each ephemeron *waits* for the object that it
//! lacks, and is woken when that object is reached, so it is looked at no more than three times.

use super::address_map::AddressMap;
use super::{KEY, Survivors, VALUE};
use crate::{Address, Memory};

/// The ephemerons whose values have not been kept. All addresses are from before the collection.
#[derive(Debug, Default)]
pub(super) struct Undecided {
    /// Those to look at.
    pub(super) awake: Vec<Address>,
    /// The rest, by the object that each waits for.
    pub(super) waiting: AddressMap<Vec<Address>>,
}

impl Undecided {
    /// Wakes the ephemerons that wait for `object`, which is alive after all.
    pub(super) fn wake(&mut self, object: Address) {
        self.awake.extend(self.waiting.remove(object).into_iter().flatten());
    }

    /// The value of `ephemeron`, if that is due to be kept. Otherwise it waits, if it has to.
    pub(super) fn look_at(
        &mut self,
        memory: &Memory,
        ephemeron: Address,
        is_dead: impl Fn(&Address) -> bool,
    ) -> Option<Address> {
        let value = memory.load(ephemeron + VALUE).reference().filter(&is_dead)?;
        let key = memory.load(ephemeron + KEY).reference();
        let lacking = Some(ephemeron).filter(&is_dead).or_else(|| key.filter(&is_dead));
        let Some(lacking) = lacking else { return Some(value) };
        match self.waiting.get_mut(lacking) {
            Some(others) => others.push(ephemeron),
            None => self.waiting.insert(lacking, vec![ephemeron]),
        }
        None
    }

    /// Keeps `object` and all that it reaches, and wakes the ephemerons that wait for any of that.
    pub(super) fn keep(&mut self, object: Address, survivors: &mut dyn Survivors) -> Address {
        survivors.keep(object, &mut |reached| self.wake(reached))
    }

    /// Keeps every value that is due, and every one that becomes due by that.
    pub(super) fn resolve(&mut self, memory: &Memory, survivors: &mut dyn Survivors) {
        while let Some(ephemeron) = self.awake.pop() {
            let is_dead = |&object: &Address| survivors.find(object).is_none();
            if let Some(value) = self.look_at(memory, ephemeron, is_dead) {
                self.keep(value, survivors);
            }
        }
    }
}
