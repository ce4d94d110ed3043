//! A collection's work on the weak tables, once it has traced everything else.

use gclab_timing::{Counter, Phase, PhaseTree, Target};

use super::ephemerons::Undecided;
use super::{KEY, Scope, Survivors, Tables, VALUE, WeakTables};
use crate::{Address, Memory, Pause, Slot};

/// The phases that [`WeakTables::process`] records. Neither shows while its tables are empty.
#[derive(Clone, Copy, Debug)]
pub struct WeakPhases {
    parent: Phase,
    pub(super) references: Phase,
    pub(super) weak_references: Counter,
    pub(super) ephemerons: Counter,
    pub(super) cleared: Counter,
    pub(super) finalizable: Counter,
    pub(super) queued: Counter,
    pub(super) weak: Phase,
    pub(super) hashes: Counter,
    pub(super) owners: Counter,
    pub(super) dead: Counter,
}

impl WeakPhases {
    /// Adds Reference Processing and Weak Processing under the serial phase `parent`.
    pub fn declare(tree: &mut PhaseTree, parent: Phase) -> WeakPhases {
        let [references, weak] = ["Reference Processing", "Weak Processing"].map(|name| {
            let phase = tree.serial(parent, name);
            tree.optional(phase);
            tree.set_target(phase, Target::References);
            phase
        });
        let [weak_references, ephemerons, cleared, finalizable, queued] =
            ["Weak References", "Ephemerons", "Cleared", "Finalizable Objects", "Queued"]
                .map(|name| tree.counter(references, name));
        let [hashes, owners, dead] =
            ["Identity Hashes", "Owned Values", "Dead"].map(|name| tree.counter(weak, name));
        WeakPhases {
            parent,
            references,
            weak_references,
            ephemerons,
            cleared,
            finalizable,
            queued,
            weak,
            hashes,
            owners,
            dead,
        }
    }
}

impl WeakTables {
    /// Decides the fate of all that refers to objects weakly. A collector calls this after tracing
    /// from the roots and before it frees anything; `gclab_trace` does so by itself.
    ///
    /// 1. Keep the values of ephemerons whose keys are alive.
    /// 2. Clear the weak references to objects that are not.
    /// 3. Queue and keep the dead objects that are to be finalized, and then repeat step 1.
    /// 4. Clear the other ephemerons, and forget the hashes and owned values of dead objects.
    pub fn process(
        &self,
        pause: &Pause,
        phases: &WeakPhases,
        scope: Scope,
        survivors: &mut dyn Survivors,
    ) {
        let tables = &mut *self.0.lock();
        tables.processed = true;
        let _timer = (phases.parent != Phase::PAUSE).then(|| pause.times.time(phases.parent));
        let count = |counter, items: usize| pause.times.count(counter, items as u64);

        let Tables { weak_references, ephemerons, finalizable, .. } = &tables;
        let references = [
            (phases.weak_references, weak_references.count(scope)),
            (phases.ephemerons, ephemerons.count(scope)),
            (phases.finalizable, finalizable.count(scope)),
        ];
        if references.iter().any(|&(_, items)| items > 0) {
            let _timer = pause.times.time(phases.references);
            references.into_iter().for_each(|(counter, items)| count(counter, items));
            let cleared = tables.process_references(pause.memory, scope, survivors);
            count(phases.cleared, cleared);
            count(phases.queued, tables.dead.finalizable.len());
        }

        let Tables { hashes, owners, dead, .. } = tables;
        let (hashed, owned) = (hashes.table.count(scope), owners.table.count(scope));
        if hashed + owned > 0 {
            let _timer = pause.times.time(phases.weak);
            hashes.sweep(scope, |object| survivors.find(object), drop);
            owners.sweep(scope, |object| survivors.find(object), |value| dead.add_value(value));
            let alive = hashes.table.count(scope) + owners.table.count(scope);
            count(phases.hashes, hashed);
            count(phases.owners, owned);
            count(phases.dead, hashed + owned - alive);
        }
    }

    /// Follows objects that are about to move after they have been [processed](Self::process) with
    /// [`Scope::Full`], as in a sliding compaction. `new_address` is given only live objects.
    pub fn relocate(&self, memory: &Memory, new_address: impl Fn(Address) -> Address) {
        let tables = &mut *self.0.lock();
        let follow = |object| Some(new_address(object));
        let adjust = |word: Address| {
            if let Some(target) = memory.load(word).reference() {
                memory.update(word, new_address(target));
            }
        };
        for weak in tables.weak_references.objects(Scope::Full) {
            adjust(weak + KEY);
        }
        for ephemeron in tables.ephemerons.objects(Scope::Full) {
            [KEY, VALUE].into_iter().for_each(|word| adjust(ephemeron + word));
        }
        tables.weak_references.sweep(Scope::Full, follow, drop);
        tables.ephemerons.sweep(Scope::Full, follow, drop);
        tables.finalizable.sweep(Scope::Full, follow, drop);
        tables.hashes.sweep(Scope::Full, follow, drop);
        tables.owners.sweep(Scope::Full, follow, drop);
        for (object, _) in tables.dead.finalizable.iter_mut() {
            *object = new_address(*object);
        }
    }
}

impl Tables {
    /// Gives how many live weak references and ephemerons were cleared. Until the last step their
    /// words are read and written at their old addresses, where copying has left them intact.
    fn process_references(
        &mut self,
        memory: &Memory,
        scope: Scope,
        survivors: &mut dyn Survivors,
    ) -> usize {
        let store = |word: Address, slot: Slot| memory.store(word, slot);
        let mut undecided = Undecided::default();
        undecided.awake.extend(self.ephemerons.objects(scope));
        undecided.resolve(memory, survivors);

        for weak in self.weak_references.objects(scope) {
            store(weak + KEY, follow(memory.load(weak + KEY), survivors));
        }

        // All are found before any is kept, so that objects in a dead cycle are queued together.
        let (queued, kept_before) = (&mut self.dead.finalizable, survivors.kept());
        self.finalizable.sweep(
            scope,
            |object| survivors.find(object),
            |entry| queued.extend(Some(entry).filter(|(_, queue)| queue.strong_count() > 0)),
        );
        for (object, _) in queued.iter_mut() {
            *object = undecided.keep(*object, survivors);
        }
        undecided.resolve(memory, survivors);
        self.dead.kept = survivors.kept() - kept_before;

        // A cleared entry never changes again, so it leaves its table as a dead one does.
        let mut cleared = 0;
        let mut unless_cleared = |object: Address, key: Slot| {
            store(object + KEY, key);
            cleared += usize::from(key == Slot::CLEARED);
            (key != Slot::CLEARED).then_some(object)
        };
        let follow_weak = |weak| unless_cleared(survivors.find(weak)?, memory.load(weak + KEY));
        self.weak_references.sweep(scope, follow_weak, drop);
        let follow_ephemeron = |old| {
            let (now, key) = (survivors.find(old)?, follow(memory.load(old + KEY), survivors));
            let value = if key == Slot::CLEARED { Slot::NULL } else { memory.load(old + VALUE) };
            store(now + VALUE, follow(value, survivors));
            unless_cleared(now, key)
        };
        self.ephemerons.sweep(scope, follow_ephemeron, drop);
        cleared
    }
}

/// What a weak word that held `slot` holds after the collection.
fn follow(slot: Slot, survivors: &dyn Survivors) -> Slot {
    slot.reference().map_or(slot, |object| survivors.find(object).map_or(Slot::CLEARED, Slot::to))
}
