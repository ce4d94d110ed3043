//! Runs a program on a heap and on the model, and compares the two.

use std::collections::{HashMap, HashSet};

use gclab::{Any, Array, Bytes, Constant, Int, Mutator, Nil, OutOfMemory, Root, Value};

use super::operations::{Operation, Shape, Source};
use crate::support::{churn, live_objects};

gclab::record! {
    struct Record { small: u8, left: Any, wide: u64, right: Any }
}

/// A value in the model.
#[derive(Clone, Copy, Debug)]
enum Datum {
    Nil,
    Int(i32),
    Constant(u32),
    Object(usize),
}

/// An object in the model.
struct Object {
    shape: Shape,
    slots: Vec<Datum>,
    raw: Vec<u64>,
}

#[derive(Default)]
pub struct Machine {
    objects: Vec<Object>,
    roots: Vec<(Datum, Root<Any>)>,
    stack: Vec<Datum>,
}

impl Machine {
    pub fn run(mut self, m: &mut Mutator, program: &[Operation]) {
        for &operation in program.iter().chain(&[Operation::Collect]) {
            self.step(m, operation);
        }
    }

    /// Gives `None` for an operation that has nothing to work on, such as a store into an integer.
    fn step(&mut self, m: &mut Mutator, operation: Operation) -> Option<()> {
        match operation {
            Operation::Allocate(shape) => {
                let object = self.allocate(m, shape)?;
                self.roots.push(object);
            }
            Operation::AllocateInto { holder, index, shape } => {
                let object = self.allocate(m, shape)?;
                self.store(m, holder, index, object)?;
            }
            Operation::Store { holder, index, value } => {
                self.store(m, holder, index, self.read(m, value))?;
            }
            Operation::StoreRaw { holder, index, raw } => self.store_raw(m, holder, index, raw)?,
            Operation::Load { holder, index } => {
                let (object, holder) = self.holder(m, holder)?;
                let index = index.checked_rem(object.slots.len())?;
                let loaded = (object.slots[index], slots(holder)[index].root());
                self.roots.push(loaded);
            }
            Operation::SetRoot(index, value) => {
                let index = index.checked_rem(self.roots.len())?;
                let (datum, value) = self.read(m, value);
                self.roots[index].0 = datum;
                self.roots[index].1.set(m, &value);
            }
            Operation::DropRoot(index) => {
                drop(self.roots.swap_remove(index.checked_rem(self.roots.len())?));
            }
            Operation::Push(value) => {
                let (datum, value) = self.read(m, value);
                self.stack.push(datum);
                m.stack().push(&value);
            }
            Operation::Pop => {
                let (datum, value) = (self.stack.pop(), m.stack().pop());
                assert_eq!(datum.is_some(), value.is_some());
                self.compare(vec![datum.zip(value)?]);
            }
            Operation::SetStack(index, value) => {
                let index = index.checked_rem(self.stack.len())?;
                let (datum, value) = self.read(m, value);
                self.stack[index] = datum;
                m.stack().set(index, &value);
            }
            Operation::Truncate(len) => {
                let len = len % (self.stack.len() + 2);
                self.stack.truncate(len);
                m.stack().truncate(len);
            }
            Operation::Churn { kib } => churn(m, kib),
            Operation::CollectYoung => {
                m.collect_young();
                self.compare_all(m);
            }
            Operation::Collect => {
                let live = live_objects(m);
                assert_eq!(live, self.compare_all(m).len() as u64, "objects in the heap");
                assert_eq!(m.heap().snapshot().used.bytes(), self.live_bytes(m));
            }
        }
        Some(())
    }

    fn read(&self, m: &Mutator, source: Source) -> (Datum, Root<Any>) {
        match source {
            Source::Int(int) => (Datum::Int(int), m.root(Int::new(int).unwrap())),
            Source::Constant(n) => (Datum::Constant(n), m.root(Constant::new(n).unwrap())),
            Source::Root(index) if !self.roots.is_empty() => {
                let (datum, root) = &self.roots[index % self.roots.len()];
                (*datum, m.root(root))
            }
            Source::Stack(index) if !self.stack.is_empty() => {
                let index = index % self.stack.len();
                (self.stack[index], m.stack().get(index).root())
            }
            _ => (Datum::Nil, m.root(Nil)),
        }
    }

    fn holder<'m>(&mut self, m: &'m Mutator, source: Source) -> Option<(&mut Object, Value<'m>)> {
        let (Datum::Object(id), root) = self.read(m, source) else { return None };
        Some((&mut self.objects[id], root.get(m)))
    }

    fn allocate(&mut self, m: &mut Mutator, shape: Shape) -> Option<(Datum, Root<Any>)> {
        match self.try_allocate(m, shape) {
            Ok((object, root)) => {
                self.objects.push(object);
                Some((Datum::Object(self.objects.len() - 1), root))
            }
            Err(OutOfMemory) => {
                let error = m.heap().last_shortage().unwrap();
                // The live data is small, so only fragmentation is an excuse.
                assert!(error.requested.bytes() > 4 << 10, "{error}");
                assert_eq!(error.live.bytes(), self.live_bytes(m));
                None
            }
        }
    }

    fn try_allocate(
        &self,
        m: &mut Mutator,
        shape: Shape,
    ) -> Result<(Object, Root<Any>), OutOfMemory> {
        let (slots, raw, value) = match shape {
            Shape::Record { left, right, raw } => {
                let (left, right) = (self.read(m, left), self.read(m, right));
                let record = Record::new(m, raw as u8, &left.1, raw, &right.1)?;
                (vec![left.0, right.0], vec![raw & 0xff, raw], record.as_value())
            }
            Shape::References { len, fill } => {
                let (datum, fill) = self.read(m, fill);
                (vec![datum; len], vec![], Array::<Any>::new(m, len, &fill)?.as_value())
            }
            Shape::Bytes { len, fill } => {
                (vec![], vec![fill.into(); len], Bytes::new(m, len, fill)?.as_value())
            }
            Shape::Numbers { len, fill } => {
                (vec![], vec![fill; len], Array::<u64>::new(m, len, fill)?.as_value())
            }
        };
        Ok((Object { shape, slots, raw }, value.root()))
    }

    fn store(
        &mut self,
        m: &Mutator,
        holder: Source,
        index: usize,
        (datum, value): (Datum, Root<Any>),
    ) -> Option<()> {
        let (object, holder) = self.holder(m, holder)?;
        let index = index.checked_rem(object.slots.len())?;
        object.slots[index] = datum;
        match holder.cast::<Record>() {
            Some(record) if index == 0 => record.set_left(&value),
            Some(record) => record.set_right(&value),
            None => holder.cast::<Array<Any>>().unwrap().set(index, &value),
        }
        Some(())
    }

    fn store_raw(&mut self, m: &Mutator, holder: Source, index: usize, raw: u64) -> Option<()> {
        let (object, holder) = self.holder(m, holder)?;
        let index = index.checked_rem(object.raw.len())?;
        let is_byte =
            matches!((object.shape, index), (Shape::Record { .. }, 0) | (Shape::Bytes { .. }, _));
        object.raw[index] = if is_byte { raw & 0xff } else { raw };
        match (holder.cast::<Record>(), is_byte) {
            (Some(record), true) => record.set_small(raw as u8),
            (Some(record), false) => record.set_wide(raw),
            (None, true) => holder.cast::<Bytes>().unwrap().set(index, raw as u8),
            (None, false) => holder.cast::<Array<u64>>().unwrap().set(index, raw),
        }
        Some(())
    }

    fn live_bytes(&self, m: &Mutator) -> u64 {
        let size = |id: usize| match self.objects[id].shape {
            Shape::Record { .. } => 24,
            Shape::References { len, .. } => 8 + 4 * len,
            Shape::Bytes { len, .. } => 8 + len.next_multiple_of(4),
            Shape::Numbers { len, .. } => 8 + 8 * len,
        };
        self.compare_all(m).into_iter().map(size).sum::<usize>() as u64
    }

    fn compare_all(&self, m: &Mutator) -> HashSet<usize> {
        assert_eq!(m.stack().len(), self.stack.len());
        let roots = self.roots.iter().map(|(datum, root)| (*datum, root.get(m)));
        let stack = self.stack.iter().enumerate().map(|(at, &datum)| (datum, m.stack().get(at)));
        self.compare(roots.chain(stack).collect())
    }

    /// Walks both graphs together, and gives the model's objects that it reached.
    fn compare(&self, mut pending: Vec<(Datum, Value)>) -> HashSet<usize> {
        let mut reached = HashMap::new();
        while let Some((datum, value)) = pending.pop() {
            match datum {
                Datum::Nil => assert!(value.is_nil(), "{value:?} should be nil"),
                Datum::Int(int) => assert_eq!(value.as_int(), Some(int)),
                Datum::Constant(number) => assert_eq!(value.as_constant(), Some(number)),
                Datum::Object(id) => {
                    if let Some(earlier) = reached.insert(id, value) {
                        assert_eq!(earlier, value, "one object has become two");
                        continue;
                    }
                    let (object, slots) = (&self.objects[id], slots(value));
                    assert!(raw(value, object.shape) == object.raw, "{value:?} has changed");
                    assert_eq!(slots.len(), object.slots.len());
                    pending.extend(object.slots.iter().copied().zip(slots));
                }
            }
        }
        reached.into_keys().collect()
    }
}

fn slots(object: Value) -> Vec<Value> {
    let fields = object.cast::<Record>().map(|record| vec![record.left(), record.right()]);
    fields.or_else(|| Some(object.cast::<Array<Any>>()?.to_vec())).unwrap_or_default()
}

/// The raw contents of an object, which must be of the type of `shape`.
fn raw(object: Value, shape: Shape) -> Vec<u64> {
    let contents = match shape {
        Shape::Record { .. } => object.cast::<Record>().map(|r| vec![r.small().into(), r.wide()]),
        Shape::References { .. } => object.cast::<Array<Any>>().map(|_| Vec::new()),
        Shape::Bytes { .. } => object.cast::<Bytes>().map(|b| b.iter().map(u64::from).collect()),
        Shape::Numbers { .. } => object.cast::<Array<u64>>().map(|numbers| numbers.to_vec()),
    };
    contents.unwrap_or_else(|| panic!("{object:?} was allocated as {shape:?}"))
}
