//! The live graph as a V8 heap snapshot.
//!
//! The format is JSON with two flat arrays of numbers. `nodes` has a row for each object, and
//! `edges` has each object's references in turn. Names are indexes into `strings`.

use std::io::{self, BufWriter, Write};

use gclab::LiveGraph;
use gclab_heap::{Header, Layout, RootKind, TypeInfo, Words};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::numbering::Numbering;

const NODE_FIELDS: [&str; 7] =
    ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"];
/// Readers know the kinds of node and edge by their places in these lists, so all are given.
const NODE_KINDS: &str = "hidden,array,string,object,code,closure,regexp,number,native,synthetic,\
                          concatenated string,sliced string,symbol,bigint";
const EDGE_KINDS: &str = "context,element,property,internal,hidden,shortcut,weak";
const OBJECT: u64 = 3;
const SYNTHETIC: u64 = 9;

#[derive(Clone, Copy, Debug)]
enum EdgeKind {
    Element = 1,
    Property = 2,
    Weak = 6,
}

#[derive(Debug)]
struct Node {
    name: u32,
    size: Words,
    edges: u32,
}

#[derive(Debug)]
struct Edge {
    kind: EdgeKind,
    /// An element's index, or else a name.
    label: u32,
    /// The number of a node.
    target: u32,
}

/// A copy of the live graph, which Chrome DevTools' Memory panel can load once it is written. It
/// has types, sizes and references, but no other contents. It takes 12 bytes for each object and
/// each reference.
///
/// ```
/// use gclab::{Bytes, Heap};
/// use gclab_report::HeapSnapshot;
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let _kept = Bytes::from_slice(m, b"kept")?.root();
/// let mut file = Vec::new();
/// m.inspect(HeapSnapshot::of).write(&mut file)?;
/// assert!(file.starts_with(br#"{"snapshot":"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct HeapSnapshot {
    /// The root of the snapshot, a node for each kind of root in use, the objects, and an end.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    strings: Vec<String>,
}

/// The snapshot of an empty heap.
impl Default for HeapSnapshot {
    fn default() -> HeapSnapshot {
        let root = Node { name: 0, size: Words::ZERO, edges: 0 };
        HeapSnapshot { nodes: vec![root], edges: Vec::new(), strings: vec![String::new()] }
    }
}

impl HeapSnapshot {
    /// Copies `graph`.
    pub fn of(graph: &LiveGraph) -> HeapSnapshot {
        let in_use = |&kind: &RootKind| graph.roots().any(|root| root.0 == kind);
        let kinds: Vec<_> = RootKind::ALL.into_iter().filter(in_use).collect();
        let addresses = graph.objects().map(|(object, _)| object.address);
        let numbering = Numbering::of(&addresses.collect::<Vec<_>>());
        let first = 1 + kinds.len() as u32;
        let number = |address| first + numbering.number(address);
        let element = |(label, target)| Edge { kind: EdgeKind::Element, label, target };

        let mut snapshot = HeapSnapshot::default();
        snapshot.nodes.clear();
        let last = first + numbering.objects;
        snapshot.nodes.reserve_exact(last as usize + 1);
        let children = (1..first).chain([last]);
        snapshot.add(0, Words::ZERO, (0..).zip(children).map(element));
        for &kind in &kinds {
            snapshot.strings.push(format!("({})", kind.name()));
            let roots = graph.roots().filter(|root| root.0 == kind).map(|root| number(root.1));
            let name = snapshot.strings.len() as u32 - 1;
            snapshot.add(name, Words::ZERO, (0..).zip(roots).map(element));
        }

        let mut names =
            Names { strings: std::mem::take(&mut snapshot.strings), ..Names::default() };
        for (object, info) in graph.objects() {
            let name = names.of(info, Words::ZERO);
            let edges = graph.references(&object).map(|reference| {
                let target = number(reference.target);
                if let Layout::SlotArray = info.layout() {
                    return element(((reference.offset - Header::ARRAY_PREFIX).0, target));
                }
                let kind = if reference.is_weak { EdgeKind::Weak } else { EdgeKind::Property };
                Edge { kind, label: names.of(info, reference.offset), target }
            });
            snapshot.add(name, object.size, edges);
        }
        // VS Code's parser never returns if the last node is what keeps another alive.
        names.strings.push("(end)".to_owned());
        snapshot.add(names.strings.len() as u32 - 1, Words::ZERO, std::iter::empty());
        HeapSnapshot { strings: names.strings, ..snapshot }
    }

    fn add(&mut self, name: u32, size: Words, edges: impl Iterator<Item = Edge>) {
        let first = self.edges.len();
        self.edges.extend(edges);
        self.nodes.push(Node { name, size, edges: (self.edges.len() - first) as u32 });
    }

    /// Writes the snapshot. DevTools opens only files whose names end in `.heapsnapshot`.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let nodes = self.nodes.iter().zip(0..).flat_map(|(node, number)| {
            // DevTools measures distances from the root's children, unless those are synthetic too.
            let kind = if number == 0 { SYNTHETIC } else { OBJECT };
            // As in V8, the ids of objects in the heap are odd.
            [
                kind,
                node.name.into(),
                2 * number + 1,
                node.size.size().bytes(),
                node.edges.into(),
                0,
                0,
            ]
        });
        let edges = self.edges.iter().flat_map(|edge| {
            [edge.kind as u64, edge.label.into(), u64::from(edge.target) * NODE_FIELDS.len() as u64]
        });
        let file = File {
            snapshot: self.description(),
            nodes: Numbers(nodes),
            edges: Numbers(edges),
            trace_function_infos: [],
            trace_tree: [],
            samples: [],
            locations: [],
            strings: &self.strings,
        };

        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, &file)?;
        out.flush()
    }

    fn description(&self) -> serde_json::Value {
        let [node_kinds, edge_kinds] =
            [NODE_KINDS, EDGE_KINDS].map(|kinds| kinds.split(',').collect::<Vec<_>>());
        json!({
            "meta": {
                "node_fields": NODE_FIELDS,
                "node_types": [node_kinds, "string", "number", "number", "number", "number", "number"],
                "edge_fields": ["type", "name_or_index", "to_node"],
                "edge_types": [edge_kinds, "string_or_number", "node"],
                "trace_function_info_fields": [],
                "trace_node_fields": [],
                "sample_fields": [],
                "location_fields": [],
            },
            "node_count": self.nodes.len(),
            "edge_count": self.edges.len(),
            "trace_function_count": 0,
        })
    }
}

/// The names of types and fields, each made once.
#[derive(Default)]
struct Names {
    strings: Vec<String>,
    known: FxHashMap<(*const TypeInfo, u32), u32>,
}

impl Names {
    /// The name of the field at `offset`, or of the type itself at the header's.
    fn of(&mut self, info: &'static TypeInfo, offset: Words) -> u32 {
        *self.known.entry((info, offset.0)).or_insert_with(|| {
            self.strings.push(match offset {
                Words::ZERO => info.name().to_owned(),
                _ => info.word_name(offset).trim_start_matches('.').to_owned(),
            });
            self.strings.len() as u32 - 1
        })
    }
}

/// DevTools reads the file as a stream, and expects the parts in this order.
#[derive(Serialize)]
struct File<'a, N, E> {
    snapshot: serde_json::Value,
    nodes: N,
    edges: E,
    // These four are for allocation profiles and source code. Some readers require them.
    trace_function_infos: [u64; 0],
    trace_tree: [u64; 0],
    samples: [u64; 0],
    locations: [u64; 0],
    strings: &'a [String],
}

/// An array that is written without being stored.
struct Numbers<I>(I);

impl<I: Iterator<Item = u64> + Clone> Serialize for Numbers<I> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.clone())
    }
}
