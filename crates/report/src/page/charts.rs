//! The report's three charts, as SVG. Series differ in shape as well as in colour.

use std::time::Duration;

use gclab::ByteSize;
use gclab::timing::human::millis;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use crate::history::Run;

type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;
type Chart<'a, 'b, X, Y> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<X, Y>>;
type Point = (i32, i32);

const WIDE: (u32, u32) = (1160, 230);
const NARROW: (u32, u32) = (560, 260);
const INK: RGBColor = RGBColor(70, 78, 90);
const GRID: RGBColor = RGBColor(228, 231, 236);
/// Okabe and Ito's colours, which stay apart for colour-blind readers, each with a sign.
const SERIES: [(RGBColor, char); 5] = [
    (RGBColor(0, 114, 178), '●'),
    (RGBColor(213, 94, 0), '▲'),
    (RGBColor(0, 158, 115), '■'),
    (RGBColor(204, 121, 167), '◆'),
    (RGBColor(230, 159, 0), '▼'),
];
const BLUE: RGBColor = SERIES[0].0;
/// Pauses are drawn on a logarithmic scale if the longest is this many times the median.
const WIDE_SPREAD: u32 = 20;

pub(super) fn sign(series: usize) -> char {
    SERIES[series % SERIES.len()].1
}

pub(super) fn css_colour(series: usize) -> String {
    let RGBColor(red, green, blue) = SERIES[series % SERIES.len()].0;
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The outline of a sign, around its middle.
fn outline(sign: char) -> Vec<Point> {
    match sign {
        '▲' => vec![(0, -6), (5, 4), (-5, 4)],
        '▼' => vec![(0, 6), (5, -4), (-5, -4)],
        '■' => vec![(-4, -4), (4, -4), (4, 4), (-4, 4)],
        '◆' => vec![(0, -6), (5, 0), (0, 6), (-5, 0)],
        _ => vec![(-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2)],
    }
}

/// A range of values, and how to write one.
struct Axis<R> {
    range: R,
    label: fn(&f64) -> String,
}

/// As few digits as a round number needs.
fn plain(value: f64) -> String {
    format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn decade_below(value: f64) -> f64 {
    10f64.powf(value.log10().floor())
}

fn time_label(ms: &f64) -> String {
    if *ms < 1000.0 { plain(*ms) + " ms" } else { plain(ms / 1000.0) + " s" }
}

fn whole_run(run: &Run) -> Axis<std::ops::Range<f64>> {
    Axis { range: 0.0..millis(run.own_time()).max(0.001), label: time_label }
}

/// Draws axes, and then has `fill` draw the rest.
fn draw<X, Y, T>(
    size: (u32, u32),
    (x, y): (Axis<X>, Axis<Y>),
    fill: impl FnOnce(&mut Chart<X::CoordDescType, Y::CoordDescType>) -> Drawn<T>,
) -> Drawn<(String, T)>
where
    X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut svg = String::new();
    let filled = {
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let mut chart = ChartBuilder::on(&canvas)
            .margin_top(12)
            .margin_right(28)
            .x_label_area_size(26)
            .y_label_area_size(72)
            .build_cartesian_2d(x.range, y.range)?;
        chart
            .configure_mesh()
            .x_labels(size.0 as usize / 70)
            .y_labels(6)
            .x_label_formatter(&x.label)
            .y_label_formatter(&y.label)
            .label_style(("sans-serif", 16).into_font().color(&INK))
            .max_light_lines(0)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .axis_style(INK)
            .draw()?;
        let filled = fill(&mut chart)?;
        canvas.present()?;
        filled
    };
    Ok((svg, filled))
}

fn mark_resets<Y: Ranged<ValueType = f64>>(
    chart: &mut Chart<RangedCoordf64, Y>,
    run: &Run,
) -> Drawn {
    let heights = chart.y_range();
    let line = |&at: &Duration| [(millis(at), heights.start), (millis(at), heights.end)];
    let lines = run.history.resets.items.iter().map(line);
    chart.draw_series(lines.map(|line| DashedPathElement::new(line, 2, 4, INK))).map(drop)
}

/// The memory in use and the heap's size, over time.
pub(super) fn occupancy(run: &Run) -> Drawn<String> {
    let point = |(at, size): (Duration, ByteSize)| {
        (millis(at), size.bytes() as f64 / ByteSize::mib(1).bytes() as f64)
    };
    let (stretches, end) = (&run.history.occupancy.items, run.own_time());
    let mut used = vec![(Duration::ZERO, ByteSize::ZERO), (end, run.totals.used)];
    used.extend(stretches.iter().flat_map(|stretch| [stretch.high, stretch.low]));
    used.sort_by_key(|&(at, _)| at);
    let most_used = used.iter().map(|&(_, size)| size).max().unwrap_or_default();

    // The heap's size is known only from its first collection on, unless it cannot change.
    let mut sizes: Vec<_> = stretches.iter().map(|it| (it.low.0, it.capacity)).collect();
    if sizes.first().is_none_or(|first| first.1 >= run.heap.limit()) {
        sizes.insert(0, (Duration::ZERO, run.peak_capacity()));
    }
    sizes.dedup_by_key(|&mut (_, size)| size);
    let ends = sizes.iter().skip(1).map(|&(at, _)| at).chain([end]);
    let steps = sizes.iter().zip(ends).flat_map(|(&(from, size), to)| [(from, size), (to, size)]);
    let steps: Vec<_> = steps.map(point).collect();

    // A heap that is nearly empty, as under stress, would leave nothing to see.
    let fits = run.peak_capacity().bytes() <= 8 * most_used.bytes();
    let top = if fits { run.peak_capacity() } else { most_used.max(ByteSize::kib(1)) };
    let top = 1.05 * point((end, top)).1;
    let y = Axis { range: 0.0..top, label: |mib| plain(*mib) + " MiB" };
    let drawn = draw(WIDE, (whole_run(run), y), |chart| {
        let line: Vec<_> = used.into_iter().map(point).collect();
        let area: Vec<_> = line.iter().copied().chain([(millis(end), 0.0)]).collect();
        chart.draw_series([Polygon::new(area, BLUE.mix(0.15))])?;
        chart.draw_series([PathElement::new(line, BLUE)])?;
        if fits {
            chart.draw_series([PathElement::new(steps, INK.stroke_width(3))])?;
        }
        mark_resets(chart, run)
    });
    drawn.map(|(svg, ())| svg)
}

/// A mark for each of the run's samples. Also gives where each is.
pub(super) fn pauses(run: &Run) -> Drawn<(String, Vec<Point>)> {
    let stalls = || run.history.stalls.items.iter().map(|stall| stall.length);
    let lengths = || run.samples.iter().map(|it| it.pause).chain(stalls());
    let lengths = || lengths().map(|length| millis(length).max(1e-4));
    let longest = lengths().fold(1e-3, f64::max);
    if run.totals.longest_delay > run.totals.pauses.p50 * WIDE_SPREAD {
        let floor = decade_below(lengths().fold(longest, f64::min));
        scatter(run, (floor..1.5 * longest).log_scale())
    } else {
        scatter(run, 0.0..1.1 * longest)
    }
}

fn scatter<Y>(run: &Run, range: Y) -> Drawn<(String, Vec<Point>)>
where
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    draw(WIDE, (whole_run(run), Axis { range, label: time_label }), |chart| {
        mark_resets(chart, run)?;
        let place = |at, pause| (millis(at), millis(pause).max(1e-4));
        let stalls = run.history.stalls.items.iter();
        chart.draw_series(stalls.map(|it| Cross::new(place(it.at, it.length), 3, INK.mix(0.6))))?;
        for (kind, &(colour, sign)) in run.totals.kinds.iter().zip(SERIES.iter().cycle()) {
            let samples = run.samples.iter().filter(|sample| sample.kind == kind.name);
            chart.draw_series(samples.map(|sample| {
                EmptyElement::at(place(sample.at, sample.pause))
                    + Polygon::new(outline(sign), colour.mix(0.85))
            }))?;
        }
        Ok(run.samples.iter().map(|it| chart.backend_coord(&place(it.at, it.pause))).collect())
    })
}

/// Minimum mutator utilisation against the length of the window.
pub(super) fn utilisation(run: &Run) -> Drawn<String> {
    let mut curve = run.history.lanes.utilisation_curve(run.own_time());
    // The curve is zero up to the longest delay, so little of that part is shown.
    let longest = millis(run.own_time()).max(1e-3);
    let shortest =
        decade_below((millis(run.totals.longest_delay) / 2.0).clamp(1e-5, longest / 10.0));
    curve.retain(|&(window, _)| millis(window) >= 0.99 * shortest);
    let curve: Vec<_> =
        curve.into_iter().map(|(window, it)| (millis(window), 100.0 * it)).collect();
    let x = Axis { range: (shortest..longest).log_scale(), label: time_label };
    let y = Axis { range: 0.0..100.0, label: |percent| plain(*percent) + "%" };
    let line = PathElement::new(curve, BLUE.stroke_width(3));
    draw(NARROW, (x, y), |chart| chart.draw_series([line]).map(drop)).map(|(svg, ())| svg)
}
