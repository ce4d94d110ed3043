//! The tables for a terminal.

use comfy_table::{CellAlignment, LineStyle, Table, TableStyle};

use super::sheet::{self, COLUMNS, Group, MINIMUM_COLUMNS, Sheet};
use crate::Comparison;

pub(super) fn tables(comparison: &Comparison) -> String {
    let mut paragraphs = Vec::new();
    for study in &comparison.studies {
        let Sheet { title, minima, groups, notes } = Sheet::new(&comparison.experiment, study);
        paragraphs.push(title);
        if !minima.is_empty() {
            paragraphs.push(lay_out(Table::new().set_header(MINIMUM_COLUMNS).add_rows(minima), 2));
        }
        if !groups.is_empty() {
            paragraphs.push(cells(groups));
        }
        if !notes.is_empty() {
            paragraphs.push(notes.join("\n"));
        }
    }
    let key = sheet::key(comparison).into_iter().map(|(term, text)| format!("{term:13}{text}\n"));
    paragraphs.push(key.collect());
    paragraphs.join("\n\n")
}

fn cells(groups: Vec<Group>) -> String {
    let headings = [("Heap", "  Collector")].iter().chain(&COLUMNS);
    let mut table = Table::new();
    table.set_header(headings.map(|(name, unit)| format!("{name}\n{unit}")));
    for Group { heap, rows } in groups {
        table.add_row([heap]);
        for row in rows {
            let figures = row.figures.map_or_else(|absence| vec![absence], Vec::from);
            table.add_row([format!("  {}", row.label)].into_iter().chain(figures));
        }
    }
    lay_out(&mut table, COLUMNS.len())
}

/// The columns after the first that hold `figures` are aligned right.
fn lay_out(table: &mut Table, figures: usize) -> String {
    let rule = LineStyle::none().fill('─');
    table.load_style(TableStyle::new().header_separator(rule));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if (1..=figures).contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
