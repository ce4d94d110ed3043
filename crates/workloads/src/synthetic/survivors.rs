//! The survivors: how they are kept, stored into and dropped.

use gclab::{Any, Gc, Mutator, Nil, OutOfMemory, Root};

use super::objects::{STAMP_BYTES, StampFields, State};
use super::settings::{Phase, Settings};
use super::structure::{Builder, Node, NodeFields, Shape};
use super::table::Table;
use super::weak::digest_payload;
use crate::Random;

/// Which structure dies next.
#[derive(Clone, Copy)]
pub(super) enum Lifetime {
    /// The oldest, so that all live equally long.
    Fifo,
    /// Any, so that lifetimes are exponential.
    Random,
    /// Most often a new one, so that lifetimes are about log-uniform.
    LongTailed,
}

pub(super) struct Survivors {
    table: Table,
    builder: Builder,
    /// The size of the structures in the table.
    finished_bytes: u64,
    lifetime: Lifetime,
    shape: Shape,
    /// The node that the next store goes to. Stores walk through a structure, since an array of
    /// all the nodes to draw from would give every shape the same graph.
    cursor: Root<Option<Node>>,
    /// The head of the structure that the cursor is in.
    cursor_head: Root<Option<Node>>,
}

impl Survivors {
    pub(super) fn new(m: &mut Mutator, settings: &Settings) -> Result<Survivors, OutOfMemory> {
        Ok(Survivors {
            table: Table::new(m, settings.phases[0].live, settings.segment_bytes)?,
            builder: Builder::new(settings.shape),
            finished_bytes: 0,
            lifetime: settings.lifetime,
            shape: settings.shape,
            cursor: m.root(Nil),
            cursor_head: m.root(Nil),
        })
    }

    /// The size of all that it keeps alive.
    pub(super) fn bytes(&self) -> u64 {
        self.finished_bytes + self.table.bytes() + u64::from(self.builder.bytes())
    }

    /// Allocates a survivor with `payload`.
    pub(super) fn add(
        &mut self,
        m: &mut Mutator,
        state: &mut State,
        phase: &Phase,
        payload: &Root<Any>,
        payload_bytes: u32,
    ) -> Result<(), OutOfMemory> {
        if let Some(head) = self.builder.add(m, state, phase, payload, payload_bytes)? {
            self.finished_bytes += u64::from(head.structure_bytes());
            let head = head.root();
            self.table.push(m, state, &head)?;
        }
        Ok(())
    }

    /// Drops the structure that is being built, which may be too large for the next phase.
    pub(super) fn drop_unfinished(&mut self) {
        self.builder.clear();
    }

    /// Drops a finished structure, unless there is none.
    pub(super) fn drop_one(&mut self, m: &Mutator, state: &mut State) -> bool {
        let (len, random) = (self.table.len(), &mut state.random);
        let head = match self.lifetime {
            _ if len == 0 => return false,
            Lifetime::Fifo => self.table.pop_front(m),
            Lifetime::Random => self.table.swap_remove(m, random.below(len as u32)),
            Lifetime::LongTailed => self.table.swap_remove(m, len - 1 - log_uniform(random, len)),
        };
        self.finished_bytes -= u64::from(head.structure_bytes());
        if self.cursor_head.get(m) == Some(head) {
            self.cursor.set(m, Nil);
            self.cursor_head.set(m, Nil);
        }
        // Reading all of it would be a long step, and would cost as much as tracing it.
        for node in [Some(head), head.left(), head.right()].into_iter().flatten() {
            state.sum.fold(digest_payload(node.payload()));
            state.sum.fold(node.stamp().map_or(0, |stamp| stamp.value()));
        }
        true
    }

    /// Stores a new object into a node of a finished structure, unless there is none.
    pub(super) fn store(&mut self, m: &mut Mutator, state: &mut State) -> Result<(), OutOfMemory> {
        if self.table.len() == 0 {
            return Ok(());
        }
        let stamp = state.stamp(m)?;
        let m = stamp.mutator();
        let (node, head) = self.cursor.get(m).zip(self.cursor_head.get(m)).unwrap_or_else(|| {
            let head = self.table.get(m, state.random.below(self.table.len() as u32));
            (head, head)
        });
        match node.stamp() {
            Some(old) => state.sum.fold(old.value()),
            None => {
                head.set_structure_bytes(head.structure_bytes() + STAMP_BYTES);
                self.finished_bytes += u64::from(STAMP_BYTES);
            }
        }
        node.set_stamp(stamp);
        self.cursor.set(m, self.successor(node, &mut state.random).filter(|&next| next != head));
        self.cursor_head.set(m, head);
        Ok(())
    }

    fn successor<'m>(&self, node: Gc<'m, Node>, random: &mut Random) -> Option<Gc<'m, Node>> {
        if self.shape == Shape::Tree && random.below(2) == 0 { node.right() } else { node.left() }
    }
}

/// A number below `bound`, with about the same chance for each number of binary digits.
fn log_uniform(random: &mut Random, bound: usize) -> usize {
    let digits = 1 + random.below(bound.ilog2() + 1);
    random.below(bound.min(1 << digits) as u32)
}

#[cfg(test)]
mod tests {
    use gclab::{Heap, Int};

    use super::*;
    use crate::{Checksum, SYNTHETIC};

    /// The sorted ages, in births, of 1000 survivors after each has been replaced 20 times over.
    fn ages(lifetime: &str) -> Vec<i32> {
        let mut params = SYNTHETIC.default_params();
        params.set("lifetime", lifetime).unwrap();
        params.set("segment-size", "256").unwrap();
        let (settings, m) =
            (Settings::new(&params), &mut Heap::builder().build().unwrap().attach().unwrap());
        let state = &mut State { random: Random(1), sum: Checksum::default(), allocated: 0 };
        let mut survivors = Survivors::new(m, &settings).unwrap();
        for births_to_come in (0..21_000).rev() {
            let payload = m.root(Int::from(births_to_come));
            survivors.add(m, state, &settings.phases[0], &payload, 0).unwrap();
            assert!(survivors.table.len() <= 1000 || survivors.drop_one(m, state));
        }
        let age = |index| survivors.table.get(m, index).payload().as_int().unwrap();
        let mut ages: Vec<_> = (0..survivors.table.len()).map(age).collect();
        ages.sort();
        ages
    }

    #[test]
    fn fifo_keeps_exactly_the_newest() {
        assert_eq!(ages("fifo"), Vec::from_iter(0..1000));
    }

    #[test]
    fn random_replacement_has_exponential_ages_and_the_long_tail_is_older() {
        // The median of an exponential distribution is its mean times the logarithm of two.
        let (random, long_tailed) = (ages("random"), ages("long-tailed"));
        assert!((600..800).contains(&random[500]), "{}", random[500]);
        assert!(long_tailed[900] > 3 * random[900], "{} and {}", long_tailed[900], random[900]);
    }
}
