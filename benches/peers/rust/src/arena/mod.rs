//! The workloads on `gc-arena`.

mod binary_trees;
mod gcbench;
mod heap;
mod ropes;
mod splay;
mod terms;
mod versioned_map;

use crate::workload::Workload;

pub fn find(name: &str) -> Option<Workload> {
    Some(match name {
        "binary-trees" => binary_trees::run,
        "gcbench" => gcbench::run,
        "splay" => splay::run,
        "versioned-map" => versioned_map::run,
        "terms" => terms::run,
        "ropes" => ropes::run,
        _ => return None,
    })
}
