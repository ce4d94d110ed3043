//! The colours and lettering that gclab's charts share.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// A part of an SVG image.
pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Okabe and Ito's colours, which stay apart for colour-blind readers, and then some more.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(136, 102, 204),
    RGBColor(153, 153, 51),
    RGBColor(153, 102, 68),
    RGBColor(140, 140, 140),
];

/// The colour of the series with this index.
pub fn colour(series: usize) -> RGBColor {
    COLOURS[series % COLOURS.len()]
}

/// Text that is placed by the middle of its height.
pub fn font(size: u32, ink: RGBColor, align: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&ink).pos(Pos::new(align, VPos::Center))
}
