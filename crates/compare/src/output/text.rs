//! The tables for a terminal.

use comfy_table::{CellAlignment, LineStyle, Table, TableStyle};

use super::sheet::{self, COLUMNS, Group, MINIMUM_COLUMNS, Sheet};
use super::sweep::{Sweep, SweepSheet};
use crate::{Comparison, Experiment, Study};

pub(super) fn tables(comparison: &Comparison) -> String {
    let mut paragraphs = Vec::new();
    for (studies, sweep) in Sweep::split(comparison) {
        paragraphs.extend(studies.iter().flat_map(|it| study(&comparison.experiment, it)));
        // It comes last, where a terminal still shows it.
        paragraphs.extend(sweep.into_iter().flat_map(|sweep| across(sweep.sheet())));
    }
    let key = sheet::key(comparison).into_iter().map(|(term, text)| format!("{term:13}{text}\n"));
    paragraphs.push(key.collect());
    paragraphs.join("\n\n")
}

/// The paragraphs on one study.
fn study(experiment: &Experiment, study: &Study) -> Vec<String> {
    let Sheet { title, minima, groups, notes } = Sheet::new(experiment, study);
    let mut paragraphs = vec![title];
    if !minima.is_empty() {
        paragraphs.push(lay_out(Table::new().set_header(MINIMUM_COLUMNS).add_rows(minima), 2));
    }
    if !groups.is_empty() {
        paragraphs.push(cells(groups));
    }
    if !notes.is_empty() {
        paragraphs.push(notes.join("\n"));
    }
    paragraphs
}

/// The title and the table of a parameter's sweep.
fn across(SweepSheet { title, key, values, groups }: SweepSheet) -> [String; 2] {
    let (mut table, figures) = (Table::new(), values.len());
    table.set_header([key].into_iter().chain(values));
    for (heading, rows) in groups {
        table.add_row([heading]);
        for (label, cells) in rows {
            table.add_row([format!("  {label}")].into_iter().chain(cells));
        }
    }
    [title, lay_out(&mut table, figures)]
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
