//! Parses JSON messages into tokens and then trees, and keeps some of the trees in a cache.

use gclab::{Array, ByteSize, Gc, Map, Mutator, Nil, OutOfMemory, Scope, Text, Vector};

use super::Made;
use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "json",
    summary: "tokens, strings and small maps",
    size_means: "trees in the cache",
    sizes: 1..=10_000_000,
    default_size: 10_000,
    small_size: 10,
    benchmark_heap: ByteSize::mib(112),
    program: Body::Plain(run),
};

const KEYS: [&str; 16] = [
    "id",
    "name",
    "type",
    "status",
    "created_at",
    "owner",
    "tags",
    "items",
    "price",
    "quantity",
    "description",
    "url",
    "parent",
    "enabled",
    "location",
    "attributes",
];
const MESSAGES: u32 = 200;

gclab::record! {
    enum Token { Symbol(u8), Quoted(Text), Digits(u32) }
    enum Value { Number(u32), String(Text), Array(Vector<Value>), Object(Map<Text, Value>) }
}

/// Writes a random value. The outermost is an object, and the innermost are numbers and strings.
fn write(out: &mut String, depth: u32, random: &mut Random) {
    let kind = match depth {
        0 => 0,
        3 => 2 + random.below(3),
        _ => random.below(5),
    };
    if kind <= 1 {
        out.push(if kind == 0 { '{' } else { '[' });
        let (count, first_key) = (2 + random.below(7), random.below(KEYS.len() as u32));
        for i in 0..count {
            if i > 0 {
                out.push_str(", ");
            }
            if kind == 0 {
                out.extend(["\"", KEYS[(first_key + i) % KEYS.len()], "\": "]);
            }
            write(out, depth + 1, random);
        }
        out.push(if kind == 0 { '}' } else { ']' });
    } else if kind == 2 {
        out.push_str(&random.below(100_000).to_string());
    } else {
        out.push('"');
        out.extend((0..3 + random.below(24)).map(|_| char::from(b'a' + random.below(26) as u8)));
        out.push('"');
    }
}

fn tokenize<'s>(s: &'s Scope, text: Gc<'s, Text>) -> Made<'s, Vector<Token>> {
    let tokens = Vector::new_in(s)?;
    let mut at = 0;
    while at < text.len() {
        let first = text.byte(at);
        at += 1;
        if first == b'"' {
            let start = at;
            while text.byte(at) != b'"' {
                at += 1;
            }
            tokens.push(s, Token::quoted_in(s, text.slice(s, start..at)?)?)?;
            at += 1;
        } else if first.is_ascii_digit() {
            let mut value = u32::from(first - b'0');
            while at < text.len() && text.byte(at).is_ascii_digit() {
                value = 10 * value + u32::from(text.byte(at) - b'0');
                at += 1;
            }
            tokens.push(s, Token::digits_in(s, value)?)?;
        } else if first != b' ' {
            tokens.push(s, Token::symbol_in(s, first)?)?;
        }
    }
    Ok(tokens)
}

struct Parser<'s> {
    tokens: Gc<'s, Vector<Token>>,
    at: usize,
}

impl<'s> Parser<'s> {
    fn take(&mut self) -> Gc<'s, Token> {
        self.at += 1;
        self.tokens.get(self.at - 1)
    }

    fn accept(&mut self, wanted: u8) -> bool {
        let found = matches!(self.tokens.get(self.at).get(), Token::Symbol(it) if it == wanted);
        if found {
            self.at += 1;
        }
        found
    }

    fn value(&mut self, s: &'s Scope) -> Made<'s, Value> {
        if self.accept(b'[') {
            let items = Vector::<Value>::new_in(s)?;
            while !self.accept(b']') {
                items.push(s, self.value(s)?)?;
                self.accept(b',');
            }
            return Value::array_in(s, items);
        }
        if self.accept(b'{') {
            let members = Map::<Text, Value>::new_in(s)?;
            while !self.accept(b'}') {
                let Token::Quoted(key) = self.take().get() else { panic!("not a key") };
                self.accept(b':');
                members.insert(s, key, self.value(s)?)?;
                self.accept(b',');
            }
            return Value::object_in(s, members);
        }
        match self.take().get() {
            Token::Digits(number) => Value::number_in(s, number),
            Token::Quoted(text) => Value::string_in(s, text),
            Token::Symbol(_) => panic!("not a value"),
        }
    }
}

/// A sum over the whole tree, which does not depend on the order of an object's members.
fn weigh(value: Gc<Value>) -> u64 {
    match value.get() {
        Value::Number(number) => number.into(),
        Value::String(text) => text.len() as u64 + u64::from(text.byte(0)),
        Value::Array(items) => items.iter().fold(0, |total, item| 3 * total + weigh(item)),
        Value::Object(members) => {
            members.iter().map(|(key, member)| key.len() as u64 * weigh(member)).sum()
        }
    }
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let messages = Vector::<Text>::new_in(m.scope()?)?.root();
    for _ in 0..MESSAGES {
        let s = m.scope()?;
        let mut out = String::new();
        write(&mut out, 0, &mut random);
        messages.get(s).push(s, Text::new_in(s, &out)?)?;
    }
    let cache = Array::<Option<Value>>::new(m, size as usize, Nil)?.root();
    for step in 0..12 * size {
        let s = m.scope()?;
        let tokens = tokenize(s, messages.get(s).get(random.below(MESSAGES)))?;
        let document = Parser { tokens, at: 0 }.value(s)?;
        let Value::Object(members) = document.get() else { panic!("not an object") };
        if let Some(field) = members.get(KEYS[random.below(KEYS.len() as u32)]) {
            sum.fold(weigh(field));
        }
        if step % 4 == 0 {
            let slot = (step / 4 % size) as usize;
            if let Some(old) = cache.get(s).get(slot) {
                sum.fold(weigh(old));
            }
            cache.get(s).set(slot, document);
        }
    }
    Ok(sum)
}
