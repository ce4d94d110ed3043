//! Linking survivors into lists, trees and graphs, one node at a time.

use gclab::{Any, Array, Gc, Mutator, Nil, OutOfMemory, Root};

use super::objects::{Stamp, State, WORD_BYTES, reference_array_bytes};
use super::settings::Phase;

pub(super) const NODE_BYTES: u32 = 6 * WORD_BYTES;

gclab::record! {
    /// A survivor. The table refers to one node of each structure, its *head*.
    pub(super) struct Node {
        left: Option<Node>,
        right: Option<Node>,
        /// An array, an integer in place of a small one, or a `Holder` of either.
        payload: Any,
        /// What was last stored into it.
        stamp: Option<Stamp>,
        /// In a head, the size of all that the structure keeps alive.
        structure_bytes: u32,
    }
}

/// What a structure is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// One node.
    Table,
    /// A chain along `left`, from the newest node to the oldest.
    List,
    /// A balanced binary tree, in which children are older than their parent.
    Tree,
    /// A ring along `left` through all the nodes in a random order, with a random `right` in each.
    Graph,
}

/// The structure that is being built.
pub(super) struct Builder {
    shape: Shape,
    /// The size of its nodes and their payloads.
    bytes: u32,
    /// The list, or the trees that have no parent yet, each with its height.
    parts: Vec<(Root<Node>, u32)>,
    /// The nodes of a graph, so that one can be drawn. It is dropped when the graph is finished.
    index: Option<Root<Array<Option<Node>>>>,
    index_bytes: u32,
    indexed: usize,
}

impl Builder {
    pub(super) fn new(shape: Shape) -> Builder {
        Builder { shape, bytes: 0, parts: Vec::new(), index: None, index_bytes: 0, indexed: 0 }
    }

    /// The size of all that it keeps alive.
    pub(super) fn bytes(&self) -> u32 {
        self.bytes + self.index_bytes
    }

    pub(super) fn clear(&mut self) {
        self.parts.clear();
        (self.bytes, self.index, self.index_bytes, self.indexed) = (0, None, 0, 0);
    }

    /// Adds a node with `payload`. If that finishes the structure, gives its head.
    pub(super) fn add<'m>(
        &mut self,
        m: &'m mut Mutator,
        state: &mut State,
        phase: &Phase,
        payload: &Root<Any>,
        payload_bytes: u32,
    ) -> Result<Option<Gc<'m, Node>>, OutOfMemory> {
        if self.shape == Shape::Graph && self.index.is_none() {
            self.index = Some(Array::<Option<Node>>::new(m, phase.graph_nodes, Nil)?.root());
            self.index_bytes = reference_array_bytes(phase.graph_nodes);
            state.count(self.index_bytes);
        }
        let node = Node::new(m, Nil, Nil, payload, Nil, 0)?;
        state.count(NODE_BYTES);
        self.bytes += NODE_BYTES + payload_bytes;

        let is_full = self.bytes >= phase.structure_bytes;
        let is_finished = match self.shape {
            Shape::Table => true,
            Shape::List => self.link_list(node, is_full),
            Shape::Tree => self.link_tree(node, is_full),
            Shape::Graph => self.link_graph(node, state, is_full),
        };
        if is_finished {
            node.set_structure_bytes(self.bytes);
            self.clear();
        }
        Ok(is_finished.then_some(node))
    }

    fn link_list(&mut self, node: Gc<Node>, is_full: bool) -> bool {
        if let Some((rest, _)) = self.parts.pop() {
            node.set_left(&rest);
        }
        self.parts.push((node.root(), 0));
        is_full
    }

    /// A node joins the last two trees if they are equally high, and is a leaf otherwise. Once the
    /// structure is full, each joins whatever trees are left.
    fn link_tree(&mut self, node: Gc<Node>, is_full: bool) -> bool {
        let mut height = 0;
        if let [.., (left, left_height), (right, right_height)] = &self.parts[..]
            && (left_height == right_height || is_full)
        {
            node.set_left(left);
            node.set_right(right);
            height = left_height + 1;
            self.parts.truncate(self.parts.len() - 2);
        }
        self.parts.push((node.root(), height));
        is_full && self.parts.len() == 1
    }

    /// A node enters the ring after a random one, so every node reaches every other.
    fn link_graph(&mut self, node: Gc<Node>, state: &mut State, is_full: bool) -> bool {
        let index = self.index.as_ref().expect("a graph has an index").get(node.mutator());
        let mut any_earlier = || match self.indexed {
            0 => node,
            count => index.get(state.random.below(count as u32)).expect("the index has no gaps"),
        };
        let before = any_earlier();
        node.set_left(before.left());
        before.set_left(node);
        node.set_right(any_earlier());
        index.set(self.indexed, node);
        self.indexed += 1;
        is_full || self.indexed == index.len()
    }
}
