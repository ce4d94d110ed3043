//! Tokens to data, with a stack of its own for what is still open.

use rustc_hash::FxHashMap;

use super::lexer::{Bracket, Lexer, Token};
use super::{Datum, Input, Node, Syntax};
use crate::error::SyntaxError;
use crate::number::Number;
use crate::source::Position;

/// The most nodes in a [`Syntax`] that is being read into.
const MAX_NODES: usize = 1 << 27;

/// What waits for the next datum.
enum Open {
    /// Its items are those from `first` in the reader's list.
    Sequence {
        bracket: Bracket,
        first: usize,
    },
    Dot,
    /// A dot and the datum after it.
    Tail(Datum),
    Prefix(&'static str),
    DatumComment,
    /// The node that stands for the labelled datum until that is complete.
    Label(Datum),
}

pub(crate) struct Reader<'a, I> {
    lexer: Lexer<'a, I>,
    syntax: &'a mut Syntax,
    open: Vec<(Open, Position)>,
    items: Vec<Datum>,
    labels: FxHashMap<u64, Datum>,
    /// What each label's stand-in has turned out to be.
    labelled: FxHashMap<Datum, Datum>,
}

impl<'a, I: Input> Reader<'a, I> {
    pub(crate) fn new(
        input: &'a mut I,
        syntax: &'a mut Syntax,
        start: Position,
        folds_case: bool,
    ) -> Self {
        Reader {
            lexer: Lexer { input, folds_case, next: start, start, word: String::new() },
            syntax,
            open: Vec::new(),
            items: Vec::new(),
            labels: FxHashMap::default(),
            labelled: FxHashMap::default(),
        }
    }

    /// Whether the latest directive was `#!fold-case`.
    pub(crate) fn folds_case(&self) -> bool {
        self.lexer.folds_case
    }

    pub(crate) fn read_all(mut self) -> Result<Vec<Datum>, SyntaxError> {
        std::iter::from_fn(|| self.read().transpose()).collect()
    }

    /// The next datum, unless the input has ended.
    pub(crate) fn read(&mut self) -> Result<Option<Datum>, SyntaxError> {
        let first_node = self.syntax.len();
        while let Some(token) = self.lexer.token(self.syntax)? {
            if self.syntax.len() + self.open.len() > MAX_NODES {
                return SyntaxError::at(
                    self.lexer.start,
                    format!("a datum has at most {MAX_NODES} parts"),
                );
            }
            if let Some(datum) = self.step(token)?
                && let Some(whole) = self.deliver(datum)?
            {
                return Ok(Some(self.replace_stand_ins(first_node, whole)));
            }
        }
        match self.open.last() {
            None => Ok(None),
            Some((Open::Sequence { .. }, at)) => {
                SyntaxError::at(*at, "this parenthesis is never closed")
            }
            Some((_, at)) => SyntaxError::at(*at, "the text ends in the middle of a datum"),
        }
    }

    /// Gives the datum that `token` completes, if any.
    fn step(&mut self, token: Token) -> Result<Option<Datum>, SyntaxError> {
        let at = self.lexer.start;
        let open = match token {
            Token::Atom(node) => return Ok(Some(self.syntax.add(node, at))),
            Token::Close => return self.close().map(Some),
            Token::Reference(label) => match self.labels.get(&label) {
                Some(stand_in) => {
                    return Ok(Some(*self.labelled.get(stand_in).unwrap_or(stand_in)));
                }
                None => return SyntaxError::at(at, format!("there is no label #{label}=")),
            },
            Token::Open(bracket) => Open::Sequence { bracket, first: self.items.len() },
            Token::Prefix(word) => Open::Prefix(word),
            Token::DatumComment => Open::DatumComment,
            Token::Label(label) => {
                let stand_in = self.syntax.add(Node::Null, at);
                self.labels.insert(label, stand_in);
                Open::Label(stand_in)
            }
            Token::Dot => match self.open.last() {
                Some(&(Open::Sequence { bracket: Bracket::List, first }, _))
                    if first < self.items.len() =>
                {
                    Open::Dot
                }
                _ => return SyntaxError::at(at, "a dot belongs before the last datum of a list"),
            },
        };
        self.open.push((open, at));
        Ok(None)
    }

    fn close(&mut self) -> Result<Datum, SyntaxError> {
        let tail = match self.open.pop_if(|(open, _)| matches!(open, Open::Tail(_))) {
            Some((Open::Tail(tail), _)) => Some(tail),
            _ => None,
        };
        let (bracket, first, at) = match self.open.pop() {
            Some((Open::Sequence { bracket, first }, at)) => (bracket, first, at),
            Some((_, at)) => return SyntaxError::at(at, "a datum must follow this"),
            None => return SyntaxError::at(self.lexer.start, "this parenthesis closes nothing"),
        };
        let items = &self.items[first..];
        let datum = match bracket {
            Bracket::List => self.syntax.add_list(items, tail, at),
            Bracket::Vector => self.syntax.add(Node::Vector(items.into()), at),
            Bracket::Bytes => {
                let bytes = items.iter().map(|&item| self.byte(item)).collect::<Result<_, _>>()?;
                self.syntax.add(Node::Bytes(bytes), at)
            }
        };
        self.items.truncate(first);
        Ok(datum)
    }

    fn byte(&self, item: Datum) -> Result<u8, SyntaxError> {
        match self.syntax.node(item) {
            Node::Number(number) if let Number::Small(byte @ 0..=255) = **number => Ok(byte as u8),
            _ => SyntaxError::at(
                self.syntax.position(item),
                "a bytevector holds integers from 0 to 255",
            ),
        }
    }

    /// Hands a datum to what waits for it. Gives the outermost one once that is complete.
    fn deliver(&mut self, mut datum: Datum) -> Result<Option<Datum>, SyntaxError> {
        while let Some((open, at)) = self.open.last_mut() {
            match *open {
                Open::Sequence { .. } => self.items.push(datum),
                Open::Dot => *open = Open::Tail(datum),
                Open::Tail(_) => return SyntaxError::at(*at, "only one datum may follow a dot"),
                Open::DatumComment => drop(self.open.pop()),
                Open::Label(stand_in) if stand_in == datum => {
                    return SyntaxError::at(*at, "a label cannot stand for itself");
                }
                Open::Label(stand_in) => {
                    self.labelled.insert(stand_in, datum);
                    self.open.pop();
                    continue;
                }
                Open::Prefix(word) => {
                    let keyword = Node::Symbol(self.syntax.intern(word));
                    let keyword = self.syntax.add(keyword, *at);
                    datum = self.syntax.add_list(&[keyword, datum], None, *at);
                    self.open.pop();
                    continue;
                }
            }
            return Ok(None);
        }
        Ok(Some(datum))
    }

    fn replace_stand_ins(&mut self, first_node: usize, whole: Datum) -> Datum {
        if self.labels.is_empty() {
            return whole;
        }
        self.labels.clear();
        let labelled = std::mem::take(&mut self.labelled);
        // A stand-in leads only to one that was opened earlier, so this ends.
        let replace = |datum: &mut Datum| {
            while let Some(&actual) = labelled.get(datum) {
                *datum = actual;
            }
        };
        for node in &mut self.syntax.nodes[first_node..] {
            match node {
                Node::Pair(first, rest) => [first, rest].into_iter().for_each(replace),
                Node::Vector(items) => items.iter_mut().for_each(replace),
                _ => {}
            }
        }
        whole
    }
}
