//! The page: recordings side by side, in one file that loads nothing.

mod axis;
mod graph;

use std::collections::HashMap;
use std::hash::Hash;

use askama::Template;
use serde::Serialize;

use self::axis::Axis;
use self::graph::Layout;
use crate::{Cell, Frame, ObjectState, Program, Recording};

const STYLE: &str = include_str!("../../templates/explain.css");
const SCRIPT: &str = include_str!("../../templates/explain.js");

/// How wide the drawings are together, and the least and the most for one. The browser scales them.
const PAGE_WIDTH: usize = 1160;
const LANE_WIDTHS: (usize, usize) = (290, 860);

/// The HTML of a page that steps through `recordings`, all of which are of `program`.
pub fn page(program: &Program, recordings: &[Recording]) -> String {
    let width = (PAGE_WIDTH / recordings.len().max(1)).clamp(LANE_WIDTHS.0, LANE_WIDTHS.1) as u32;
    let data = Data {
        graph: Layout::of(recordings.iter().flat_map(Recording::frames), width.into()),
        timeline: timeline(recordings),
        lanes: recordings.iter().map(|recording| Lane::of(recording, width)).collect(),
    };
    Page { program, recordings, data }.render().expect("a string takes any text")
}

#[derive(Template)]
#[template(path = "explain.html")]
struct Page<'a> {
    program: &'a Program,
    recordings: &'a [Recording],
    data: Data<'a>,
}

/// What the page's script reads.
#[derive(Serialize)]
struct Data<'a> {
    graph: Layout,
    /// For each position of the slider, the frame of each lane.
    timeline: Vec<Vec<usize>>,
    lanes: Vec<Lane<'a>>,
}

/// A recording, with each distinct state of an object or a cell written once.
#[derive(Serialize)]
struct Lane<'a> {
    axis: Axis,
    objects: Vec<&'a ObjectState>,
    cells: Vec<&'a Cell>,
    frames: Vec<PackedFrame<'a>>,
}

#[derive(Serialize)]
struct PackedFrame<'a> {
    #[serde(flatten)]
    frame: &'a Frame,
    objects: Vec<usize>,
    cells: Vec<usize>,
}

impl Lane<'_> {
    fn of(recording: &Recording, width: u32) -> Lane<'_> {
        let frames = recording.frames();
        let (objects, object_numbers) = pack(frames.iter().map(|frame| &frame.objects[..]));
        let (cells, cell_numbers) = pack(frames.iter().map(|frame| &frame.cells[..]));
        let frames = frames.iter().zip(object_numbers).zip(cell_numbers);
        let frames = frames.map(|((frame, objects), cells)| PackedFrame { frame, objects, cells });
        Lane { axis: Axis::of(&cells, width), objects, cells, frames: frames.collect() }
    }
}

/// The distinct items of `lists`, and each list as indices among those.
fn pack<'a, T: Eq + Hash>(lists: impl Iterator<Item = &'a [T]>) -> (Vec<&'a T>, Vec<Vec<usize>>) {
    let (mut items, mut numbers) = (Vec::new(), HashMap::new());
    let mut number = |item: &'a T| {
        *numbers.entry(item).or_insert_with(|| {
            items.push(item);
            items.len() - 1
        })
    };
    let lists = lists.map(|list| list.iter().map(&mut number).collect()).collect();
    (items, lists)
}

/// Lanes advance together, and one that has finished a part of the program waits for the others.
fn timeline(recordings: &[Recording]) -> Vec<Vec<usize>> {
    let mut at = vec![0; recordings.len()];
    let mut timeline = vec![at.clone()];
    loop {
        let next = recordings.iter().zip(&at).map(|(it, at)| Some(it.frames().get(at + 1)?.beat));
        let next: Vec<_> = next.collect();
        let Some(earliest) = next.iter().flatten().min().copied() else { return timeline };
        at.iter_mut().zip(next).for_each(|(at, beat)| *at += usize::from(beat == Some(earliest)));
        timeline.push(at.clone());
    }
}
