//! Allocation: an inlined bump of a cursor, and the slow path behind it.

use std::sync::atomic::Ordering::Relaxed;

use gclab_heap::record::Event;
use gclab_heap::{
    Address, Demand, Duty, Feature, Placement, Span, Stopwatch, TypeInfo, Window, Words,
};

use super::buffers::SMALL;
use super::odometer::Fresh;
use super::{Local, Mutator};
use crate::heap::{Core, Purpose, Task, cause};
use crate::{OutOfMemory, StallCause};

/// Under stress, what the `turn`th collection is asked for. Several small ones come together, so
/// that objects grow old enough to be promoted, or so that a concurrent cycle ends.
fn stress_demand(turn: u64, concurrent: bool) -> Demand {
    let (small, period) = if concurrent { (Demand::Step, 23) } else { (Demand::Young, 5) };
    match (turn.is_multiple_of(period), turn.is_multiple_of(2 * period)) {
        (false, _) => small,
        (true, false) => Demand::Full,
        (true, true) => Demand::LastResort,
    }
}

impl Mutator {
    /// Allocates an object of `size` words and writes its header. The caller writes the rest.
    #[inline(always)]
    pub(crate) fn allocate(
        &mut self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<(&Mutator, &Window), OutOfMemory> {
        let address = if size > SMALL {
            self.reborrow().allocate_medium(info, size)?
        } else if let Some(fresh) = self.bump(info, size, size) {
            return Ok((self, self.fresh_words(fresh)));
        } else {
            self.reborrow().allocate_slowly(info, size)?
        };
        Ok((self, self.memory().window(address)))
    }

    #[inline(never)]
    fn allocate_medium(
        &mut self,
        info: &'static TypeInfo,
        size: Words,
    ) -> Result<Address, OutOfMemory> {
        self.bump_medium(info, size).map_or_else(|| self.allocate_slowly(info, size), Ok)
    }

    /// The fast path of a medium object.
    #[inline(always)]
    pub(super) fn bump_medium(&self, info: &TypeInfo, size: Words) -> Option<Address> {
        let header = info.registered_header()?;
        let Placement { address, .. } = self.local().bump_medium(size)?;
        self.memory().set_header(address, header);
        Some(address)
    }

    /// The fast path alone: fails unless `room` words are free, all of which the caller may write.
    #[inline(always)]
    pub(crate) fn bump(&self, info: &TypeInfo, size: Words, room: Words) -> Option<Fresh> {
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
        if let Some(demand) = self.count_for_stress() {
            self.collect_for(cause::STRESS, demand);
        }
        // Registering a type can panic, and must not leave an object without a header.
        info.header();
        let placement = self.retry_with_more_room(
            Purpose::Object,
            size,
            |m| m.local().take(size).or_else(|| m.ask_for_memory(size)),
            |local, core| local.replenish(size, core),
        )?;
        Ok(self.place(info, size, placement))
    }

    /// Counts an allocation if the heap is under stress. Gives the collection that is then due.
    pub(super) fn count_for_stress(&self) -> Option<Demand> {
        let Local { heap, loading, stressed, .. } = self.local();
        let interval = heap.shared.stress.filter(|_| !loading.get())?;
        stressed.update(|count| count + 1);
        let concurrent = heap.shared.spec.supports(Feature::Concurrency);
        let is_due = stressed.get().is_multiple_of(interval);
        is_due.then(|| stress_demand(stressed.get() / interval, concurrent))
    }

    /// Writes the header of an object that has been given room off the fast path.
    pub(super) fn place(&self, info: &'static TypeInfo, size: Words, at: Placement) -> Address {
        let (Placement { address, watched }, header) = (at, info.header());
        self.memory().set_header(address, if watched { header.watched() } else { header });
        let event = if self.local().loading.get() { Event::Load } else { Event::Allocate };
        self.memory().record(event(Span::new(address, size)));
        address
    }

    /// Tries to get `size` words by `attempt`. If that fails it collects, and tries `in_pause`.
    pub(super) fn retry_with_more_room<R>(
        &mut self,
        purpose: Purpose,
        size: Words,
        attempt: impl Fn(&mut Mutator) -> Option<R>,
        in_pause: impl Fn(&Local, &mut Core) -> Option<R>,
    ) -> Result<R, OutOfMemory> {
        loop {
            self.safepoint();
            if let Some(result) = attempt(self) {
                return Ok(result);
            }
            // The memory is taken before the world starts again, so no other thread can take the
            // room that was made.
            let collected = self.stop_the_world(|stop, local| {
                stop.make_room(purpose, size, |core| in_pause(local, core))
            });
            let Some(result) = collected else { continue };
            // The page faults of that room are left until the other threads run again.
            self.on_slow_path(|_| ());
            // A collection while dead values are dropped takes that room back. And they may have
            // held shared roots, without which there would be room.
            match self.after_collection(result.is_err()) {
                Some(collected) if collected || result.is_err() => {}
                _ => return result,
            }
        }
    }

    /// Allocates with more memory from the collector, once its task is done, if it sets one.
    fn ask_for_memory(&mut self, size: Words) -> Option<Placement> {
        let local = self.local();
        let unless_busy = |core: &mut Core| match core.task_before_refill(size, &local.heap.shared)
        {
            None => Ok(local.replenish(size, core)),
            Some(task) => Err(task),
        };
        self.on_slow_path(unless_busy).unwrap_or_else(|task| {
            self.do_task(task);
            self.on_slow_path(|core| self.local().replenish(size, core))
        })
    }

    pub(super) fn on_slow_path<R>(&self, work: impl FnOnce(&mut Core) -> R) -> R {
        let stopwatch = Stopwatch::start();
        let mut core = self.heap().shared.core.lock();
        let capacity = core.capacity();
        let (result, fresh_pages) = (work(&mut core), core.take_fresh_pages());
        if core.capacity() != capacity {
            self.heap().shared.ledger.lock().capacity = core.capacity();
        }
        drop(core);
        fresh_pages.into_iter().for_each(|page| self.memory().commit(page));
        let elapsed = self.charge(stopwatch);
        self.local().odometer.add_slow_path(elapsed);
        self.note_delay(StallCause::Refill, stopwatch.started(), elapsed);
        result
    }

    pub(super) fn assist(&self, work: Box<dyn FnOnce()>) {
        self.collector_work(StallCause::Pacer, work);
    }

    pub(crate) fn do_task(&mut self, task: Task) {
        let (cause, demand) = match task {
            Task::Duty(Duty::Assist(work)) => return self.assist(work),
            Task::ClearAway => return self.clear_away_some(),
            Task::Duty(Duty::Pause(cause)) => (cause, Demand::Step),
            Task::Collect(cause, demand) => (cause, demand),
        };
        // If another thread stops the world first, the task will be set again if need be.
        if self.stop_the_world(|stop, _| stop.collect(cause, demand)).is_some() {
            self.after_collection(false);
        }
    }
}
