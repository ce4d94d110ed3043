//! A program whose behaviour is set by its parameters.
//!
//! 1. It sets up: it makes its roots, and allocates survivors until the live data has its size.
//! 2. It allocates `size` MiB more. An object is either a temporary, which dies at once, or a
//!    survivor. Survivors are linked into structures, and a table holds the structures.
//! 3. Whenever the live data is over its size, a structure dies. The program counts the bytes of all
//!    that it keeps, so the live data does not depend on the other parameters.
//! 4. At the end of a phase the live data and the objects take their other sizes.
//!
//! No random draw, and nothing in the checksum, depends on when a weak reference is cleared or a
//! finalizable object is queued. So every collector runs the same program.

mod objects;
mod quota;
mod roots;
mod settings;
mod sizes;
mod structure;
mod survivors;
mod table;
mod weak;

use gclab::{ByteSize, Int, Mutator, OutOfMemory, Value};

use self::objects::State;
use self::quota::Quota;
use self::roots::Roots;
use self::settings::{PARAMS, Phase, Settings};
use self::structure::NODE_BYTES;
use self::survivors::Survivors;
use self::weak::WeakObjects;
use crate::{Checksum, Params, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    size_means: "MiB allocated after the set-up",
    sizes: 1..=100_000_000,
    small_size: 4,
    ..Workload::with_params(
        "synthetic",
        "whatever its parameters say",
        2000,
        PARAMS,
        |m, size, random, params| run(m, size, random, params, || ()),
    )
};

/// A step has at most this many operations, so that reading a clock between steps slows the program
/// little. An operation makes one object or root, stores one reference or drops one thing.
const STEP_OPERATIONS: u64 = 8;
/// An operation counts once more for each so many bytes, so that a large array ends its step.
const OPERATION_BYTES: u64 = 512;
/// The allocation between two visits to the roots and the finalization queue.
const UPKEEP_INTERVAL: u64 = ByteSize::kib(16).bytes();

pub(crate) fn run(
    m: &mut Mutator,
    size: u32,
    random: Random,
    params: &Params,
    mut next_step: impl FnMut(),
) -> Result<Checksum, OutOfMemory> {
    let (settings, stack_base) = (Settings::new(params), m.stack().len());
    next_step();
    let program = Program::new(m, &settings, random, next_step);
    let result = program.and_then(|program| program.run(m, ByteSize::mib(size.into()).bytes()));
    m.stack().truncate(stack_base);
    result
}

struct Program<'a, F> {
    settings: &'a Settings,
    phase: Phase,
    state: State,
    survivors: Survivors,
    roots: Roots,
    weak: WeakObjects,
    /// Whether the next object is a survivor.
    survival: Quota,
    stores_due: f64,
    /// What will have been allocated when the next upkeep is due.
    next_upkeep: u64,
    /// The operations of the current step.
    operations: u64,
    next_step: F,
}

impl<'a, F: FnMut()> Program<'a, F> {
    fn new(
        m: &mut Mutator,
        settings: &'a Settings,
        random: Random,
        next_step: F,
    ) -> Result<Self, OutOfMemory> {
        Ok(Program {
            settings,
            phase: settings.phases[0].clone(),
            state: State { random, sum: Checksum::default(), allocated: 0 },
            survivors: Survivors::new(m, settings)?,
            roots: Roots::new(m, settings)?,
            weak: WeakObjects::new(m, settings)?,
            survival: Quota::new(settings.survival, settings.cluster),
            stores_due: 0.0,
            next_upkeep: 0,
            operations: 0,
            next_step,
        })
    }

    fn run(mut self, m: &mut Mutator, work: u64) -> Result<Checksum, OutOfMemory> {
        self.reach_live_size(m, u64::MAX)?;
        let end = self.state.allocated + work;
        for next_phase in self.settings.phases.iter().cycle().skip(1) {
            let length = self.settings.phase_length.unwrap_or(work);
            self.allocate_until(m, end.min(self.state.allocated + length))?;
            if self.state.allocated >= end {
                break;
            }
            self.phase = next_phase.clone();
            self.survivors.drop_unfinished();
            self.reach_live_size(m, end)?;
        }
        // This ends the last step before the roots are dropped, all at once.
        (self.next_step)();
        Ok(self.state.sum)
    }

    /// Grows or shrinks the roots and the survivors to the size of the phase, with no temporaries.
    /// It allocates no survivor beyond `end`.
    fn reach_live_size(&mut self, m: &mut Mutator, end: u64) -> Result<(), OutOfMemory> {
        while self.roots.approach(m, &mut self.state, self.phase.roots)? {
            self.count_operation(0);
        }
        while self.live() < self.phase.live && self.state.allocated < end {
            let before = self.state.allocated;
            self.allocate_survivor(m)?;
            self.count_operation(self.state.allocated - before);
        }
        self.drop_excess(m);
        Ok(())
    }

    /// The steady state, which lasts until `end` bytes have been allocated since the start.
    fn allocate_until(&mut self, m: &mut Mutator, end: u64) -> Result<(), OutOfMemory> {
        while self.state.allocated < end {
            let (before, survives) = (self.state.allocated, self.survival.is_due());
            if survives {
                self.allocate_survivor(m)?;
                self.drop_excess(m);
            } else {
                self.allocate_temporary(m)?;
            }
            let bytes = self.state.allocated - before;
            self.survival.record(bytes as u32);
            self.count_operation(bytes);

            self.stores_due += self.settings.stores_per_byte * f64::from(bytes as u32);
            while self.stores_due >= 1.0 && self.state.allocated < end {
                self.stores_due -= 1.0;
                self.survivors.store(m, &mut self.state)?;
                self.drop_excess(m);
                self.count_operation(0);
            }
            if self.state.allocated >= self.next_upkeep {
                self.upkeep(m)?;
            }
        }
        Ok(())
    }

    fn allocate_temporary(&mut self, m: &mut Mutator) -> Result<(), OutOfMemory> {
        let array = self.phase.temporaries.draw(&mut self.state.random);
        let object = array.allocate(m, &mut self.state)?;
        self.state.sum.fold(array.bytes);
        if let Some(uses) = self.weak.draw(&mut self.state.random) {
            let object = object.root();
            let holder = self.weak.hold(m, &mut self.state, &object, uses)?;
            self.weak.outlive(holder);
        }
        Ok(())
    }

    fn allocate_survivor(&mut self, m: &mut Mutator) -> Result<(), OutOfMemory> {
        let before = self.state.allocated;
        let array = self.phase.survivors.draw(&mut self.state.random);
        let mut payload = match array.bytes > NODE_BYTES {
            true => array.allocate(m, &mut self.state)?.root(),
            false => Value::new(m, Int::from(self.state.random.draw() as i16)).root(),
        };
        if let Some(uses) = self.weak.draw(&mut self.state.random) {
            payload = self.weak.hold(m, &mut self.state, &payload, uses)?.as_value().root();
        }
        let payload_bytes = (self.state.allocated - before) as u32;
        self.survivors.add(m, &mut self.state, &self.phase, &payload, payload_bytes)
    }

    fn live(&self) -> u64 {
        self.survivors.bytes() + self.roots.bytes()
    }

    fn drop_excess(&mut self, m: &Mutator) {
        while self.live() > self.phase.live && self.survivors.drop_one(m, &mut self.state) {
            self.count_operation(0);
        }
    }

    fn upkeep(&mut self, m: &mut Mutator) -> Result<(), OutOfMemory> {
        self.next_upkeep = self.state.allocated + UPKEEP_INTERVAL;
        self.roots.replace_some(m, &mut self.state)?;
        while self.weak.finalize_one(m) {
            self.count_operation(0);
        }
        Ok(())
    }

    fn count_operation(&mut self, bytes: u64) {
        self.operations += 1 + bytes / OPERATION_BYTES;
        if self.operations >= STEP_OPERATIONS {
            self.operations = 0;
            (self.next_step)();
        }
    }
}

#[cfg(test)]
mod tests {
    use gclab::Heap;

    use super::*;

    /// How many runs of survivors there are in the first 4 MiB, of which a quarter survives.
    fn runs_of_survivors(cluster: &str) -> usize {
        let mut params = WORKLOAD.default_params();
        for (key, value) in [("object-size", "1000"), ("survival", "0.25"), ("cluster", cluster)] {
            params.set(key, value).unwrap();
        }
        let (settings, m) =
            (Settings::new(&params), &mut Heap::builder().build().unwrap().attach().unwrap());
        let mut program = Program::new(m, &settings, Random(1), || ()).unwrap();
        let mut survived = Vec::new();
        while program.state.allocated < ByteSize::mib(4).bytes() {
            let before = program.live();
            program.allocate_until(m, program.state.allocated + 1).unwrap();
            survived.push(program.live() > before);
        }
        survived.chunk_by(PartialEq::eq).filter(|run| run[0]).count()
    }

    #[test]
    fn survivors_come_singly_or_in_clusters() {
        let (even, clustered) = (runs_of_survivors("0"), runs_of_survivors("100K"));
        assert!((1000..1030).contains(&even), "{even}");
        assert_eq!(clustered, 10);
    }
}
