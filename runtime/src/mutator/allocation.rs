//! Allocation: an inlined bump of a cursor, and the slow path behind it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use gclab_heap::{Address, Demand, Placement, Request, TypeInfo, Window, Words};

use super::Mutator;
use super::odometer::Fresh;
use crate::OutOfMemory;
use crate::heap::cause;

/// Under stress, the demands of successive collections. Several young ones come together, so that
/// objects grow old enough to be promoted.
const STRESS_DEMANDS: [Demand; 10] = {
    use Demand::{Full, LastResort, Young};
    [Young, Young, Young, Young, Full, Young, Young, Young, Young, LastResort]
};

impl Mutator {
    /// Allocates an object of `size` words and writes its header. The caller writes the rest.
    #[inline(always)]
    pub(crate) fn allocate(
        &mut self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<(&Mutator, &Window), OutOfMemory> {
        if size <= Request::MAX_NEED
            && let Some(fresh) = self.bump(info, size, size)
        {
            return Ok((self, self.fresh_words(fresh)));
        }
        let address = self.allocate_slowly(info, size)?;
        Ok((self, self.memory().window(address)))
    }

    /// The fast path alone: fails unless `room` words are free, all of which the caller may write.
    #[inline(always)]
    pub(crate) fn bump(&mut self, info: &TypeInfo, size: Words, room: Words) -> Option<Fresh> {
        let Some(header) = info.registered_header() else {
            std::hint::cold_path();
            return None;
        };
        let fresh = self.local().odometer.bump(size, room)?;
        self.fresh_words(fresh)[0].store(header.0, Relaxed);
        Some(fresh)
    }

    #[cold]
    #[inline(never)]
    fn allocate_slowly(
        &mut self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<Address, OutOfMemory> {
        let header = info.header();
        if let Some(interval) = self.heap().shared.stress {
            let count = self.local().stressed.get() + 1;
            self.local().stressed.set(count);
            if count.is_multiple_of(interval) {
                let turn = (count / interval - 1) % STRESS_DEMANDS.len() as u64;
                self.collect_for(cause::STRESS, STRESS_DEMANDS[turn as usize]);
            }
        }
        let Placement { address, watched } = self.find_room(size)?;
        self.memory().set_header(address, if watched { header.watched() } else { header });
        Ok(address)
    }

    fn find_room(&mut self, size: Words) -> Result<Placement, OutOfMemory> {
        loop {
            self.safepoint();
            let local = self.local();
            if let Some(placement) = local.take(size) {
                return Ok(placement);
            }
            let start = Instant::now();
            let placement = local.replenish(size, &mut local.heap.shared.core.lock());
            local.odometer.add_slow_path(start.elapsed());
            if let Some(placement) = placement {
                return Ok(placement);
            }
            // The object is placed before the world starts again, so no other thread can take the
            // room that was made for it.
            let collected = self.stop_the_world(|stop, local| {
                stop.make_room(size, |core| local.replenish(size, core))
            });
            // But a collection while dead values are dropped takes that room back.
            if let Some(result) = collected
                && !self.drop_dead_values()
            {
                return result;
            }
        }
    }
}
