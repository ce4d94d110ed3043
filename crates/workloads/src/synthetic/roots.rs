//! The value stack, the `Root`s and the `SharedRoot`s.

use std::cmp::Ordering;

use gclab::{Mutator, OutOfMemory, Root, SharedRoot};

use super::objects::{STAMP_BYTES, Stamp, StampFields, State};
use super::settings::Settings;

#[derive(Clone, Copy)]
enum Kind {
    Stack,
    Local,
    Shared,
}

/// In the order of [`Phase::roots`](super::settings::Phase::roots).
const KINDS: [Kind; 3] = [Kind::Stack, Kind::Local, Kind::Shared];

/// Roots that refer to stamps. If they referred to survivors, they would keep dead structures.
pub(super) struct Roots {
    /// The values on the stack below this are not the program's.
    stack_base: usize,
    local: Vec<Root<Stamp>>,
    shared: Vec<SharedRoot<Stamp>>,
    /// One root in so many has a stamp of its own, so that these fill at most half of the live data.
    stride: usize,
    own_stamps: u64,
    /// What the other roots refer to.
    common: Root<Stamp>,
}

impl Roots {
    pub(super) fn new(m: &mut Mutator, settings: &Settings) -> Result<Roots, OutOfMemory> {
        let largest = &settings.phases[0];
        let most_stamps = (largest.live / 2 / u64::from(STAMP_BYTES)) as usize;
        Ok(Roots {
            stack_base: m.stack().len(),
            // A vector that grew would be copied, in one long step.
            local: Vec::with_capacity(largest.roots[Kind::Local as usize]),
            shared: Vec::with_capacity(largest.roots[Kind::Shared as usize]),
            stride: largest.roots.iter().sum::<usize>().div_ceil(most_stamps).max(1),
            own_stamps: 0,
            common: Stamp::new(m, 0)?.root(),
        })
    }

    /// The size of all that they keep alive.
    pub(super) fn bytes(&self) -> u64 {
        self.own_stamps * u64::from(STAMP_BYTES)
    }

    /// Adds or removes one root, unless there are as many of each kind as are `wanted`.
    pub(super) fn approach(
        &mut self,
        m: &mut Mutator,
        state: &mut State,
        wanted: [usize; 3],
    ) -> Result<bool, OutOfMemory> {
        for (kind, wanted) in KINDS.into_iter().zip(wanted) {
            match self.len(m, kind).cmp(&wanted) {
                Ordering::Less => self.push(m, state, kind)?,
                Ordering::Greater => self.pop(m, kind),
                Ordering::Equal => continue,
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Gives a new stamp to the top of the stack, and replaces a random root of each other kind.
    pub(super) fn replace_some(
        &mut self,
        m: &mut Mutator,
        state: &mut State,
    ) -> Result<(), OutOfMemory> {
        for kind in KINDS {
            let owners = self.len(m, kind).div_ceil(self.stride);
            let index = match kind {
                _ if owners == 0 => continue,
                Kind::Stack => self.stack_base + self.stride * (owners - 1),
                Kind::Local | Kind::Shared => self.stride * state.random.below(owners as u32),
            };
            let new = state.stamp(m)?;
            let m = new.mutator();
            let old = match kind {
                Kind::Stack => {
                    let old = m.stack().get(index).cast().expect("the stack holds stamps");
                    m.stack().set(index, new);
                    old
                }
                Kind::Local => std::mem::replace(&mut self.local[index], new.root()).get(m),
                Kind::Shared => {
                    std::mem::replace(&mut self.shared[index], new.shared_root()).get(m)
                }
            };
            state.sum.fold(old.value());
        }
        Ok(())
    }

    fn len(&self, m: &Mutator, kind: Kind) -> usize {
        match kind {
            Kind::Stack => m.stack().len() - self.stack_base,
            Kind::Local => self.local.len(),
            Kind::Shared => self.shared.len(),
        }
    }

    fn next_has_own_stamp(&self, m: &Mutator, kind: Kind) -> bool {
        self.len(m, kind).is_multiple_of(self.stride)
    }

    fn push(&mut self, m: &mut Mutator, state: &mut State, kind: Kind) -> Result<(), OutOfMemory> {
        let is_own = self.next_has_own_stamp(m, kind);
        let stamp = if is_own { state.stamp(m)? } else { self.common.get(m) };
        self.own_stamps += u64::from(is_own);
        match kind {
            Kind::Stack => stamp.mutator().stack().push(stamp),
            Kind::Local => self.local.push(stamp.root()),
            Kind::Shared => self.shared.push(stamp.shared_root()),
        }
        Ok(())
    }

    fn pop(&mut self, m: &Mutator, kind: Kind) {
        match kind {
            Kind::Stack => _ = m.stack().pop(),
            Kind::Local => _ = self.local.pop(),
            Kind::Shared => _ = self.shared.pop(),
        }
        self.own_stamps -= u64::from(self.next_has_own_stamp(m, kind));
    }
}
