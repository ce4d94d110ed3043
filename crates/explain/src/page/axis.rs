//! Where each address is drawn.
//!
//! A few tiny objects lie far apart in a large heap, so memory cannot be drawn to scale. It is cut
//! wherever a cell ever starts or ends, and each piece keeps its place for the whole recording.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::{Cell, Contents};

const MIN_PIECE_WIDTH: u32 = 12;
const MAX_PIECE_WIDTH: u32 = 74;
const MIN_GAP_WIDTH: u32 = 56;
/// A row ends after this many bytes that are never used, so that each space has rows of its own.
const GAP: u32 = 16 << 10;

#[derive(Debug, Serialize)]
pub(super) struct Axis {
    width: u32,
    rows: usize,
    pieces: Vec<Piece>,
}

#[derive(Debug, Serialize)]
struct Piece {
    start: u32,
    end: u32,
    row: usize,
    x: u32,
    width: u32,
}

impl Axis {
    pub(super) fn of(cells: &[&Cell], row_width: u32) -> Axis {
        let cuts = BTreeSet::from_iter(cells.iter().flat_map(|cell| [cell.start, cell.end]));
        let (mut pieces, mut row, mut x) = (Vec::new(), 0, 0);
        for (&start, &end) in cuts.iter().zip(cuts.iter().skip(1)) {
            let mut uses = cells.iter().filter(|cell| cell.start <= start && start < cell.end);
            let is_gap = end - start >= GAP && uses.all(|cell| cell.contents == Contents::Free);
            let mut width = if is_gap { MIN_GAP_WIDTH } else { piece_width(cells, start, end) };
            if x + width > row_width {
                (row, x) = (row + 1, 0);
            }
            if is_gap {
                width = row_width - x;
            }
            pieces.push(Piece { start, end, row, x, width });
            x += width;
        }
        Axis { width: row_width, rows: row + 1, pieces }
    }
}

/// A whole object has room for its name. A part of one has its share of the smallest.
fn piece_width(cells: &[&Cell], start: u32, end: u32) -> u32 {
    let covering = cells.iter().filter(|cell| cell.start <= start && end <= cell.end);
    let shares = covering.map(|cell| match cell.contents {
        Contents::Free => MIN_PIECE_WIDTH,
        Contents::Other => MIN_PIECE_WIDTH * 2,
        _ => {
            (u64::from(MAX_PIECE_WIDTH) * u64::from(end - start) / u64::from(cell.end - cell.start))
                as u32
        }
    });
    shares.fold(MIN_PIECE_WIDTH, u32::max)
}
