//! A grouped bar chart of wall time relative to gclab's, in panels that share one scale. It has no
//! background, and its colours show on light and dark pages.

use std::ops::Range;

use anyhow::{Result, ensure};
use gclab_compare::drawing::{Canvas, colour, font};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::contender::Peer;
use super::group::Group;
use super::mean::Mean;
use super::metric::Metric;
use super::results::{BASE, Heaps, Results, Row};

const WIDTH: u32 = 1240;
/// The heights of the title with the legend, of each panel, and of the footnote.
const HEAD: u32 = 68;
const PANEL: u32 = 290;
const FOOT: u32 = 24;
const LEFT: i32 = 56;
const INK: RGBColor = RGBColor(122, 131, 142);
/// The part of a cluster's width that its bars take.
const FILL: f64 = 0.78;

struct Panel {
    title: &'static str,
    clusters: Vec<Cluster>,
}

/// The bars of one workload, or of one mean.
struct Cluster {
    label: &'static str,
    note: String,
    /// The series of each contender that took part. It has no bar if it or gclab did not finish.
    bars: Vec<(usize, Option<Bar>)>,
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
    let panels = panels(results, &columns);
    let clusters = || panels.iter().flat_map(|panel| &panel.clusters);
    let bars: Vec<_> = clusters().flat_map(|it| &it.bars).map(|(_, bar)| bar.as_ref()).collect();

    let mut svg = String::new();
    {
        let bottom = HEAD + PANEL * panels.len() as u32 + FOOT;
        let canvas = SVGBackend::with_string(&mut svg, (WIDTH, bottom)).into_drawing_area();
        let title = format!(
            "Wall time relative to gclab ({}): above 1×, gclab is faster",
            results.contenders[BASE].name
        );
        canvas.draw(&Text::new(title, (LEFT, 18), font(20, INK, HPos::Left)))?;
        draw_legend(&canvas, columns.iter().map(|&column| results.contenders[column].name))?;
        let areas = canvas.margin(HEAD, FOOT, 0, 0).split_evenly((panels.len(), 1));
        for (panel, area) in panels.iter().zip(&areas) {
            draw_panel(&canvas, area, panel, columns.len(), scale(&bars))?;
        }
        let foot = (LEFT, bottom as i32 - 12);
        canvas.draw(&Text::new(footnote(results, &bars), foot, font(14, INK, HPos::Left)))?;
        canvas.present()?;
    }
    Ok(svg)
}

fn panels(results: &Results, columns: &[usize]) -> Vec<Panel> {
    let workloads = |ordinary| {
        let rows = results.rows.iter().filter(|row| row.ordinary == ordinary);
        rows.map(|row| workload_cluster(results, columns, row)).collect()
    };
    let has_rust_peers = results.peer_columns(Peer::is_rust).next().is_some();
    let means = Group::present(results)
        .filter(|&group| group != Group::RustPeers || has_rust_peers)
        .filter(|group| group.rows(results).count() > 1)
        .map(|group| mean_cluster(results, columns, group));
    let panels = [
        Panel {
            title: "Geometric means, with the range of their workloads",
            clusters: means.collect(),
        },
        Panel { title: "Ordinary programs", clusters: workloads(true) },
        Panel {
            title: "Workloads that stress one part of a collector",
            clusters: workloads(false),
        },
    ];
    panels.into_iter().filter(|panel| !panel.clusters.is_empty()).collect()
}

fn workload_cluster(results: &Results, columns: &[usize], row: &Row) -> Cluster {
    let bar = |column| {
        // Each contender is drawn in the heaps that the headline takes for it.
        let mean = Mean::least(results, Group::All, column, BASE, Metric::Wall);
        let heaps = mean.map_or(Heaps::Own, |mean| mean.heaps);
        let enlarged = row.trial(column, heaps).enlarged_mib().is_some();
        Some(Bar { ratio: row.ratio(column, BASE, heaps, Metric::Wall)?, range: None, enlarged })
    };
    let took_part = |column: usize| results.contenders[column].has(row.job.workload);
    Cluster {
        label: row.job.workload,
        note: if row.held_out { "(held out)" } else { "" }.into(),
        bars: series(columns, took_part, bar),
    }
}

fn mean_cluster(results: &Results, columns: &[usize], group: Group) -> Cluster {
    let bar = |column| {
        let Mean { ratio, worst, best, .. } =
            Mean::least(results, group, column, BASE, Metric::Wall)?;
        Some(Bar { ratio, range: Some([worst.ratio, best.ratio]), enlarged: false })
    };
    let took_part = |column: usize| {
        group.rows(results).all(|row| results.contenders[column].has(row.job.workload))
    };
    Cluster {
        label: group.name(),
        note: format!("({})", group.coverage(results)),
        bars: series(columns, took_part, bar),
    }
}

fn series(
    columns: &[usize],
    took_part: impl Fn(usize) -> bool,
    bar: impl Fn(usize) -> Option<Bar>,
) -> Vec<(usize, Option<Bar>)> {
    let present = columns.iter().copied().enumerate().filter(|&(_, column)| took_part(column));
    present.map(|(series, column)| (series, bar(column))).collect()
}

/// The whole heights between which every bar and every range lies.
fn scale(bars: &[Option<&Bar>]) -> Range<f64> {
    let ends = bars.iter().flatten().flat_map(|bar| bar.range.unwrap_or([bar.ratio; 2]));
    let (low, high) =
        ends.map(height).fold((0f64, 1f64), |(low, high), y| (low.min(y), high.max(y)));
    low.floor()..high.ceil()
}

fn footnote(results: &Results, bars: &[Option<&Bar>]) -> String {
    let in_own_heaps = |&column: &usize| {
        let mean = Mean::least(results, Group::All, column, BASE, Metric::Wall);
        results.ran_twice(column) && mean.is_none_or(|mean| mean.heaps == Heaps::Own)
    };
    let own = results.columns().filter(in_own_heaps).map(|column| results.contenders[column].name);
    let own = own.collect::<Vec<_>>().join(", ");
    let notes = [
        (!own.is_empty(), format!("Heaps sized by their own live data: {own}.")),
        (bars.iter().flatten().any(|bar| bar.enlarged), "* = it needed a larger heap.".into()),
        (bars.iter().any(Option::is_none), "? = it or gclab did not finish.".into()),
    ];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
    notes.collect::<Vec<_>>().join(" ")
}

fn draw_legend<'n>(canvas: &Canvas, names: impl Iterator<Item = &'n str>) -> Result<()> {
    let mut x = LEFT;
    for (series, name) in names.enumerate() {
        canvas.draw(&Rectangle::new([(x, 42), (x + 12, 54)], colour(series).filled()))?;
        canvas.draw(&Text::new(name, (x + 18, 48), font(16, INK, HPos::Left)))?;
        x += 42 + 7 * name.len() as i32;
    }
    Ok(())
}

/// Draws `panel` in an `area` of the `canvas`. A cluster has room for `slots` bars.
fn draw_panel(
    canvas: &Canvas,
    area: &Canvas,
    panel: &Panel,
    slots: usize,
    Range { start: low, end: high }: Range<f64>,
) -> Result<()> {
    area.draw(&Text::new(panel.title, (LEFT, 14), font(17, INK, HPos::Left)))?;
    let end = panel.clusters.len() as f64;
    let plot = area.margin(34, 46, LEFT, 12);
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
    for (index, cluster) in panel.clusters.iter().enumerate() {
        let (middle, width) = (index as f64 + 0.5, FILL / slots as f64);
        for (place, &(series, ref bar)) in cluster.bars.iter().enumerate() {
            let left = middle + (place as f64 - cluster.bars.len() as f64 / 2.0) * width;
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
        label(cluster.label, (middle, low), (0, 16), HPos::Center)?;
        label(&cluster.note, (middle, low), (0, 32), HPos::Center)?;
    }
    plot.draw(&PathElement::new([(0.0, 0.0), (end, 0.0)], INK.stroke_width(2)))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::{complete, trial};

    #[test]
    fn a_failure_is_marked_and_a_workload_that_a_peer_lacks_is_not() {
        let mut results = complete(2.0);
        assert!(!draw(&results).unwrap().contains("did not finish"));
        let rc = results.column(Peer::Rc).unwrap();
        results.rows[0].entries[rc].common_heap = trial(0.0);
        assert!(draw(&results).unwrap().contains("did not finish"));
    }
}
