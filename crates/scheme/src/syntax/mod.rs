//! Data as the reader makes it and the compiler takes it.
//!
//! Nodes lie in one table and refer to each other by index, so data of any depth, or with cycles,
//! is built and dropped without recursion.

mod input;
mod lexer;
mod reader;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use self::input::{Input, TextInput};
pub(crate) use self::lexer::{CHARACTER_NAMES, ESCAPES, reads_as_symbol};
pub(crate) use self::reader::Reader;
use crate::number::Number;
use crate::source::Position;

/// A node of a [`Syntax`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Datum(u32);

impl Datum {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An identifier. Those that a macro has renamed differ, though their text is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Null,
    Boolean(bool),
    Char(char),
    Number(Box<Number>),
    String(Box<str>),
    Bytes(Box<[u8]>),
    Symbol(Name),
    Pair(Datum, Datum),
    Vector(Box<[Datum]>),
}

#[derive(Debug, Default)]
pub(crate) struct Syntax {
    nodes: Vec<Node>,
    positions: Vec<Position>,
    texts: Vec<Arc<str>>,
    names: FxHashMap<Arc<str>, Name>,
}

impl Syntax {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn add(&mut self, node: Node, position: Position) -> Datum {
        self.nodes.push(node);
        self.positions.push(position);
        Datum(self.nodes.len() as u32 - 1)
    }

    /// The list of `items` that ends in `tail`, or else in the empty list.
    pub(crate) fn add_list(
        &mut self,
        items: &[Datum],
        tail: Option<Datum>,
        position: Position,
    ) -> Datum {
        let tail = tail.unwrap_or_else(|| self.add(Node::Null, position));
        items.iter().rfold(tail, |rest, &item| self.add(Node::Pair(item, rest), position))
    }

    pub(crate) fn node(&self, datum: Datum) -> &Node {
        &self.nodes[datum.index()]
    }

    pub(crate) fn position(&self, datum: Datum) -> Position {
        self.positions[datum.index()]
    }

    pub(crate) fn intern(&mut self, text: &str) -> Name {
        if let Some(&name) = self.names.get(text) {
            return name;
        }
        let name = self.add_name(text.into());
        self.names.insert(Arc::clone(&self.texts[name.0 as usize]), name);
        name
    }

    /// A new identifier with the text of `name`.
    pub(crate) fn rename(&mut self, name: Name) -> Name {
        self.add_name(Arc::clone(&self.texts[name.0 as usize]))
    }

    fn add_name(&mut self, text: Arc<str>) -> Name {
        self.texts.push(text);
        Name(self.texts.len() as u32 - 1)
    }

    pub(crate) fn text(&self, name: Name) -> &str {
        &self.texts[name.0 as usize]
    }

    pub(crate) fn name(&self, datum: Datum) -> Option<Name> {
        if let Node::Symbol(name) = *self.node(datum) { Some(name) } else { None }
    }

    /// The text of a symbol.
    pub(crate) fn word(&self, datum: Datum) -> Option<&str> {
        self.name(datum).map(|name| self.text(name))
    }

    pub(crate) fn pair(&self, datum: Datum) -> Option<(Datum, Datum)> {
        if let Node::Pair(first, rest) = *self.node(datum) { Some((first, rest)) } else { None }
    }

    pub(crate) fn is_null(&self, datum: Datum) -> bool {
        matches!(self.node(datum), Node::Null)
    }

    /// The items of a list, and what it ends in. A circular one ends in a pair.
    pub(crate) fn items_and_tail(&self, mut list: Datum) -> (Vec<Datum>, Datum) {
        let mut items = Vec::new();
        while let Some((item, rest)) = self.pair(list).filter(|_| items.len() <= self.len()) {
            items.push(item);
            list = rest;
        }
        (items, list)
    }

    /// The items of a proper list.
    pub(crate) fn items(&self, list: Datum) -> Option<Vec<Datum>> {
        let (items, tail) = self.items_and_tail(list);
        self.is_null(tail).then_some(items)
    }

    /// A datum as a message shows it: a few items, of which the compound ones are cut short.
    pub(crate) fn sketch(&self, datum: Datum) -> String {
        self.sketch_to(datum, 2)
    }

    fn sketch_to(&self, datum: Datum, depth: u32) -> String {
        match self.node(datum) {
            Node::Null => "()".to_owned(),
            Node::Boolean(truth) => if *truth { "#t" } else { "#f" }.to_owned(),
            Node::Char(c) => format!("#\\{c}"),
            Node::Number(number) => number.to_text(10),
            Node::String(text) => format!("{text:?}"),
            Node::Symbol(name) => self.text(*name).to_owned(),
            Node::Bytes(_) => "#u8(...)".to_owned(),
            Node::Vector(_) => "#(...)".to_owned(),
            Node::Pair(..) => {
                let (items, _) = self.items_and_tail(datum);
                let shown = items.iter().take(if depth == 0 { 0 } else { 6 });
                let mut parts: Vec<_> =
                    shown.map(|&item| self.sketch_to(item, depth - 1)).collect();
                parts.extend((parts.len() < items.len()).then(|| "...".to_owned()));
                format!("({})", parts.join(" "))
            }
        }
    }
}
