//! Reading a script from text.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use gclab::{ByteSize, HeapBuilder};
use gclab_heap::Slot;
use thiserror::Error;

use super::step::FIELDS;
use super::{Model, Operand, Place, Script, Settings, Shape, Step};

const LENGTHS: RangeInclusive<usize> = 0..=1 << 24;
const GARBAGE: RangeInclusive<ByteSize> = ByteSize::kib(1)..=ByteSize::gib(1);
const MAX_NAME_CHARS: usize = 40;
const RESERVED: [&str; 4] = ["nil", "true", "false", "stack"];

/// How each command is written.
const FORMS: [&str; 13] = [
    "new NAME [record LEFT RIGHT | array LENGTH [FILL] | bytes LENGTH | numbers LENGTH \
     | weak TARGET | ephemeron KEY VALUE]",
    "link PLACE VALUE",
    "drop NAME...",
    "collect [young | step]",
    "garbage SIZE",
    "root NAME",
    "share NAME",
    "push VALUE",
    "pop",
    "heap SIZE",
    "workers N",
    "stress N",
    "verify on|off",
];

/// What is wrong with the text of a [`Script`].
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("line {line}: {problem}")]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub problem: String,
}

impl FromStr for Script {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Script, ParseError> {
        let mut script = Script::new(Settings::DEFAULT, []);
        let mut model = Model::default();
        for (text, line) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let code = text.split_once('#').map_or(text, |(code, _comment)| code);
            let words: Vec<_> = code.split_whitespace().collect();
            script
                .add_line(&words, line, &mut model)
                .map_err(|problem| ParseError { line, problem })?;
        }
        Ok(script)
    }
}

impl Script {
    fn add_line(&mut self, words: &[&str], line: usize, model: &mut Model) -> Result<(), String> {
        if let Some(settings) = setting(words, self.settings)? {
            self.settings = settings;
            let misplaced = || format!("'{}' must come before the first step", words[0]);
            return self.steps.is_empty().then_some(()).ok_or_else(misplaced);
        }
        for step in steps(words)? {
            if self.steps.len() == Script::MAX_STEPS {
                return Err(format!("a script has at most {} steps", Script::MAX_STEPS));
            }
            model.take(&step)?;
            self.steps.push(step);
            self.lines.push(line);
        }
        Ok(())
    }
}

/// The settings after this line, if it is one.
fn setting(words: &[&str], old: Settings) -> Result<Option<Settings>, String> {
    Ok(Some(match *words {
        ["heap", size] => Settings { heap: within(size, "a size", HeapBuilder::SIZES)?, ..old },
        ["workers", n] => Settings { workers: within(n, "a number", HeapBuilder::WORKERS)?, ..old },
        ["stress", n] => Settings { stress: Some(within(n, "a number", 1..=u64::MAX)?), ..old },
        ["verify", switch @ ("on" | "off")] => Settings { verify: switch == "on", ..old },
        _ => return Ok(None),
    }))
}

fn steps(words: &[&str]) -> Result<Vec<Step>, String> {
    Ok(vec![match *words {
        [] => return Ok(Vec::new()),
        ["drop", _, ..] => return words[1..].iter().map(|it| name(it).map(Step::Drop)).collect(),
        ["new", object, ref rest @ ..] => Step::New(name(object)?, shape(rest)?),
        ["link", target, value] => Step::Link(place(target)?, operand(value)?),
        ["root", object] => Step::Root(name(object)?),
        ["share", object] => Step::Share(name(object)?),
        ["push", value] => Step::Push(operand(value)?),
        ["pop"] => Step::Pop,
        ["garbage", size] => Step::Garbage(within(size, "a size", GARBAGE)?),
        ["collect"] => Step::Collect,
        ["collect", "young"] => Step::CollectYoung,
        ["collect", "step"] => Step::CollectStep,
        [command, ..] => return Err(usage(command)),
    }])
}

fn shape(words: &[&str]) -> Result<Shape, String> {
    let length = |word| within(word, "a length", LENGTHS);
    Ok(match *words {
        [] | ["record"] => Shape::Record(Operand::Nil, Operand::Nil),
        ["record", left, right] => Shape::Record(operand(left)?, operand(right)?),
        ["array", len] => Shape::Array(length(len)?, Operand::Nil),
        ["array", len, fill] => Shape::Array(length(len)?, operand(fill)?),
        ["bytes", len] => Shape::Bytes(length(len)?),
        ["numbers", len] => Shape::Numbers(length(len)?),
        ["weak", target] => Shape::Weak(name(target)?),
        ["ephemeron", key, value] => Shape::Ephemeron(name(key)?, operand(value)?),
        _ => return Err(usage("new")),
    })
}

fn usage(command: &str) -> String {
    let commands = FORMS.map(|form| form.split_once(' ').map_or(form, |(command, _)| command));
    match commands.iter().position(|&known| known == command) {
        Some(index) => format!("'{command}' is written: {}", FORMS[index]),
        None => format!("'{command}' is not a command; they are {}", commands.join(", ")),
    }
}

fn name(word: &str) -> Result<String, String> {
    if RESERVED.contains(&word) {
        return Err(format!("'{word}' is a reserved word, and cannot name an object"));
    }
    if let Some((end, _)) = word.char_indices().nth(MAX_NAME_CHARS) {
        let start = &word[..end];
        return Err(format!(
            "'{start}...' is too long: a name has at most {MAX_NAME_CHARS} characters"
        ));
    }
    let is_name = word.starts_with(char::is_alphabetic)
        && word.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-'));
    is_name.then(|| word.to_owned()).ok_or_else(|| {
        format!("'{word}' is not a name: a letter, and then any letters, digits, _ and -")
    })
}

fn operand(word: &str) -> Result<Operand, String> {
    Ok(match word {
        "nil" => Operand::Nil,
        "true" | "false" => Operand::Bool(word == "true"),
        _ if word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => {
            Operand::Int(within(word, "an integer", Slot::MIN_INT..=Slot::MAX_INT)?)
        }
        _ => Operand::Object(name(word)?),
    })
}

fn place(word: &str) -> Result<Place, String> {
    if let Some((holder, index)) = word.strip_suffix(']').and_then(|word| word.split_once('[')) {
        let index = within(index, "an index", LENGTHS)?;
        let is_stack = holder == "stack";
        return Ok(if is_stack {
            Place::Stack(index)
        } else {
            Place::Element(name(holder)?, index)
        });
    }
    let field = word.split_once('.').and_then(|(holder, field)| {
        Some((holder, FIELDS.iter().position(|&known| known == field)?))
    });
    let (holder, index) = field.ok_or_else(|| {
        format!("'{word}' is not a place: write a.left, a.right, a[3] or stack[3]")
    })?;
    Ok(Place::Field(name(holder)?, index))
}

fn within<T>(word: &str, noun: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    let value = word.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("'{word}' is not {noun} from {} to {}", range.start(), range.end()))
}
