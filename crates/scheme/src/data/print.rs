//! Values to text, with a stack of its own for what is still open.

use std::fmt::Write;

use gclab::{Address, Value};
use rustc_hash::FxHashMap;

use super::*;
use crate::Program;
use crate::syntax::{CHARACTER_NAMES, ESCAPES, reads_as_symbol};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Display,
    Write,
    /// With labels for all sharing, and not just for cycles.
    Shared,
    /// With no labels.
    Simple,
}

pub(crate) struct Printer<'a> {
    pub(crate) program: &'a Program,
    pub(crate) style: Style,
    pub(crate) text: &'a mut String,
    /// Printing stops once the text is longer than this.
    pub(crate) limit: usize,
}

enum Task<'m> {
    Value(Value<'m>),
    /// What follows an item of a list.
    Tail(Value<'m>),
    /// The parts of an object from an index, and then its closing bracket.
    Parts(Value<'m>, usize, char),
}

/// A part of an object that is printed with its parts.
fn part(value: Value, index: usize) -> Option<Value> {
    if let Some(pair) = value.cast::<Pair>() {
        [pair.car(), pair.cdr()].get(index).copied()
    } else if let Some(vector) = value.cast::<Vector>() {
        vector.try_get(index)
    } else if let Some(record) = value.cast::<Record>() {
        record.try_get(index + 1)
    } else if let Some(condition) = value.cast::<Condition>() {
        [condition.message(), condition.irritants()].get(index).copied()
    } else {
        value.cast::<Values>()?.try_get(index)
    }
}

/// Whether a walk of `whole` as a tree ends within `steps`, which shows that it has no cycle. It
/// needs no table of the objects, and gives up if it finds that it has met one twice.
fn is_tree(whole: Value, steps: usize) -> bool {
    // Brent's method: the mark moves up to the walker at each power of two.
    let (mut waiting, mut mark) = (vec![whole], None);
    for step in 1..steps {
        let Some(object) = waiting.pop() else { return true };
        if mark == object.address() {
            break;
        }
        if step.is_power_of_two() {
            mark = object.address();
        }
        let (first, parts) = (waiting.len(), (0..).map_while(|index| part(object, index)));
        waiting.extend(parts.filter(|&it| part(it, 0).is_some()));
        waiting[first..].reverse();
    }
    false
}

/// The objects that need a label, each with the one that it has been given so far.
fn labelled(whole: Value, style: Style, limit: usize) -> FxHashMap<Option<Address>, Option<usize>> {
    let (mut labels, mut is_open) = (FxHashMap::default(), FxHashMap::default());
    let may_need_labels = match style {
        _ if part(whole, 0).is_none() => false,
        Style::Simple => false,
        Style::Shared => true,
        Style::Display | Style::Write => !is_tree(whole, limit),
    };
    let mut path = Vec::from_iter(may_need_labels.then_some((whole, 0)));
    while let Some((object, index)) = path.pop() {
        let next = part(object, index);
        if index == 0 || next.is_none() {
            is_open.insert(object.address(), next.is_some());
        }
        let Some(next) = next else { continue };
        path.push((object, index + 1));
        match is_open.get(&next.address()) {
            Some(&is_cycle) if is_cycle || style == Style::Shared => {
                _ = labels.insert(next.address(), None)
            }
            None if part(next, 0).is_some() => path.push((next, 0)),
            _ => {}
        }
    }
    labels
}

impl Printer<'_> {
    /// Tells whether all of it fitted.
    pub(crate) fn print(&mut self, whole: Value) -> bool {
        let (mut labels, mut next_label) = (labelled(whole, self.style, self.limit), 0);
        let (mut first, mut tasks) = (Some(Task::Value(whole)), Vec::new());
        while let Some(task) = first.take().or_else(|| tasks.pop()) {
            if self.text.len() > self.limit {
                return false;
            }
            match task {
                Task::Value(value) => match labels.get_mut(&value.address()) {
                    Some(Some(label)) => self.put(format_args!("#{label}#")),
                    label => {
                        if let Some(label) = label {
                            self.put(format_args!("#{}=", label.insert(next_label)));
                            next_label += 1;
                        }
                        self.open(value, &mut tasks);
                    }
                },
                Task::Tail(tail) if tail.is(NULL) => self.text.push(')'),
                Task::Tail(tail) => {
                    match tail.cast::<Pair>().filter(|_| !labels.contains_key(&tail.address())) {
                        Some(pair) => {
                            self.text.push(' ');
                            tasks.extend([Task::Tail(pair.cdr()), Task::Value(pair.car())]);
                        }
                        None => {
                            self.text.push_str(" . ");
                            tasks.extend([
                                Task::Tail(Value::new(tail.mutator(), NULL)),
                                Task::Value(tail),
                            ]);
                        }
                    }
                }
                Task::Parts(object, index, close) => match part(object, index) {
                    Some(next) => {
                        self.separate(object, index);
                        tasks.extend([Task::Parts(object, index + 1, close), Task::Value(next)]);
                    }
                    None => self.text.push(close),
                },
            }
        }
        true
    }

    fn put(&mut self, text: std::fmt::Arguments) {
        self.text.write_fmt(text).expect("a string takes any text");
    }

    /// Prints what comes before a part of an object.
    fn separate(&mut self, object: Value, index: usize) {
        if index > 0 || object.cast::<Vector>().is_none() {
            self.text.push(' ');
        }
        if let Some(record) = object.cast::<Record>()
            && let Some(&field) = self.program.record_type(record.get(0)).fields.get(index)
        {
            self.put(format_args!("{}: ", self.program.syntax.text(field)));
        }
    }

    /// Prints the start of `value`, and adds tasks for the rest.
    fn open<'m>(&mut self, value: Value<'m>, tasks: &mut Vec<Task<'m>>) {
        if let Some(pair) = value.cast::<Pair>() {
            self.text.push('(');
            tasks.extend([Task::Tail(pair.cdr()), Task::Value(pair.car())]);
        } else if value.cast::<Vector>().is_some() {
            self.text.push_str("#(");
            tasks.push(Task::Parts(value, 0, ')'));
        } else if let Some(record) = value.cast::<Record>() {
            self.put(format_args!("#<{}", self.program.record_name(record.get(0))));
            let has_fields = !self.program.record_type(record.get(0)).fields.is_empty();
            tasks.push(Task::Parts(value, if has_fields { 0 } else { record.len() }, '>'));
        } else if value.cast::<Values>().is_some() || value.cast::<Condition>().is_some() {
            self.text.push_str(if value.cast::<Values>().is_some() {
                "#<values"
            } else {
                "#<error"
            });
            tasks.push(Task::Parts(value, 0, '>'));
        } else {
            self.atom(value);
        }
    }

    fn atom(&mut self, value: Value) {
        let is_plain = self.style == Style::Display;
        if let Some(int) = value.as_int() {
            self.put(format_args!("{int}"));
        } else if let Some(c) = char_of(value) {
            if is_plain { self.text.push(c) } else { self.character(c) }
        } else if let Some(text) = Text::of(value) {
            if is_plain { self.text.extend(text.chars()) } else { self.quoted(text, '"') }
        } else if let Some(symbol) = value.cast::<Symbol>() {
            let (start, name) = (self.text.len(), Text::new(symbol.chars()));
            self.text.extend(name.chars());
            if !is_plain && !reads_as_symbol(&self.text[start..]) {
                self.text.truncate(start);
                self.quoted(name, '|');
            }
        } else if let Some(number) = number_of(value) {
            self.text.push_str(&number.to_text(10));
        } else if let Some(bytes) = value.cast::<Bytevector>() {
            self.text.push_str("#u8(");
            bytes.iter().enumerate().for_each(|(index, byte)| {
                self.put(format_args!("{}{byte}", if index > 0 { " " } else { "" }))
            });
            self.text.push(')');
        } else if let Some(closure) = value.cast::<Closure>() {
            let name = closure
                .get(0)
                .as_int()
                .and_then(|entry| self.program.procedure_name(entry as usize));
            self.put(format_args!(
                "#<procedure{}>",
                name.map_or_default(|name| format!(" {name}"))
            ));
        } else if value.cast::<RecordType>().is_some() {
            self.put(format_args!("#<record-type {}>", self.program.record_name(value)));
        } else if value.cast::<WeakBox>().is_some() {
            self.text.push_str("#<weak-box>");
        } else if let Some(name) = value.type_name() {
            self.put(format_args!("#<{}>", name.to_lowercase()));
        } else {
            let words = [(FALSE, "#f"), (TRUE, "#t"), (NULL, "()"), (EOF, "#<eof>")];
            self.text.push_str(
                words.iter().find(|it| value.is(it.0)).map_or("#<unspecified>", |it| it.1),
            );
        }
    }

    fn character(&mut self, c: char) {
        match CHARACTER_NAMES.iter().find(|(_, named)| *named == c) {
            Some((name, _)) => self.put(format_args!("#\\{name}")),
            None if c.is_control() || c.is_whitespace() => {
                self.put(format_args!("#\\x{:x}", u32::from(c)))
            }
            None => self.put(format_args!("#\\{c}")),
        }
    }

    fn quoted(&mut self, text: Text, quote: char) {
        self.text.push(quote);
        for c in text.chars() {
            match ESCAPES.iter().find(|(_, escaped)| *escaped == c) {
                Some((letter, _)) => self.text.extend(['\\', *letter]),
                None if c == quote || c == '\\' => self.text.extend(['\\', c]),
                None if c.is_control() => self.put(format_args!("\\x{:x};", u32::from(c))),
                None => self.text.push(c),
            }
        }
        self.text.push(quote);
    }
}
