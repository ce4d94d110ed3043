//! A workload's parameters: how they are declared, checked and read.

use std::ops::RangeInclusive;

use gclab::ByteSize;
use thiserror::Error;

/// One parameter of a [`Workload`](crate::Workload). Its default is written as a user would write
/// it, and each constructor has a method of [`Params`] that reads the value.
///
/// ```
/// use gclab::ByteSize;
/// use gclab_workloads::Param;
///
/// const PARAMS: &[Param] = &[
///     Param::size("cache", "4M", ByteSize::kib(1)..=ByteSize::gib(1), "the data that is kept"),
///     Param::choice("eviction", "fifo", &["fifo", "random"], "which entry goes next"),
/// ];
/// assert_eq!(PARAMS[1].accepts(), "fifo or random");
/// ```
#[derive(Clone, Debug)]
pub struct Param {
    /// The `KEY` of `--param KEY=VALUE`.
    pub name: &'static str,
    /// Its value unless it is set.
    pub default: &'static str,
    /// What it means, in one line.
    pub summary: &'static str,
    kind: Kind,
    /// The words that it accepts besides the values of its kind.
    words: &'static [&'static str],
}

#[derive(Clone, Debug)]
enum Kind {
    Size(RangeInclusive<ByteSize>),
    SizeRange(RangeInclusive<ByteSize>),
    Count(RangeInclusive<u32>),
    Number(RangeInclusive<f64>),
    Choice,
}

#[derive(Clone, Copy, Debug)]
enum Value {
    Size(ByteSize),
    SizeRange(ByteSize, ByteSize),
    Count(u32),
    Number(f64),
    Word,
}

impl Param {
    /// A size within `limits`, written as for `--heap`: `512`, `64K` or `1.5G`.
    pub const fn size(
        name: &'static str,
        default: &'static str,
        limits: RangeInclusive<ByteSize>,
        summary: &'static str,
    ) -> Param {
        Param { name, default, summary, kind: Kind::Size(limits), words: &[] }
    }

    /// A least and a greatest size within `limits`, written `16..4K`. One size stands for both.
    pub const fn size_range(
        name: &'static str,
        default: &'static str,
        limits: RangeInclusive<ByteSize>,
        summary: &'static str,
    ) -> Param {
        Param { name, default, summary, kind: Kind::SizeRange(limits), words: &[] }
    }

    /// A whole number within `limits`.
    pub const fn count(
        name: &'static str,
        default: &'static str,
        limits: RangeInclusive<u32>,
        summary: &'static str,
    ) -> Param {
        Param { name, default, summary, kind: Kind::Count(limits), words: &[] }
    }

    /// A number within `limits` that may have a fraction, such as a share from 0 to 1.
    pub const fn number(
        name: &'static str,
        default: &'static str,
        limits: RangeInclusive<f64>,
        summary: &'static str,
    ) -> Param {
        Param { name, default, summary, kind: Kind::Number(limits), words: &[] }
    }

    /// One of `words`. [`Params::text`] reads it.
    pub const fn choice(
        name: &'static str,
        default: &'static str,
        words: &'static [&'static str],
        summary: &'static str,
    ) -> Param {
        Param { name, default, summary, kind: Kind::Choice, words }
    }

    /// Makes a size or a number also accept `words`, such as `auto`. The program must look for them
    /// with [`Params::text`] before it reads the value.
    pub const fn or(self, words: &'static [&'static str]) -> Param {
        Param { words, ..self }
    }

    /// The values that it accepts, in words.
    pub fn accepts(&self) -> String {
        let sizes = |limits: &RangeInclusive<ByteSize>| {
            format!("a size from {} to {}", limits.start(), limits.end())
        };
        let values = match &self.kind {
            Kind::Size(limits) => Some(format!("{}, written like 64K or 1.5M", sizes(limits))),
            Kind::SizeRange(limits) => {
                Some(format!("{}, or a rising range of them like 16..4K", sizes(limits)))
            }
            Kind::Count(it) => Some(format!("a whole number from {} to {}", it.start(), it.end())),
            Kind::Number(it) => Some(format!("a number from {} to {}", it.start(), it.end())),
            Kind::Choice => None,
        };
        let choices: Vec<_> = self.words.iter().copied().chain(values.as_deref()).collect();
        match choices.split_last() {
            Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
            _ => choices.concat(),
        }
    }

    fn parse(&self, text: &str) -> Result<Value, ParamError> {
        fn within<T: std::str::FromStr + PartialOrd>(
            text: &str,
            limits: &RangeInclusive<T>,
        ) -> Option<T> {
            text.trim().parse().ok().filter(|value| limits.contains(value))
        }

        let value = match &self.kind {
            _ if self.words.contains(&text) => Some(Value::Word),
            Kind::Size(limits) => within(text, limits).map(Value::Size),
            Kind::SizeRange(limits) => {
                let (least, most) = text.split_once("..").unwrap_or((text, text));
                let ends = within(least, limits).zip(within(most, limits));
                ends.filter(|(least, most)| least <= most).map(|it| Value::SizeRange(it.0, it.1))
            }
            Kind::Count(limits) => within(text, limits).map(Value::Count),
            Kind::Number(limits) => within(text, limits).map(Value::Number),
            Kind::Choice => None,
        };
        value.ok_or_else(|| ParamError::Invalid {
            name: self.name,
            value: text.to_owned(),
            accepts: self.accepts(),
        })
    }
}

/// Why a parameter could not be set.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum ParamError {
    /// No parameter has this name.
    #[error("there is no parameter called '{0}'")]
    Unknown(String),
    /// The parameter does not accept the value.
    #[error("invalid value '{value}' for the parameter '{name}': it must be {accepts}")]
    Invalid {
        /// The parameter's name.
        name: &'static str,
        /// What it was to be set to.
        value: String,
        /// What it [accepts](Param::accepts).
        accepts: String,
    },
}

/// A valid value for each of a workload's parameters.
///
/// Reading one searches for its name, so a program reads them before its loops. It panics if there
/// is no such parameter, or if the value is of another kind.
///
/// ```
/// use gclab::ByteSize;
///
/// let mut params = gclab_workloads::SYNTHETIC.default_params();
/// params.set("live", "1.5M")?;
/// assert_eq!(params.size("live"), ByteSize::kib(1536));
/// assert_eq!(params.given().collect::<Vec<_>>(), [("live", "1.5M")]);
/// assert!(params.set("live", "plenty").is_err());
/// # Ok::<(), gclab_workloads::ParamError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Params(Vec<Entry>);

#[derive(Clone, Debug)]
struct Entry {
    param: &'static Param,
    /// What it was set to, if it was.
    given: Option<String>,
    value: Value,
}

impl Entry {
    fn text(&self) -> &str {
        self.given.as_deref().unwrap_or(self.param.default)
    }
}

impl Params {
    pub(crate) fn new(declared: &'static [Param]) -> Params {
        let entry = |param: &'static Param| match param.parse(param.default) {
            Ok(value) => Entry { param, given: None, value },
            Err(error) => panic!("a workload declares a wrong default: {error}"),
        };
        Params(declared.iter().map(entry).collect())
    }

    /// Sets a parameter from its text. After an error it is as it was.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), ParamError> {
        let entry = self.0.iter_mut().find(|entry| entry.param.name == name);
        let entry = entry.ok_or_else(|| ParamError::Unknown(name.to_owned()))?;
        entry.value = entry.param.parse(text)?;
        entry.given = Some(text.to_owned());
        Ok(())
    }

    /// The name and the text of every parameter, in the order of their declaration.
    pub fn all(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|entry| (entry.param.name, entry.text()))
    }

    /// The same for those that have been [set](Params::set).
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().filter_map(|entry| Some((entry.param.name, entry.given.as_deref()?)))
    }

    /// The value of a [`Param::choice`], or that of any other parameter as it was written.
    #[track_caller]
    pub fn text(&self, name: &str) -> &str {
        self.entry(name).text()
    }

    /// The value of a [`Param::size`].
    #[track_caller]
    pub fn size(&self, name: &str) -> ByteSize {
        let Value::Size(size) = self.entry(name).value else { misread(name, "a size") };
        size
    }

    /// The value of a [`Param::size_range`].
    #[track_caller]
    pub fn size_range(&self, name: &str) -> RangeInclusive<ByteSize> {
        let Value::SizeRange(least, most) = self.entry(name).value else {
            misread(name, "a range of sizes")
        };
        least..=most
    }

    /// The value of a [`Param::count`].
    #[track_caller]
    pub fn count(&self, name: &str) -> u32 {
        let Value::Count(count) = self.entry(name).value else { misread(name, "a count") };
        count
    }

    /// The value of a [`Param::number`].
    #[track_caller]
    pub fn number(&self, name: &str) -> f64 {
        let Value::Number(number) = self.entry(name).value else { misread(name, "a number") };
        number
    }

    #[track_caller]
    fn entry(&self, name: &str) -> &Entry {
        let Some(entry) = self.0.iter().find(|entry| entry.param.name == name) else {
            panic!("the workload reads a parameter called '{name}', which it does not declare")
        };
        entry
    }
}

#[track_caller]
fn misread(name: &str, kind: &str) -> ! {
    panic!("the workload reads its parameter '{name}' as {kind}, which it is not")
}
