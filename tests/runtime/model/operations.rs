//! The random programs. An index is taken modulo the number of things to choose from.

use proptest::prelude::*;

/// Where a value comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Nil,
    Int(i32),
    Constant(u32),
    Root(usize),
    Stack(usize),
}

/// A new object.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Record { left: Source, right: Source, raw: u64 },
    References { len: usize, fill: Source },
    Bytes { len: usize, fill: u8 },
    Numbers { len: usize, fill: u64 },
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// Adds a root that holds a new object.
    Allocate(Shape),
    /// Stores a new object in a slot, which is then the only path to it.
    AllocateInto {
        holder: Source,
        index: usize,
        shape: Shape,
    },
    Store {
        holder: Source,
        index: usize,
        value: Source,
    },
    StoreRaw {
        holder: Source,
        index: usize,
        raw: u64,
    },
    /// Adds a root that holds what a slot does.
    Load {
        holder: Source,
        index: usize,
    },
    SetRoot(usize, Source),
    DropRoot(usize),
    Push(Source),
    Pop,
    SetStack(usize, Source),
    Truncate(usize),
    Churn {
        kib: u64,
    },
    CollectYoung,
    Collect,
}

fn index() -> impl Strategy<Value = usize> {
    0..1usize << 16
}

fn holder() -> impl Strategy<Value = Source> {
    prop_oneof![4 => index().prop_map(Source::Root), 1 => index().prop_map(Source::Stack)]
}

fn source() -> impl Strategy<Value = Source> {
    prop_oneof![
        1 => Just(Source::Nil),
        1 => (-(1 << 30)..1 << 30).prop_map(Source::Int),
        1 => (0..1u32 << 29).prop_map(Source::Constant),
        6 => holder(),
    ]
}

/// Mostly short, and otherwise medium, around the 8 KiB where objects become large, or beyond it.
fn len(element_bytes: usize) -> impl Strategy<Value = usize> {
    let large = (8 << 10) / element_bytes;
    prop_oneof![8 => 0..14usize, 3 => 14..300usize, 1 => large - 10..large + 2, 1 => large..4 * large]
}

/// Arbitrary bits, or bits that look like a reference.
fn raw() -> impl Strategy<Value = u64> {
    prop_oneof![any::<u64>(), (64..1u64 << 18).prop_map(|word| word * 0x4_0000_0004)]
}

fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        4 => (source(), source(), raw())
            .prop_map(|(left, right, raw)| Shape::Record { left, right, raw }),
        3 => (len(4), source()).prop_map(|(len, fill)| Shape::References { len, fill }),
        1 => (len(1), any::<u8>()).prop_map(|(len, fill)| Shape::Bytes { len, fill }),
        1 => (len(8), raw()).prop_map(|(len, fill)| Shape::Numbers { len, fill }),
    ]
}

pub fn program() -> impl Strategy<Value = Vec<Operation>> {
    use Operation::*;
    let operation = prop_oneof![
        12 => shape().prop_map(Allocate),
        12 => (holder(), index(), shape())
            .prop_map(|(holder, index, shape)| AllocateInto { holder, index, shape }),
        12 => (holder(), index(), source())
            .prop_map(|(holder, index, value)| Store { holder, index, value }),
        4 => (holder(), index(), raw())
            .prop_map(|(holder, index, raw)| StoreRaw { holder, index, raw }),
        3 => (holder(), index()).prop_map(|(holder, index)| Load { holder, index }),
        2 => (index(), source()).prop_map(|(index, value)| SetRoot(index, value)),
        11 => index().prop_map(DropRoot),
        6 => source().prop_map(Push),
        2 => Just(Pop),
        2 => (index(), source()).prop_map(|(index, value)| SetStack(index, value)),
        1 => index().prop_map(Truncate),
        3 => (0..700u64).prop_map(|kib| Churn { kib }),
        3 => Just(CollectYoung),
        1 => Just(Collect),
    ];
    prop::collection::vec(operation, 0..600)
}
