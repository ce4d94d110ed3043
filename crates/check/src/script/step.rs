//! The steps of a script, and how each is written.

use std::fmt;

use gclab::ByteSize;

use super::size_text;

/// A record's fields, by index.
pub(super) const FIELDS: [&str; 2] = ["left", "right"];

/// What a field, an element or a place on the stack holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<Name = String> {
    /// `nil`.
    Nil,
    /// An integer of 31 bits.
    Int(i32),
    /// `true` or `false`, which are [constants](gclab::Constant).
    Bool(bool),
    /// A reference to an object.
    Object(Name),
}

impl<Name> Operand<Name> {
    /// The object that it refers to, if any.
    pub fn object(&self) -> Option<&Name> {
        if let Operand::Object(name) = self { Some(name) } else { None }
    }

    pub(crate) fn map<Other>(&self, rename: impl FnOnce(&Name) -> Other) -> Operand<Other> {
        match self {
            Operand::Nil => Operand::Nil,
            Operand::Int(int) => Operand::Int(*int),
            Operand::Bool(truth) => Operand::Bool(*truth),
            Operand::Object(name) => Operand::Object(rename(name)),
        }
    }
}

/// The type of a new object, and what it holds at first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `record LEFT RIGHT`: two fields, and some data.
    Record(Operand, Operand),
    /// `array LENGTH FILL`: elements that are like fields.
    Array(usize, Operand),
    /// `bytes LENGTH`: data that looks like references.
    Bytes(usize),
    /// `numbers LENGTH`: the same, in elements of 64 bits.
    Numbers(usize),
    /// `weak TARGET`.
    Weak(String),
    /// `ephemeron KEY VALUE`.
    Ephemeron(String, Operand),
}

impl Shape {
    /// The size of an object of this shape, header included.
    pub(super) fn size(&self) -> ByteSize {
        ByteSize(match *self {
            Shape::Record(..) => 24,
            Shape::Array(len, _) => 8 + 4 * len,
            Shape::Bytes(len) => 8 + len.next_multiple_of(4),
            Shape::Numbers(len) => 8 + 8 * len,
            Shape::Weak(_) => 8,
            Shape::Ephemeron(..) => 12,
        } as u64)
    }
}

/// What `link` writes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// `a.left` is field 0 of the record `a`, and `a.right` is field 1.
    Field(String, usize),
    /// `a[3]`.
    Element(String, usize),
    /// `stack[3]`, counted from the bottom.
    Stack(usize),
}

/// One step of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// `new NAME SHAPE`: allocates an object, and gives it a root.
    New(String, Shape),
    /// `link PLACE VALUE`: stores, through the write barrier.
    Link(Place, Operand),
    /// `root NAME`: gives an object a local root, in place of any that it has.
    Root(String),
    /// `share NAME`: the same with a shared root.
    Share(String),
    /// `drop NAME`: takes an object's root away.
    Drop(String),
    /// `push VALUE`: adds to the value stack.
    Push(Operand),
    /// `pop`.
    Pop,
    /// `garbage SIZE`: allocates that much in dead objects of 1 KiB.
    Garbage(ByteSize),
    /// `collect`: a full collection.
    Collect,
    /// `collect young`.
    CollectYoung,
    /// `collect step`: takes a concurrent cycle a little further.
    CollectStep,
}

impl Step {
    /// The values that it stores.
    pub(crate) fn operands_mut(&mut self) -> Vec<&mut Operand> {
        match self {
            Step::New(_, Shape::Record(left, right)) => vec![left, right],
            Step::New(_, Shape::Array(_, value) | Shape::Ephemeron(_, value))
            | Step::Link(_, value)
            | Step::Push(value) => vec![value],
            _ => Vec::new(),
        }
    }

    /// The same step with other names, which `rename` is asked for in the order of the text.
    pub(crate) fn renamed(&self, mut rename: impl FnMut(&String) -> String) -> Step {
        let mut step = self.clone();
        match &mut step {
            Step::New(name, Shape::Weak(key) | Shape::Ephemeron(key, _)) => {
                (*name, *key) = (rename(name), rename(key));
            }
            Step::New(name, _)
            | Step::Link(Place::Field(name, _) | Place::Element(name, _), _)
            | Step::Root(name)
            | Step::Share(name)
            | Step::Drop(name) => *name = rename(name),
            _ => {}
        }
        for operand in step.operands_mut() {
            *operand = operand.map(&mut rename);
        }
        step
    }

    /// The objects that it uses, which does not include one that it makes.
    pub(super) fn uses(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.renamed(|name| names.push_mut(name.clone()).clone());
        names.split_off(usize::from(matches!(self, Step::New(..))))
    }
}

impl<Name: fmt::Display> fmt::Display for Operand<Name> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Nil => f.write_str("nil"),
            Operand::Int(int) => int.fmt(f),
            Operand::Bool(truth) => truth.fmt(f),
            Operand::Object(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Record(Operand::Nil, Operand::Nil) => f.write_str("record"),
            Shape::Record(left, right) => write!(f, "record {left} {right}"),
            Shape::Array(len, Operand::Nil) => write!(f, "array {len}"),
            Shape::Array(len, fill) => write!(f, "array {len} {fill}"),
            Shape::Bytes(len) => write!(f, "bytes {len}"),
            Shape::Numbers(len) => write!(f, "numbers {len}"),
            Shape::Weak(target) => write!(f, "weak {target}"),
            Shape::Ephemeron(key, value) => write!(f, "ephemeron {key} {value}"),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Field(name, index) => write!(f, "{name}.{}", FIELDS.get(*index).unwrap_or(&"?")),
            Place::Element(name, index) => write!(f, "{name}[{index}]"),
            Place::Stack(index) => write!(f, "stack[{index}]"),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::New(name, Shape::Record(Operand::Nil, Operand::Nil)) => write!(f, "new {name}"),
            Step::New(name, shape) => write!(f, "new {name} {shape}"),
            Step::Link(place, value) => write!(f, "link {place} {value}"),
            Step::Root(name) => write!(f, "root {name}"),
            Step::Share(name) => write!(f, "share {name}"),
            Step::Drop(name) => write!(f, "drop {name}"),
            Step::Push(value) => write!(f, "push {value}"),
            Step::Pop => f.write_str("pop"),
            Step::Garbage(size) => write!(f, "garbage {}", size_text(*size)),
            Step::Collect => f.write_str("collect"),
            Step::CollectYoung => f.write_str("collect young"),
            Step::CollectStep => f.write_str("collect step"),
        }
    }
}
