//! How a script's objects are laid out in a heap.

use gclab::{
    Any, Array, Bytes, Constant, Ephemeron, Int, Mutator, Nil, OutOfMemory, Root, Value, Weak,
};

use super::model::Id;
use super::{Operand, Shape};

gclab::record! {
    struct Record { left: Any, right: Any, id: u32, data: u64 }
}

/// A word of an object's data. It looks like a reference, to catch a collector that follows it.
fn word(id: Id, index: usize) -> u32 {
    256 + 4 * ((id * 1021 + index) % 60_000) as u32
}

fn byte(id: Id, index: usize) -> u8 {
    word(id, index / 4).to_le_bytes()[index % 4]
}

fn number(id: Id, index: usize) -> u64 {
    u64::from(word(id, 2 * index)) << 32 | u64::from(word(id, 2 * index + 1))
}

/// The value of an operand that is not an object, or else what `object` gives.
pub(super) fn root_of<Name, E>(
    m: &Mutator,
    operand: &Operand<Name>,
    object: impl FnOnce(&Name) -> Result<Root<Any>, E>,
) -> Result<Root<Any>, E> {
    Ok(match operand {
        Operand::Nil => m.root(Nil),
        Operand::Int(int) => m.root(Int::new(*int).expect("a script's integers have 31 bits")),
        Operand::Bool(truth) => m.root(Constant::new((*truth).into()).expect("it is 0 or 1")),
        Operand::Object(name) => object(name)?,
    })
}

/// What a script calls a value, unless it is an object or no script's.
pub(super) fn immediate(value: Value) -> Option<Operand<Id>> {
    let truth = value.as_constant().filter(|&number| number < 2).map(|it| Operand::Bool(it == 1));
    value.is_nil().then_some(Operand::Nil).or(value.as_int().map(Operand::Int)).or(truth)
}

/// Allocates object number `id`. `held` are the values that its shape names, in order.
pub(super) fn allocate(
    m: &mut Mutator,
    id: Id,
    shape: &Shape,
    held: &[Root<Any>],
) -> Result<Root<Any>, OutOfMemory> {
    let object = match *shape {
        Shape::Record(..) => {
            Record::new(m, &held[0], &held[1], id as u32, number(id, 0))?.as_value()
        }
        Shape::Array(len, _) => Array::<Any>::new(m, len, &held[0])?.as_value(),
        Shape::Bytes(len) => {
            Bytes::from_slice(m, &Vec::from_iter((0..len).map(|at| byte(id, at))))?.as_value()
        }
        Shape::Numbers(len) => {
            Array::<_>::from_slice(m, &Vec::from_iter((0..len).map(|at| number(id, at))))?
                .as_value()
        }
        Shape::Weak(_) => Weak::<Any>::new(m, &held[0])?.as_value(),
        Shape::Ephemeron(..) => Ephemeron::<Any, Any>::new(m, &held[0], &held[1])?.as_value(),
    };
    Ok(object.root())
}

/// Whether the data of object number `id` is as it was made. `None` if `value` is not that object.
pub(super) fn is_intact(value: Value, id: Id, shape: &Shape) -> Option<bool> {
    match *shape {
        Shape::Record(..) => {
            let record = value.cast::<Record>()?;
            let same = [record.id() == id as u32, record.data() == number(id, 0)];
            (same != [false; 2]).then_some(same == [true; 2])
        }
        Shape::Array(len, _) => (value.cast::<Array<Any>>()?.len() == len).then_some(true),
        Shape::Bytes(len) => {
            let bytes = value.cast::<Bytes>().filter(|bytes| bytes.len() == len)?;
            Some(bytes.iter().eq((0..len).map(|at| byte(id, at))))
        }
        Shape::Numbers(len) => {
            let numbers = value.cast::<Array<u64>>().filter(|numbers| numbers.len() == len)?;
            Some(numbers.iter().eq((0..len).map(|at| number(id, at))))
        }
        Shape::Weak(_) => value.cast::<Weak<Any>>().map(|_| true),
        Shape::Ephemeron(..) => value.cast::<Ephemeron<Any, Any>>().map(|_| true),
    }
}

/// A field, an element or an ephemeron's value. `None` if that has been cleared.
pub(super) fn read(holder: Value, index: usize) -> Option<Value> {
    if let Some(array) = holder.cast::<Array<Any>>() {
        return array.try_get(index);
    }
    match holder.cast::<Record>() {
        Some(record) => Some(if index == 0 { record.left() } else { record.right() }),
        None => holder.cast::<Ephemeron<Any, Any>>()?.value(),
    }
}

/// A weak reference's target or an ephemeron's key, unless it has been cleared.
pub(super) fn key(holder: Value) -> Option<Value> {
    match holder.cast::<Weak<Any>>() {
        Some(weak) => weak.target(),
        None => holder.cast::<Ephemeron<Any, Any>>()?.key(),
    }
}

/// Writes a field or an element, unless `holder` has been damaged and has none such.
pub(super) fn write(holder: Value, index: usize, value: &Root<Any>) -> Option<()> {
    match holder.cast::<Record>() {
        Some(record) if index == 0 => record.set_left(value),
        Some(record) => record.set_right(value),
        None => holder.cast::<Array<Any>>().filter(|array| index < array.len())?.set(index, value),
    }
    Some(())
}
