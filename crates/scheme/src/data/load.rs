//! From the reader's data to the heap, without recursion, and with sharing and cycles kept.

use gclab::{Mutator, Nil, OutOfMemory, Value};

use super::{
    Bytevector, Kept, NULL, Pair, PairFields, Symbols, Vector, boolean, character, new_number,
    new_string,
};
use crate::syntax::{Datum, Node, Syntax};

pub(crate) struct Loader<'a> {
    pub(crate) m: &'a mut Mutator,
    pub(crate) symbols: &'a mut Symbols,
    pub(crate) syntax: &'a Syntax,
}

impl Loader<'_> {
    /// A value for each datum. Meanwhile the objects are kept above the program's constants.
    pub(crate) fn load(mut self, data: &[Datum]) -> Result<Vec<Kept>, OutOfMemory> {
        let first = self.m.constants().len();
        let (mut slots, mut loaded, mut wanted) =
            (vec![u32::MAX; self.syntax.len()], Vec::new(), data.to_vec());
        while let Some(datum) = wanted.pop() {
            if slots[datum.index()] == u32::MAX {
                slots[datum.index()] = loaded.len() as u32;
                loaded.push(datum);
                let object = self.shell(datum, &mut wanted)?;
                self.m.constants().push(&object);
            }
        }
        let m = &*self.m;
        let value = |datum: Datum| m.constants().get(first + slots[datum.index()] as usize);
        loaded.into_iter().for_each(|datum| link(self.syntax.node(datum), value(datum), value));
        let values = data.iter().map(|&datum| value(datum).root()).collect();
        m.constants().truncate(first);
        Ok(values)
    }

    /// The object for `datum`, still without its parts, which are added to `wanted`.
    fn shell(&mut self, datum: Datum, wanted: &mut Vec<Datum>) -> Result<Kept, OutOfMemory> {
        let m = &mut *self.m;
        Ok(match self.syntax.node(datum) {
            Node::Null => m.root(NULL),
            Node::Boolean(truth) => m.root(boolean(*truth)),
            Node::Char(c) => m.root(character(*c)),
            Node::Number(number) => new_number(m, number)?,
            Node::String(text) => new_string(m, text)?,
            Node::Bytes(bytes) => Bytevector::from_slice(m, bytes)?.as_value().root(),
            Node::Symbol(name) => self.symbols.intern(m, self.syntax.text(*name))?,
            Node::Pair(car, cdr) => {
                wanted.extend([cdr, car]);
                Pair::new(m, Nil, Nil)?.as_value().root()
            }
            Node::Vector(items) => {
                wanted.extend(items);
                Vector::new(m, items.len(), Nil)?.as_value().root()
            }
        })
    }
}

fn link<'m>(node: &Node, object: Value<'m>, value: impl Fn(Datum) -> Value<'m>) {
    match node {
        Node::Pair(car, cdr) if let Some(pair) = object.cast::<Pair>() => {
            pair.set_car(value(*car));
            pair.set_cdr(value(*cdr));
        }
        Node::Vector(items) if let Some(vector) = object.cast::<Vector>() => {
            items.iter().enumerate().for_each(|(index, &item)| vector.set(index, value(item)));
        }
        _ => {}
    }
}
