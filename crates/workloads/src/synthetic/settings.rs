//! The parameters, and the settings that follow from them.

use std::ops::RangeInclusive;

use gclab::ByteSize;

use super::sizes::SizeMix;
use super::structure::{NODE_BYTES, Shape};
use super::survivors::Lifetime;
use super::weak::WeakKind;
use crate::{Param, Params};

const LEAST_LIVE: ByteSize = ByteSize::kib(256);
const LARGEST_OBJECT: ByteSize = ByteSize::mib(256);
const OBJECT_SIZES: RangeInclusive<ByteSize> = ByteSize(16)..=LARGEST_OBJECT;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;

/// The live data changes by a whole survivor, structure or segment at a time. To keep it near its
/// size, it is made to hold at least so many of each.
const LEAST_SURVIVORS: u64 = 16;
const LEAST_STRUCTURES: u64 = 8;
const LEAST_SEGMENTS: u64 = 8;

#[rustfmt::skip]
pub(super) const PARAMS: &[Param] = &[
    Param::size("live", "16M", LEAST_LIVE..=ByteSize::gib(3),
        "the live data"),
    Param::size_range("object-size", "16..256", OBJECT_SIZES,
        "the sizes of objects, log-uniform by bytes"),
    Param::number("large-share", "0", SHARE,
        "the share of the bytes that is in large objects"),
    Param::size_range("large-size", "64K..1M", OBJECT_SIZES,
        "the sizes of those large objects"),
    Param::number("references", "0.25", SHARE,
        "the share of the arrays that a collector must scan"),
    Param::number("survival", "0.05", SHARE,
        "the share of the bytes that survives; the rest dies at once"),
    Param::size_range("survivor-size", "same", OBJECT_SIZES,
        "the sizes of survivors, if not those of the temporaries").or(&["same"]),
    Param::size("cluster", "0", ByteSize::ZERO..=ByteSize::gib(1),
        "the bytes of survivors in a row; 0 spreads them evenly"),
    Param::choice("lifetime", "random", &["fifo", "random", "long-tailed"],
        "which survivors die next: fifo, random or long-tailed"),
    Param::choice("shape", "table", &["table", "list", "tree", "graph"],
        "how survivors are linked: table, list, tree or graph"),
    Param::size("structure-size", "64K", ByteSize(16)..=ByteSize::gib(1),
        "the size of one list, tree or graph, which dies as a whole"),
    Param::size("segment-size", "4K", ByteSize(256)..=ByteSize::gib(1),
        "the size of each array of the table that holds the survivors"),
    Param::number("stores", "0", 0.0..=1000.0,
        "the stores of a new object into an old one, for each KiB allocated"),
    Param::count("stack-depth", "0", 0..=100_000_000,
        "the values on the stack"),
    Param::count("roots", "0", 0..=10_000_000,
        "the number of Roots"),
    Param::count("shared-roots", "0", 0..=10_000_000,
        "the number of SharedRoots"),
    Param::number("weak", "0", SHARE,
        "the share of the objects that is in a weak table"),
    Param::choice("weak-kind", "mixed", &["reference", "ephemeron", "hash", "owned", "mixed"],
        "which table: reference, ephemeron, hash, owned or mixed"),
    Param::number("finalizable", "0", SHARE,
        "the share of the objects that is finalized"),
    Param::size("phase-length", "0", ByteSize::ZERO..=ByteSize::gib(1024),
        "the allocation in each phase; with 0 there is one phase"),
    Param::number("phase-live", "0.25", SHARE,
        "the share of the live data and the roots in every second phase"),
    Param::number("phase-growth", "4", 0.001..=1000.0,
        "the factor on the sizes of objects in every second phase"),
];

/// The parameters, in the form that the program uses. Sizes are in bytes.
pub(super) struct Settings {
    /// The program begins with the first, and they alternate. The first has the most live data.
    pub(super) phases: [Phase; 2],
    /// `None` if the first phase never ends.
    pub(super) phase_length: Option<u64>,
    /// The live data of the smallest phase that the program enters.
    pub(super) least_live: u64,
    pub(super) survival: f64,
    pub(super) cluster: u64,
    pub(super) lifetime: Lifetime,
    pub(super) shape: Shape,
    pub(super) segment_bytes: u64,
    pub(super) stores_per_byte: f64,
    pub(super) weak: f64,
    pub(super) weak_kinds: &'static [WeakKind],
    pub(super) finalizable: f64,
}

/// The settings that change from phase to phase.
#[derive(Clone)]
pub(super) struct Phase {
    pub(super) live: u64,
    pub(super) temporaries: SizeMix,
    pub(super) survivors: SizeMix,
    /// A structure is finished when it has this size.
    pub(super) structure_bytes: u32,
    /// A graph is also finished when it has this many nodes.
    pub(super) graph_nodes: usize,
    /// The values on the stack, the `Root`s and the `SharedRoot`s.
    pub(super) roots: [usize; 3],
}

impl Settings {
    pub(super) fn new(params: &Params) -> Settings {
        let phase_length = Some(params.size("phase-length").bytes()).filter(|&length| length > 0);
        let phases = [
            Phase::new(params, 1.0, 1.0),
            Phase::new(params, params.number("phase-live"), params.number("phase-growth")),
        ];
        let least_live = phases[usize::from(phase_length.is_some())].live;
        Settings {
            phases,
            phase_length,
            least_live,
            survival: params.number("survival"),
            cluster: params.size("cluster").bytes(),
            lifetime: match params.text("lifetime") {
                "fifo" => Lifetime::Fifo,
                "random" => Lifetime::Random,
                _ => Lifetime::LongTailed,
            },
            shape: match params.text("shape") {
                "table" => Shape::Table,
                "list" => Shape::List,
                "tree" => Shape::Tree,
                _ => Shape::Graph,
            },
            segment_bytes: params.size("segment-size").bytes().min(least_live / LEAST_SEGMENTS),
            stores_per_byte: params.number("stores") / 1024.0,
            weak: params.number("weak"),
            weak_kinds: match params.text("weak-kind") {
                "reference" => &[WeakKind::Reference],
                "ephemeron" => &[WeakKind::Ephemeron],
                "hash" => &[WeakKind::Hash],
                "owned" => &[WeakKind::Owned],
                _ => &[WeakKind::Reference, WeakKind::Ephemeron, WeakKind::Hash, WeakKind::Owned],
            },
            finalizable: params.number("finalizable"),
        }
    }
}

impl Phase {
    /// A phase with `share` of the live data and the roots, and objects of `growth` times the size.
    fn new(params: &Params, share: f64, growth: f64) -> Phase {
        let live = ((params.size("live").bytes() as f64 * share) as u64).max(LEAST_LIVE.bytes());
        let sizes = |name, largest: u64| {
            let scaled = |size: ByteSize| {
                let size = (size.bytes() as f64 * growth) as u64;
                size.clamp(OBJECT_SIZES.start().bytes(), largest) as u32
            };
            let (least, most) = params.size_range(name).into_inner();
            scaled(least)..=scaled(most)
        };
        let mix = |usual, large_share, largest| {
            let (usual, large) = (sizes(usual, largest), sizes("large-size", largest));
            SizeMix::new(&usual, &large, large_share, params.number("references"))
        };

        let large_share = params.number("large-share");
        let (survivor_sizes, large_survivors) = match params.text("survivor-size") {
            "same" => ("object-size", large_share),
            _ => ("survivor-size", 0.0),
        };
        let largest_survivor = live / LEAST_SURVIVORS;
        let least_survivor = NODE_BYTES.max(*sizes(survivor_sizes, largest_survivor).start());
        let structure_bytes = params.size("structure-size").bytes().min(live / LEAST_STRUCTURES);
        let roots = ["stack-depth", "roots", "shared-roots"].map(|name| params.count(name));
        Phase {
            live,
            temporaries: mix("object-size", large_share, LARGEST_OBJECT.bytes()),
            survivors: mix(survivor_sizes, large_survivors, largest_survivor),
            structure_bytes: structure_bytes as u32,
            graph_nodes: structure_bytes.div_ceil(least_survivor.into()) as usize,
            roots: roots.map(|count| (f64::from(count) * share) as usize),
        }
    }
}
