//! A grouped bar chart of wall time relative to gclab's. It has no background, and its colours
//! show on light and dark pages.

use anyhow::{Result, ensure};
use gclab_compare::drawing::{Canvas, colour, font};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::contender::Peer;
use super::results::{BASE, Metric, Results, Row};
use crate::job::is_held_out;

const SIZE: (u32, u32) = (1240, 460);
const INK: RGBColor = RGBColor(122, 131, 142);
/// The part of a group's width that its bars take.
const FILL: f64 = 0.78;

struct Group {
    label: &'static str,
    note: &'static str,
    bars: Vec<Bar>,
}

enum Bar {
    /// The binary logarithm of the ratio, so that a win and an equal loss are equally long.
    Doublings(f64),
    Absent,
}

impl Bar {
    fn new(ratio: Option<f64>) -> Bar {
        ratio.map_or(Bar::Absent, |ratio| Bar::Doublings(ratio.log2()))
    }
}

/// The chart, as SVG.
pub fn draw(results: &Results) -> Result<String> {
    let floor = results.column(Peer::Bumpalo);
    let columns: Vec<_> = results.columns().filter(|&c| c != BASE && Some(c) != floor).collect();
    ensure!(!columns.is_empty(), "the chart needs another collector to compare with");
    let groups = groups(results, &columns);

    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let title = format!(
            "Wall time relative to gclab ({}): above 1×, gclab is faster",
            results.contenders[BASE].name
        );
        canvas.draw(&Text::new(title, (56, 18), font(20, INK, HPos::Left)))?;
        draw_legend(&canvas, columns.iter().map(|&column| results.contenders[column].name))?;
        draw_bars(&canvas, &groups)?;
        canvas.present()?;
    }
    Ok(svg)
}

fn groups(results: &Results, columns: &[usize]) -> Vec<Group> {
    let workload = |row: &Row| Group {
        label: row.job.workload,
        note: if is_held_out(row.job.workload) { "(held out)" } else { "" },
        bars: columns.iter().map(|&column| Bar::new(row.ratio(column, Metric::Wall))).collect(),
    };
    let mean = |&column| Bar::new(results.mean(column, Metric::Wall).map(|mean| mean.ratio));
    let means = (results.tuned().count() > 1).then(|| Group {
        label: "geometric",
        note: "mean",
        bars: columns.iter().map(mean).collect(),
    });
    results.tuned().map(workload).chain(means).chain(results.held_out().map(workload)).collect()
}

fn draw_legend<'n>(canvas: &Canvas, names: impl Iterator<Item = &'n str>) -> Result<()> {
    let mut x = 56;
    for (series, name) in names.enumerate() {
        canvas.draw(&Rectangle::new([(x, 42), (x + 12, 54)], colour(series).filled()))?;
        canvas.draw(&Text::new(name, (x + 18, 48), font(16, INK, HPos::Left)))?;
        x += 42 + 7 * name.len() as i32;
    }
    Ok(())
}

fn draw_bars(canvas: &Canvas, groups: &[Group]) -> Result<()> {
    let heights = groups.iter().flat_map(|group| &group.bars).filter_map(|bar| match bar {
        Bar::Doublings(height) => Some(*height),
        Bar::Absent => None,
    });
    let (low, high) = heights.fold((0f64, 1f64), |(low, high), y| (low.min(y), high.max(y)));
    let (low, high, end) = (low.floor(), high.ceil(), groups.len() as f64);
    let plot = canvas.margin(72, 48, 56, 12);
    let chart = ChartBuilder::on(&plot).build_cartesian_2d(0.0..end, low..high)?;
    let plot = chart.plotting_area();
    let label = |text: &str, at: (f64, f64), (right, down): (i32, i32), align| {
        let (x, y) = chart.backend_coord(&at);
        canvas.draw(&Text::new(text, (x + right, y + down), font(15, INK, align)))
    };

    for level in (low as i32..=high as i32).map(f64::from) {
        plot.draw(&PathElement::new([(0.0, level), (end, level)], INK.mix(0.25)))?;
        let ratio = level.abs().exp2();
        let text = if level < 0.0 { format!("1/{ratio}×") } else { format!("{ratio}×") };
        label(&text, (0.0, level), (-8, 0), HPos::Right)?;
    }
    for (index, group) in groups.iter().enumerate() {
        let (middle, width) = (index as f64 + 0.5, FILL / group.bars.len() as f64);
        for (series, bar) in group.bars.iter().enumerate() {
            let left = middle - FILL / 2.0 + series as f64 * width;
            match *bar {
                Bar::Doublings(height) => {
                    let corners = [(left, 0.0), (left + 0.9 * width, height)];
                    plot.draw(&Rectangle::new(corners, colour(series).filled()))?;
                }
                Bar::Absent => label("?", (left + width / 2.0, 0.0), (0, -9), HPos::Center)?,
            }
        }
        label(group.label, (middle, low), (0, 16), HPos::Center)?;
        label(group.note, (middle, low), (0, 32), HPos::Center)?;
    }
    plot.draw(&PathElement::new([(0.0, 0.0), (end, 0.0)], INK.stroke_width(2)))?;
    if groups.iter().flat_map(|group| &group.bars).any(|bar| matches!(bar, Bar::Absent)) {
        label("? = it or gclab did not finish", (end, high), (0, -54), HPos::Right)?;
    }
    Ok(())
}
