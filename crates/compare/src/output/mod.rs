//! The forms in which a comparison is written.

mod curves;
mod page;
mod plot;
mod records;
mod sheet;
mod sweep;
mod text;

use std::io::{self, Write};

use crate::Comparison;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A way to write a [`Comparison`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Tables for a terminal.
    Table,
    /// A line of JSON for each cell, with its repeats.
    Json,
    /// A row of CSV for each repeat.
    Csv,
    /// An HTML page with curves and tables, which needs no other file.
    Page,
    /// One SVG figure, with the wall and processor time of each target.
    Svg,
}

impl Comparison {
    /// Writes it, and flushes `to`.
    pub fn write(&self, format: Format, to: &mut dyn Write) -> io::Result<()> {
        let text = match format {
            Format::Table => text::tables(self),
            Format::Json => records::json(self)?,
            Format::Csv => records::csv(self)?,
            Format::Page => page::html(self)?,
            Format::Svg => curves::times(self)?,
        };
        to.write_all(text.as_bytes())?;
        to.flush()
    }
}

/// A measurement, with fewer decimals the larger it is.
///
/// ```
/// assert_eq!([0.126, 12.34, 1234.0].map(gclab_compare::figure), ["0.13", "12.3", "1234"]);
/// ```
pub fn figure(value: f64) -> String {
    format!("{value:.*}", decimals(value))
}

fn decimals(value: f64) -> usize {
    usize::from(value < 99.95) + usize::from(value < 9.995)
}

/// `text` without control characters, which a terminal obeys and XML forbids.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
