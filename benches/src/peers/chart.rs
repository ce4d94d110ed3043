//! A grouped bar chart of wall time relative to gclab's. It has no background, and its colours
//! show on light and dark pages.

use anyhow::{Result, ensure};
use gclab_compare::drawing::{Canvas, colour, font};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::contender::Peer;
use super::mean::Mean;
use super::metric::Metric;
use super::results::{BASE, Heaps, Results, Row};

const SIZE: (u32, u32) = (1240, 480);
const INK: RGBColor = RGBColor(122, 131, 142);
/// The part of a group's width that its bars take.
const FILL: f64 = 0.78;

struct Group {
    label: &'static str,
    note: String,
    /// A bar is absent if its contender or gclab did not finish.
    bars: Vec<Option<Bar>>,
}

struct Bar {
    ratio: f64,
    /// The worst and the best workload's ratio, if this is a mean.
    range: Option<[f64; 2]>,
    /// Whether the peer needed more heap than it was first given.
    enlarged: bool,
}

/// A bar's height is the binary logarithm, so that a win and an equal loss are equally long.
fn height(ratio: f64) -> f64 {
    ratio.log2()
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
        let foot = (56, SIZE.1 as i32 - 12);
        canvas.draw(&Text::new(footnote(results, &groups), foot, font(14, INK, HPos::Left)))?;
        canvas.present()?;
    }
    Ok(svg)
}

fn groups(results: &Results, columns: &[usize]) -> Vec<Group> {
    // Each contender is drawn in the heaps that the headline takes for it.
    let mean = |column| Mean::least(results, column, BASE, Metric::Wall);
    let workload_bar = |row: &Row, column| {
        let heaps = mean(column).map_or(Heaps::Own, |mean| mean.heaps);
        let enlarged = row.trial(column, heaps).enlarged_mib().is_some();
        Some(Bar { ratio: row.ratio(column, BASE, heaps, Metric::Wall)?, range: None, enlarged })
    };
    let workload = |row: &Row| Group {
        label: row.job.workload,
        note: if row.held_out { "(held out)" } else { "" }.into(),
        bars: columns.iter().map(|&column| workload_bar(row, column)).collect(),
    };
    let mean_bar = |&column| {
        let Mean { ratio, worst, best, .. } = mean(column)?;
        Some(Bar { ratio, range: Some([worst.ratio, best.ratio]), enlarged: false })
    };
    let means = (results.rows.len() > 1).then(|| Group {
        label: "geometric mean",
        note: format!("of {}, and range", results.rows.len()),
        bars: columns.iter().map(mean_bar).collect(),
    });
    results.rows.iter().map(workload).chain(means).collect()
}

fn footnote(results: &Results, groups: &[Group]) -> String {
    let bars = || groups.iter().flat_map(|group| &group.bars);
    let in_own_heaps = |&column: &usize| {
        let mean = Mean::least(results, column, BASE, Metric::Wall);
        results.ran_twice(column) && mean.is_none_or(|mean| mean.heaps == Heaps::Own)
    };
    let own = results.columns().filter(in_own_heaps).map(|column| results.contenders[column].name);
    let own = own.collect::<Vec<_>>().join(", ");
    let notes = [
        (!own.is_empty(), format!("Heaps sized by their own live data: {own}.")),
        (bars().flatten().any(|bar| bar.enlarged), "* = it needed a larger heap.".into()),
        (bars().any(Option::is_none), "? = it or gclab did not finish.".into()),
    ];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
    notes.collect::<Vec<_>>().join(" ")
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
    let bars = groups.iter().flat_map(|group| &group.bars).flatten();
    let heights = bars.map(|bar| height(bar.ratio));
    let (low, high) = heights.fold((0f64, 1f64), |(low, high), y| (low.min(y), high.max(y)));
    let (low, high, end) = (low.floor(), high.ceil(), groups.len() as f64);
    let plot = canvas.margin(72, 68, 56, 12);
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
            let centre = left + 0.45 * width;
            let Some(bar) = bar else {
                label("?", (centre, 0.0), (0, -9), HPos::Center)?;
                continue;
            };
            let corners = [(left, 0.0), (left + 0.9 * width, height(bar.ratio))];
            plot.draw(&Rectangle::new(corners, colour(series).filled()))?;
            if let Some(range) = bar.range {
                plot.draw(&PathElement::new(range.map(|ratio| (centre, height(ratio))), INK))?;
            }
            if bar.enlarged {
                label("*", (centre, height(bar.ratio).max(0.0)), (0, -5), HPos::Center)?;
            }
        }
        label(group.label, (middle, low), (0, 16), HPos::Center)?;
        label(&group.note, (middle, low), (0, 32), HPos::Center)?;
    }
    plot.draw(&PathElement::new([(0.0, 0.0), (end, 0.0)], INK.stroke_width(2)))?;
    Ok(())
}
