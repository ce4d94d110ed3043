//! Drawing curves as SVG, in panels under one legend. Each curve has a shape as well as a colour,
//! so that it survives printing in grey.

use std::io;
use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{figure, printable};
use crate::drawing::{Canvas, colour, font};
use crate::statistics::Estimate;

const PANEL: (i32, i32) = (440, 310);
const PANELS_ACROSS: usize = 2;
const LEFT_MARGIN: i32 = 66;
const LEGEND_LINE: i32 = 22;
/// About the mean width of a letter of the legend.
const LETTER: i32 = 7;
const INK: RGBColor = RGBColor(28, 30, 33);
const GRID: RGBColor = RGBColor(226, 228, 231);
/// The outlines of the markers after the first, which is a circle.
const SHAPES: [&[(i32, i32)]; 4] = [
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
];

type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;
type Pixel = (i32, i32);

pub(super) struct Panel {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// In the same order in every panel that has any.
    pub(super) series: Vec<Series>,
}

pub(super) struct Series {
    pub(super) label: String,
    pub(super) points: Vec<Point>,
}

pub(super) struct Point {
    pub(super) x: f64,
    /// `None` leaves a gap in the curve.
    pub(super) y: Option<Estimate>,
}

impl Point {
    /// How high the axis must go. An interval from two runs can be huge, and is then cut off.
    pub(super) fn top(&self) -> Option<f64> {
        self.y.map(|y| y.mean + y.ci95.unwrap_or(0.0).min(y.mean / 2.0))
    }
}

pub(super) struct Axis {
    title: String,
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From zero to a round number that is at least `most`.
    pub(super) fn from_zero(title: &str, most: f64) -> Axis {
        let most = if most > 0.0 { most } else { 1.0 };
        let step = RangedCoordf64::from(0.0..most).key_points(7usize)[1];
        let steps = (most / step).ceil() as u32;
        let ticks = (0..=steps).map(|index| tick(f64::from(index) * step)).collect();
        Axis { title: title.to_owned(), range: 0.0..f64::from(steps) * step, ticks }
    }

    /// A little wider than from `least` to `most`, with ticks at round numbers.
    pub(super) fn around(title: &str, least: f64, most: f64) -> Axis {
        let margin = if most > least { (most - least) * 0.05 } else { most.max(1.0) / 2.0 };
        let range = least - margin..most + margin;
        let ticks = RangedCoordf64::from(range.clone()).key_points(10usize).into_iter().map(tick);
        Axis { title: title.to_owned(), range, ticks: ticks.collect() }
    }

    /// With these ticks, which are in order.
    pub(super) fn marked(title: &str, ticks: Vec<(f64, String)>) -> Axis {
        let [least, most] = [ticks.first(), ticks.last()].map(|tick| tick.map_or(0.0, |it| it.0));
        Axis { ticks, ..Axis::around(title, least, most) }
    }
}

fn tick(at: f64) -> (f64, String) {
    (at, ((at * 1e6).round() / 1e6).to_string())
}

pub(super) fn svg(panels: &[Panel]) -> io::Result<String> {
    let mut svg = String::new();
    draw(&mut svg, panels).map_err(io::Error::other)?;
    Ok(svg)
}

fn draw(svg: &mut String, panels: &[Panel]) -> Drawn {
    let (width, rows) = (PANEL.0 * PANELS_ACROSS as i32, panels.len().div_ceil(PANELS_ACROSS));
    let series = panels.iter().map(|panel| &panel.series[..]).find(|series| !series.is_empty());
    let legend = lay_out_legend(series.unwrap_or_default(), width);
    let top = legend.last().map_or(0, |(_, (_, y))| *y) + LEGEND_LINE / 2;
    let size = (width as u32, (top + PANEL.1 * rows as i32) as u32);

    let canvas = SVGBackend::with_string(svg, size).into_drawing_area();
    canvas.fill(&WHITE)?;
    for (index, &(label, (x, y))) in legend.iter().enumerate() {
        canvas.draw(&PathElement::new([(x, y), (x + 28, y)], colour(index).stroke_width(2)))?;
        draw_marker(&canvas, index, (x + 14, y))?;
        write(&canvas, label, (x + 34, y), font(17, INK, HPos::Left))?;
    }
    let areas = canvas.margin(top, 0, 0, 0).split_evenly((rows.max(1), PANELS_ACROSS));
    areas.iter().zip(panels).try_for_each(|(area, panel)| draw_panel(&canvas, area, panel))?;
    canvas.present()
}

fn lay_out_legend(series: &[Series], width: i32) -> Vec<(&str, Pixel)> {
    let (mut x, mut y) = (LEFT_MARGIN, LEGEND_LINE * 3 / 4);
    let mut entries = Vec::new();
    for Series { label, .. } in series {
        let length = 56 + LETTER * label.chars().count() as i32;
        if x + length > width && x > LEFT_MARGIN {
            (x, y) = (LEFT_MARGIN, y + LEGEND_LINE);
        }
        entries.push((label.as_str(), (x, y)));
        x += length;
    }
    entries
}

fn draw_panel(canvas: &Canvas, area: &Canvas, panel: &Panel) -> Drawn {
    let Panel { title, x, y, series } = panel;
    let inner = area.margin(36, 52, LEFT_MARGIN, 16);
    let chart = ChartBuilder::on(&inner).build_cartesian_2d(x.range.clone(), y.range.clone())?;
    let at = |across, up: f64| chart.backend_coord(&(across, up.clamp(0.0, y.range.end)));
    let ((left, bottom), (right, top)) = (at(x.range.start, 0.0), at(x.range.end, y.range.end));
    let line = |from, to, style: RGBColor| canvas.draw(&PathElement::new([from, to], style));

    for (value, text) in &y.ticks {
        let level = at(x.range.start, *value).1;
        line((left, level), (right, level), GRID)?;
        line((left - 4, level), (left, level), INK)?;
        write(canvas, text, (left - 8, level), font(15, INK, HPos::Right))?;
    }
    for (value, text) in &x.ticks {
        let place = at(*value, 0.0).0;
        line((place, bottom), (place, bottom + 4), INK)?;
        write(canvas, text, (place, bottom + 15), font(15, INK, HPos::Center))?;
    }
    canvas.draw(&PathElement::new([(left, top), (left, bottom), (right, bottom)], INK))?;
    let (middle, lettering) = (left.midpoint(right), font(17, INK, HPos::Center));
    let bold = TextStyle { font: lettering.font.style(FontStyle::Bold), ..lettering.clone() };
    write(canvas, title, (middle, top - 17), bold)?;
    write(canvas, &x.title, (middle, bottom + 36), lettering.clone())?;
    let upwards = lettering.transform(FontTransform::Rotate270);
    write(canvas, &y.title, (left - 52, top.midpoint(bottom)), upwards)?;

    let mut curves = series.iter().enumerate();
    curves.try_for_each(|(index, it)| draw_curve(canvas, index, &it.points, at, y.range.end))
}

fn draw_curve(
    canvas: &Canvas,
    series: usize,
    points: &[Point],
    at: impl Fn(f64, f64) -> Pixel,
    ceiling: f64,
) -> Drawn {
    let (ink, centre) = (colour(series), |point: &Point| Some(at(point.x, point.y?.mean)));
    for stretch in points.split(|point| point.y.is_none()).filter(|it| it.len() > 1) {
        let path: Vec<_> = stretch.iter().filter_map(centre).collect();
        canvas.draw(&PathElement::new(path, ink.stroke_width(2)))?;
    }
    for point in points {
        if let Some(Estimate { mean, .. }) = point.y.filter(|y| y.mean > ceiling) {
            let (x, y) = at(point.x, mean);
            write(
                canvas,
                &format!("↑ {}", figure(mean)),
                (x + 8, y - 6),
                font(15, ink, HPos::Left),
            )?;
        } else if let Some(Estimate { mean, ci95: Some(ci95) }) = point.y {
            let ((x, low), (_, high)) = (at(point.x, mean - ci95), at(point.x, mean + ci95));
            canvas.draw(&PathElement::new([(x, low), (x, high)], ink))?;
            // An end that is off the scale has no cap.
            let ends = [(low, mean >= ci95), (high, mean + ci95 <= ceiling)];
            for (y, _) in ends.into_iter().filter(|&(_, is_shown)| is_shown) {
                canvas.draw(&PathElement::new([(x - 3, y), (x + 3, y)], ink))?;
            }
        }
    }
    points.iter().filter_map(centre).try_for_each(|centre| draw_marker(canvas, series, centre))
}

fn draw_marker(canvas: &Canvas, series: usize, (x, y): Pixel) -> Drawn {
    let fill = colour(series).filled();
    // The shift keeps two curves apart when the colours come round again.
    match SHAPES.get((series + series / 10 + SHAPES.len()) % (SHAPES.len() + 1)) {
        Some(shape) => {
            let outline: Vec<_> = shape.iter().map(|(right, down)| (x + right, y + down)).collect();
            canvas.draw(&Polygon::new(outline, fill))
        }
        None => canvas.draw(&Circle::new((x, y), 4, fill)),
    }
}

fn write(canvas: &Canvas, text: &str, at: Pixel, style: TextStyle) -> Drawn {
    canvas.draw(&Text::new(printable(text), at, style))
}
