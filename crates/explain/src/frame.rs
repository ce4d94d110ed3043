//! One step of a recording: what happened, and the heap after it.

use serde::Serialize;

/// The heap after one step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// What happened.
    pub sentence: String,
    /// The collection that it is part of, such as `GC(0) Full`, unless the program did it.
    pub collection: Option<String>,
    /// The line of the script that is running.
    pub line: Option<usize>,
    /// The object that it is about, as an index in `objects`.
    pub subject: Option<usize>,
    /// Whether it tells of something that went wrong.
    pub is_fault: bool,
    /// The objects and slots that the collector has yet to scan or follow.
    pub work_list: Vec<String>,
    /// The remembered set, if the collector keeps one now.
    pub remembered: Option<Vec<String>>,
    /// Otherwise, the objects that its barrier has logged.
    pub logged: Vec<String>,
    /// Every object that the program has made so far, oldest first.
    #[serde(skip)]
    pub objects: Vec<ObjectState>,
    /// All of the heap's memory, lowest first.
    #[serde(skip)]
    pub cells: Vec<Cell>,
    /// How far the program has got. Recordings side by side keep level by this.
    #[serde(skip)]
    pub(crate) beat: usize,
}

/// How far a trace has got with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    /// It has not been reached.
    White,
    /// It has, but some of its references have yet to be followed.
    Grey,
    /// They all have been.
    Black,
}

/// Whether the collector still keeps an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It does.
    Kept,
    /// A collection has ended without it, but its memory has yet to be swept.
    Unswept,
    /// Its memory has been freed or overwritten.
    Freed,
}

/// One of the program's objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct ObjectState {
    /// The script's name for it, or its type and a number.
    pub name: String,
    /// Its first integers, or else its size.
    pub summary: String,
    /// Where it is, or last was.
    pub address: u32,
    /// Its colour, while a trace that covers it goes on.
    pub colour: Option<Colour>,
    /// Whether it is kept.
    pub fate: Fate,
    /// Whether it is young, if the collector has generations.
    pub is_young: Option<bool>,
    /// Whether a root leads to it. One that is reachable and not kept has been lost.
    pub is_reachable: bool,
    /// The kinds of root that refer to it.
    pub roots: Vec<String>,
    /// Its references to the program's other objects.
    pub links: Vec<Link>,
    /// Why it is alive, or when it died.
    pub story: String,
    /// The objects on a shortest path to it from a root, itself last.
    pub path: Vec<usize>,
}

/// A reference from one object to another.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// The field or element that holds it: `.left` or `[3]`.
    pub field: String,
    /// The object that it stands for, as an index in [`Frame::objects`].
    pub target: usize,
    /// The address that it holds.
    pub address: u32,
    /// Whether it keeps its target alive, and leads to it.
    pub state: LinkState,
}

/// What kind of arrow a [`Link`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkState {
    /// An ordinary reference.
    Strong,
    /// One that does not keep its target alive.
    Weak,
    /// Its address is not the target's: one of the two has yet to catch up with a move.
    Stale,
    /// A reachable object refers to one that is no longer kept.
    Dangling,
}

/// A run of memory with one use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The address of its first byte.
    pub start: u32,
    /// The address after its last.
    pub end: u32,
    /// What it holds.
    #[serde(flatten)]
    pub contents: Contents,
}

/// What a [`Cell`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Contents {
    /// Nothing.
    Free,
    /// One of the program's objects.
    Object {
        /// Its index in [`Frame::objects`].
        object: usize,
    },
    /// What is left where such an object was before it was copied.
    Original {
        /// Its index in [`Frame::objects`].
        object: usize,
        /// The address in its forwarding pointer, if it has one.
        forwarding: Option<u32>,
    },
    /// Objects that are not drawn: the language's own, or what `garbage` made.
    Other,
}
