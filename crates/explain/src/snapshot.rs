//! The objects and the memory of a frame, from the model.

use gclab_heap::Span;

use crate::model::{Id, KEY, Model, Object};
use crate::reachability::{Reachable, Via};
use crate::words::root_tag;
use crate::{Cell, Contents, Fate, Link, LinkState, ObjectState};

pub(crate) fn object(model: &Model, reachable: &Reachable, id: Id) -> ObjectState {
    let (object, path) = (&model.objects[id], reachable.path(id));
    let roots = model.root_references().filter(|(_, reference)| reference.target == id);
    let mut roots: Vec<_> = roots.map(|(kind, _)| root_tag(kind)).collect();
    roots.dedup();
    let holders = path.iter().filter_map(|via| match *via {
        Via::Root(_) => None,
        Via::Field((holder, _)) => Some(holder),
    });
    let on_path = holders.chain(reachable.contains(id).then_some(id));
    ObjectState {
        name: model.name(id).to_owned(),
        summary: summary(object),
        address: object.span.start.offset(),
        colour: model.colour(id).filter(|_| object.fate == Fate::Kept),
        fate: object.fate,
        is_young: object.is_young.filter(|_| object.fate == Fate::Kept),
        is_reachable: reachable.contains(id),
        roots,
        links: links(model, id, reachable.contains(id)),
        story: story(model, id, &path),
        path: on_path.filter_map(|id| model.index(id)).collect(),
    }
}

fn summary(object: &Object) -> String {
    let integer = |&(offset, value)| {
        format!("{}={value}", object.info.word_name(offset).trim_start_matches('.'))
    };
    match &object.integers[..] {
        [] => object.span.len().size().to_string(),
        integers => Vec::from_iter(integers.iter().map(integer)).join(" "),
    }
}

fn links(model: &Model, id: Id, is_reachable: bool) -> Vec<Link> {
    let holder = &model.objects[id];
    let references = holder.references.iter().filter(|_| holder.fate != Fate::Freed);
    let links = references.filter_map(|(&offset, reference)| {
        let target = &model.objects[reference.target];
        let state = if target.fate != Fate::Kept && is_reachable {
            LinkState::Dangling
        } else if reference.address != target.span.start {
            LinkState::Stale
        } else if holder.is_weak() && offset == KEY {
            LinkState::Weak
        } else {
            LinkState::Strong
        };
        let (field, address) = (holder.info.word_name(offset), reference.address.offset());
        Some(Link { field, target: model.index(reference.target)?, address, state })
    });
    links.collect()
}

fn story(model: &Model, id: Id, path: &[Via]) -> String {
    let (name, Object { died, ending, .. }) = (model.name(id), &model.objects[id]);
    let steps = path.iter().map(|via| match *via {
        Via::Root(kind) => root_tag(kind),
        Via::Field(field) => model.field_name(field),
    });
    let mut steps: Vec<_> = steps.chain([name.to_owned()]).collect();
    steps.dedup();
    let path = steps.join(" → ");
    match (died, ending) {
        (None, None) => format!("{name} is alive: {path}."),
        (None, Some(ending)) => {
            format!("{name} is lost: {ending}, though a path leads to it: {path}.")
        }
        (Some(died), None) => format!("{name} died {died}, and no collection has noticed yet."),
        (Some(died), Some(ending)) => format!("{name} died {died}, and {ending}."),
    }
}

/// All of `heap`, with neighbours that are not drawn joined into one cell.
pub(crate) fn cells(model: &Model, heap: Span) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    let mut add = |span: Span, contents| match cells.last_mut() {
        _ if span.is_empty() => {}
        Some(last) if contents == Contents::Other && last.contents == contents => {
            last.end = span.end.offset();
        }
        _ => cells.push(Cell { start: span.start.offset(), end: span.end.offset(), contents }),
    };
    let mut next = heap.start;
    for place in model.places.values() {
        let forwarding = place.forwarding.map(|address| address.offset());
        let contents = match model.index(place.object) {
            None if model.objects[place.object].fate == Fate::Unswept => continue,
            None => Contents::Other,
            Some(object) if model.is_home(place) => Contents::Object { object },
            Some(object) => Contents::Original { object, forwarding },
        };
        add(Span::between(next, place.span.start), Contents::Free);
        add(place.span, contents);
        next = place.span.end;
    }
    add(Span::between(next, heap.end), Contents::Free);
    cells
}
