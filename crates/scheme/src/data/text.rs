//! The characters of strings and symbols: a byte each if they all fit in one, and otherwise four.

use std::cmp::Ordering;
use std::ops::Range;

use gclab::{Gc, Mutator, OutOfMemory, Value};

use super::{Kept, Latin1, Str, StrFields, Utf32};

#[derive(Clone, Copy)]
pub(crate) enum Text<'m> {
    Narrow(Gc<'m, Latin1>),
    Wide(Gc<'m, Utf32>),
}

impl<'m> Text<'m> {
    /// What the `chars` field of a string or a symbol holds.
    #[inline(always)]
    pub(crate) fn new(chars: Value<'m>) -> Text<'m> {
        match chars.cast() {
            Some(narrow) => Text::Narrow(narrow),
            None => Text::Wide(chars.cast().expect("characters are narrow or wide")),
        }
    }

    /// The characters of `value`, if it is a string.
    #[inline(always)]
    pub(crate) fn of(value: Value<'m>) -> Option<Text<'m>> {
        Some(Text::new(value.cast::<Str>()?.chars()))
    }

    pub(crate) fn needs_wide(c: char) -> bool {
        u8::try_from(c).is_err()
    }

    pub(crate) fn is_wide(self) -> bool {
        matches!(self, Text::Wide(_))
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        match self {
            Text::Narrow(narrow) => narrow.len(),
            Text::Wide(wide) => wide.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn code(self, index: usize) -> Option<u32> {
        match self {
            Text::Narrow(narrow) => narrow.try_get(index).map(u32::from),
            Text::Wide(wide) => wide.try_get(index),
        }
    }

    #[inline]
    pub(crate) fn slice(self, range: Range<usize>) -> impl DoubleEndedIterator<Item = char> {
        range.map(move |index| {
            self.code(index).and_then(char::from_u32).expect("the range is in the text")
        })
    }

    #[inline]
    pub(crate) fn chars(self) -> impl DoubleEndedIterator<Item = char> {
        self.slice(0..self.len())
    }

    pub(crate) fn to_string(self, range: Range<usize>) -> String {
        if let Text::Narrow(narrow) = self {
            let bytes: Vec<_> = range.clone().map(|index| narrow.get(index)).collect();
            if bytes.is_ascii()
                && let Ok(string) = String::from_utf8(bytes)
            {
                return string;
            }
        }
        self.slice(range).collect()
    }

    #[inline]
    pub(crate) fn compare(self, other: Text) -> Ordering {
        match (self, other) {
            (Text::Narrow(a), Text::Narrow(b)) => a.iter().cmp(b.iter()),
            _ => self.chars().cmp(other.chars()),
        }
    }

    #[inline]
    pub(crate) fn spells(self, name: &str) -> bool {
        match self {
            Text::Narrow(narrow) if name.is_ascii() => {
                narrow.len() == name.len() && narrow.iter().zip(name.bytes()).all(|(a, b)| a == b)
            }
            _ => self.chars().eq(name.chars()),
        }
    }

    /// The text is wide if `c` needs that.
    #[inline]
    pub(crate) fn set(self, index: usize, c: char) {
        match self {
            Text::Narrow(narrow) => narrow.set(index, c as u8),
            Text::Wide(wide) => wide.set(index, u32::from(c)),
        }
    }

    /// The text is wide if `source` is.
    pub(crate) fn copy_from(self, at: usize, source: Text, range: Range<usize>) {
        match (self, source) {
            (Text::Narrow(target), Text::Narrow(source)) => target.copy_from(at, source, range),
            (Text::Wide(target), Text::Wide(source)) => target.copy_from(at, source, range),
            _ => source.slice(range).zip(at..).for_each(|(c, index)| self.set(index, c)),
        }
    }
}

/// Room for `len` characters, which `fill` writes.
#[inline]
pub(crate) fn new_chars(
    m: &mut Mutator,
    len: usize,
    wide: bool,
    fill: impl FnOnce(&Mutator, Text),
) -> Result<Kept, OutOfMemory> {
    let chars = if wide {
        Utf32::new(m, len, 0u32)?.as_value()
    } else {
        Latin1::new(m, len, 0u8)?.as_value()
    };
    fill(chars.mutator(), Text::new(chars));
    Ok(chars.root())
}

/// The string that has these characters.
#[inline]
pub(crate) fn wrap_chars(m: &mut Mutator, chars: Kept) -> Result<Kept, OutOfMemory> {
    Ok(Str::new(m, &chars)?.as_value().root())
}

pub(super) fn chars_from(m: &mut Mutator, text: &str) -> Result<Kept, OutOfMemory> {
    if text.is_ascii() {
        return Ok(Latin1::from_slice(m, text.as_bytes())?.as_value().root());
    }
    let (len, wide) = (text.chars().count(), text.chars().any(Text::needs_wide));
    new_chars(m, len, wide, |_, new| {
        text.chars().enumerate().for_each(|(index, c)| new.set(index, c))
    })
}

pub(crate) fn new_string(m: &mut Mutator, text: &str) -> Result<Kept, OutOfMemory> {
    let chars = chars_from(m, text)?;
    wrap_chars(m, chars)
}
