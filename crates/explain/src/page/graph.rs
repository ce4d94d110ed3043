//! Where each object and arrow is drawn. All that ever exist are laid out once, so that nothing
//! shifts between steps or differs between collectors.

use std::collections::BTreeSet;

use dagre::graph::Graph;
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use serde::Serialize;

use crate::Frame;

const NODE_HEIGHT: f64 = 50.0;
const MIN_NODE_WIDTH: f64 = 100.0;
const LETTER_WIDTH: f64 = 11.0;
/// Around everything, and between rows: room for the tags above an object.
const MARGIN: f64 = 26.0;

#[derive(Debug, Default, Serialize)]
pub(super) struct Layout {
    width: f64,
    height: f64,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

/// A box, by its centre.
#[derive(Clone, Copy, Debug, Default, Serialize)]
struct Node {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Debug, Serialize)]
struct Edge {
    from: usize,
    to: usize,
    points: Vec<[f64; 2]>,
    label: [f64; 2],
}

impl Layout {
    /// Unconnected parts are set side by side, up to `shelf_width`.
    pub(super) fn of<'a>(frames: impl Iterator<Item = &'a Frame>, shelf_width: f64) -> Layout {
        let (mut layout, mut links) = (Layout::default(), BTreeSet::new());
        for (index, object) in frames.flat_map(|frame| frame.objects.iter().enumerate()) {
            if index == layout.nodes.len() {
                let width =
                    MIN_NODE_WIDTH.max(LETTER_WIDTH * (object.name.chars().count() + 2) as f64);
                layout.nodes.push(Node { width, height: NODE_HEIGHT, ..Node::default() });
            }
            links.extend(object.links.iter().map(|link| (index, link.target)));
        }

        let mut corner = [MARGIN; 2];
        for part in connected_parts(layout.nodes.len(), &links) {
            let links =
                Vec::from_iter(links.iter().copied().filter(|(from, _)| part.contains(from)));
            let (graph, size) = layout.arrange(&part, &links);
            if corner[0] > MARGIN && corner[0] + size[0] > shelf_width.max(layout.width) {
                corner = [MARGIN, layout.height + MARGIN * 0.6];
            }
            layout.place(&graph, &part, &links, corner);
            corner[0] += size[0] + MARGIN;
            layout.width = layout.width.max(corner[0]);
            layout.height = layout.height.max(corner[1] + size[1] + MARGIN);
        }
        layout
    }

    /// Lays out one part by itself, and gives its size.
    fn arrange(
        &self,
        part: &[usize],
        links: &[(usize, usize)],
    ) -> (Graph<NodeLabel, EdgeLabel>, [f64; 2]) {
        let mut graph = Graph::with_options(dagre::graph::GraphOptions {
            directed: true,
            multigraph: true,
            compound: false,
        });
        for &index in part {
            let Node { width, height, .. } = self.nodes[index];
            graph.set_node(
                index.to_string(),
                Some(NodeLabel { width, height, ..NodeLabel::default() }),
            );
        }
        for (from, to) in links {
            let label = EdgeLabel {
                width: 34.0,
                height: 14.0,
                labelpos: LabelPos::Center,
                ..EdgeLabel::default()
            };
            graph.set_edge(from.to_string(), to.to_string(), Some(label), None);
        }
        let (rankdir, nodesep, ranksep) = (RankDir::LR, MARGIN + 16.0, 52.0);
        dagre::layout(
            &mut graph,
            Some(LayoutOptions { rankdir, nodesep, ranksep, ..Default::default() }),
        );
        let size = graph.graph_label::<dagre::GraphLabel>().map(|it| [it.width, it.height]);
        (graph, size.expect("the layout gives a size"))
    }

    fn place(
        &mut self,
        graph: &Graph<NodeLabel, EdgeLabel>,
        part: &[usize],
        links: &[(usize, usize)],
        [left, top]: [f64; 2],
    ) {
        let shift = |x: Option<f64>, y: Option<f64>| {
            [(left + x.unwrap_or_default()).round(), (top + y.unwrap_or_default()).round()]
        };
        for &index in part {
            let node = graph.node(&index.to_string()).expect("it was added");
            [self.nodes[index].x, self.nodes[index].y] = shift(node.x, node.y);
        }
        for &(from, to) in links {
            let edge = graph.edge(&from.to_string(), &to.to_string(), None).expect("it was added");
            let points = edge.points.iter().map(|it| shift(Some(it.x), Some(it.y))).collect();
            self.edges.push(Edge { from, to, points, label: shift(edge.x, edge.y) });
        }
    }
}

/// The sets of objects that links join, in the order of their oldest.
fn connected_parts(objects: usize, links: &BTreeSet<(usize, usize)>) -> Vec<Vec<usize>> {
    let mut oldest: Vec<_> = (0..objects).collect();
    for &(from, to) in links {
        let (kept, joined) = (oldest[from].min(oldest[to]), oldest[from].max(oldest[to]));
        oldest.iter_mut().filter(|it| **it == joined).for_each(|it| *it = kept);
    }
    let part = |first| Vec::from_iter((0..objects).filter(|&index| oldest[index] == first));
    (0..objects).map(part).filter(|part| !part.is_empty()).collect()
}
