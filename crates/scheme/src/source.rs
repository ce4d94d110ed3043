//! A program's text, and places in it.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// The most bytes in all of a program's files.
const MAX_BYTES: usize = 256 << 20;
/// The most characters of a line that a message shows on either side of the place.
const CONTEXT: usize = 80;

/// The text of a file of Scheme, and the name that messages give it.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl Source {
    /// A program in memory. Files that it includes are found from `path`.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Source {
        Source { path: path.into(), text: text.trim_prefix('\u{feff}').to_owned() }
    }

    /// Reads a file of UTF-8.
    pub fn read(path: &Path) -> io::Result<Source> {
        let file = io::Read::take(std::fs::File::open(path)?, MAX_BYTES as u64 + 1);
        let text = io::read_to_string(file)?;
        if text.len() > MAX_BYTES {
            return Err(too_long());
        }
        Ok(Source::new(path, &text))
    }
}

fn too_long() -> io::Error {
    io::Error::other(format!("a program is at most {} MiB long", MAX_BYTES >> 20))
}

/// A byte of a program: an offset into all its files, laid end to end. The standard library's code
/// has no position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position(u32);

impl Position {
    pub(crate) const NONE: Position = Position(0);

    pub(crate) fn is_known(self) -> bool {
        self != Position::NONE
    }

    pub(crate) fn after(self, bytes: usize) -> Position {
        if self.is_known() { Position(self.0 + bytes as u32) } else { self }
    }

    pub(crate) fn or(self, other: Position) -> Position {
        if self.is_known() { self } else { other }
    }
}

/// A program's files, each with the position of its start.
#[derive(Debug, Default)]
pub(crate) struct Sources(Vec<(Position, Source)>);

impl Sources {
    pub(crate) fn add(&mut self, source: Source) -> io::Result<(Position, &str)> {
        let after = |(start, last): &(Position, Source)| start.after(last.text.len() + 1);
        let start = self.0.last().map_or(Position(1), after);
        if start.0 as usize + source.text.len() > MAX_BYTES + 1 {
            return Err(too_long());
        }
        Ok((start, &self.0.push_mut((start, source)).1.text))
    }

    /// The file that holds `position`, and the offset in it.
    pub(crate) fn find(&self, position: Position) -> Option<(&Source, usize)> {
        let (start, source) = self.0.iter().rfind(|(start, _)| start.0 <= position.0)?;
        Some((source, (position.0 - start.0) as usize))
    }

    pub(crate) fn locate(&self, position: Position) -> Option<Location> {
        let (Source { path, text }, offset) = self.find(position)?;
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let start = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let rest = after.split(['\n', '\r']).next().unwrap_or_default();
        let line_ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = start.chars().count();
        let visible = |c: char| if c.is_control() && c != '\t' { '\u{fffd}' } else { c };
        Some(Location {
            file: path.clone(),
            line: line_ends + 1,
            column: column + 1,
            before: start.chars().skip(column.saturating_sub(CONTEXT)).map(visible).collect(),
            after: rest.chars().take(CONTEXT).map(visible).collect(),
        })
    }
}

/// A place in a file. It displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as it was named.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    before: String,
    after: String,
}

impl Location {
    /// The line, and under it a caret at the place.
    pub(crate) fn excerpt(&self) -> String {
        let Location { line, before, after, .. } = self;
        let margin = " ".repeat(line.to_string().len());
        let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        format!("  {line} | {before}{after}\n  {margin} | {indent}^")
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}
