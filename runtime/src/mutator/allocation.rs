//! Allocation: an inlined bump of a cursor, and the slow path behind it.

use std::time::Instant;

use gclab_heap::{Address, Demand, Header, Placement, Request, TypeInfo, Words};

use super::Mutator;
use crate::OutOfMemory;
use crate::heap::cause;

/// Under stress, the demands of successive collections. Several young ones come together, so that
/// objects grow old enough to be promoted.
const STRESS_DEMANDS: [Demand; 10] = {
    use Demand::{Full, LastResort, Young};
    [Young, Young, Young, Young, Full, Young, Young, Young, Young, LastResort]
};

impl Mutator {
    /// Allocates `size` words from the current run, if it has `room` words left. Neither is large.
    #[inline(always)]
    pub(crate) fn bump(&mut self, size: Words, room: Words) -> Option<Address> {
        self.buffers.odometer.bump(size, room, self.limit)
    }

    /// Allocates an object of a type and writes its header. The caller writes all its other words.
    #[inline(always)]
    pub(crate) fn allocate(
        &mut self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<Address, OutOfMemory> {
        if size <= Request::MAX_NEED
            && let Some(header) = info.registered_header()
            && let Some(address) = self.bump(size, size)
        {
            self.memory.set_header(address, header);
            return Ok(address);
        }
        self.allocate_slowly(info, size)
    }

    #[cold]
    #[inline(never)]
    fn allocate_slowly(
        &mut self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<Address, OutOfMemory> {
        let header: Header = info.header();
        if let Some(interval) = self.heap.shared.stress {
            self.stressed += 1;
            if self.stressed.is_multiple_of(interval) {
                let turn = (self.stressed / interval - 1) % STRESS_DEMANDS.len() as u64;
                self.collect_for(cause::STRESS, STRESS_DEMANDS[turn as usize]);
            }
        }
        let Placement { address, watched } = self.find_room(size)?;
        self.update_limit();
        self.memory.set_header(address, if watched { header.watched() } else { header });
        Ok(address)
    }

    fn find_room(&mut self, size: Words) -> Result<Placement, OutOfMemory> {
        loop {
            self.safepoint();
            if let Some(address) = self.buffers.take(size) {
                return Ok(Placement { address, watched: false });
            }
            // The run may have changed, and the collector may panic before the limit follows it.
            self.limit = 0;
            let start = Instant::now();
            let placement = self.buffers.replenish(size, &mut self.heap.shared.core.lock());
            self.buffers.odometer.add_slow_path(start.elapsed());
            if let Some(placement) = placement {
                return Ok(placement);
            }
            // The object is placed before the world starts again, so no other thread can take the
            // room that was made for it.
            let collected = self.stop_the_world(|stop, buffers| {
                stop.make_room(size, |core| buffers.replenish(size, core))
            });
            if let Some(result) = collected {
                return result;
            }
        }
    }

    pub(super) fn update_limit(&mut self) {
        let stressed = self.heap.shared.stress.is_some();
        self.limit = if stressed { 0 } else { self.buffers.run_end().offset() };
    }
}
