//! Markdown tables whose columns also line up in a terminal.

use comfy_table::{CellAlignment, presets};
pub use gclab_compare::figure;

/// A cell with nothing to show.
pub const BLANK: &str = "-";

pub struct Table(comfy_table::Table);

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Table {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::ASCII_MARKDOWN);
        table.set_header(header.into_iter().map(|title| title.to_string()));
        Table(table)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.add_row(cells);
    }

    /// Prints it under a heading. The columns after the first `labels` are aligned right.
    pub fn print(mut self, heading: &str, labels: usize) {
        for column in self.0.column_iter_mut().skip(labels) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        println!("### {heading}\n\n{}\n", self.0);
    }
}

/// Prints a Markdown list, or nothing if there are no items.
pub fn print_list(items: impl IntoIterator<Item = impl std::fmt::Display>) {
    if items.into_iter().inspect(|item| println!("- {item}")).count() > 0 {
        println!();
    }
}

pub fn times(ratio: f64) -> String {
    if ratio < 0.1 { format!("{ratio:.3}x") } else { format!("{}x", figure(ratio)) }
}

pub fn percent(fraction: Option<f64>) -> String {
    fraction.map_or(BLANK.into(), |fraction| format!("{:.0}%", fraction * 100.0))
}

pub fn verdict(met: bool) -> String {
    if met { "met" } else { "missed" }.into()
}
