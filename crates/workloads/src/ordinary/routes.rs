//! Plans trips on a grid of roads with A*, whose frontier is a persistent leftist heap of paths.

use gclab::{Array, ByteSize, Gc, Map, Mutator, Nil, OutOfMemory, Root, Scope, Vector};

use super::Made;
use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "routes",
    summary: "A* searches over a large, old graph",
    size_means: "junctions in the grid",
    sizes: 1..=50_000_000,
    default_size: 360_000,
    small_size: 900,
    benchmark_heap: ByteSize::mib(176),
    program: Body::Plain(run),
};

const FASTEST: u32 = 10;
const REACH: u32 = 20;

gclab::record! {
    struct Junction { id: u32, x: u32, y: u32, roads: Vector<Road> }
    struct Road { to: Junction, minutes: u32 }
    struct Path { end: Junction, minutes: u32, before: Option<Path> }
    struct Frontier {
        rank: u32, estimate: u32, path: Path, left: Option<Frontier>, right: Option<Frontier>,
    }
}

type Heap<'s> = Option<Gc<'s, Frontier>>;

fn rank(heap: Heap) -> u32 {
    heap.map_or(0, |node| node.rank())
}

fn merge<'s>(s: &'s Scope, a: Heap<'s>, b: Heap<'s>) -> Result<Heap<'s>, OutOfMemory> {
    let (Some(top), Some(other)) = (a, b) else { return Ok(a.or(b)) };
    if other.estimate() < top.estimate() {
        return merge(s, b, a);
    }
    let (kept, merged) = (top.left(), merge(s, top.right(), b)?);
    let (left, right) = if rank(kept) >= rank(merged) { (kept, merged) } else { (merged, kept) };
    Frontier::new_in(s, rank(right) + 1, top.estimate(), top.path(), left, right).map(Some)
}

fn insert<'s>(
    s: &'s Scope,
    heap: Heap<'s>,
    path: Gc<'s, Path>,
    goal: Gc<Junction>,
) -> Result<Heap<'s>, OutOfMemory> {
    let distance = path.end().x().abs_diff(goal.x()) + path.end().y().abs_diff(goal.y());
    let estimate = path.minutes() + FASTEST * distance;
    merge(s, heap, Some(Frontier::new_in(s, 1, estimate, path, Nil, Nil)?))
}

/// A search can allocate any amount, so each junction that it expands has a scope of its own.
fn search(
    m: &mut Mutator,
    start: &Root<Junction>,
    goal: &Root<Junction>,
) -> Result<Root<Path>, OutOfMemory> {
    let s = m.scope()?;
    let best = Map::<u32, Path>::new_in(s)?.root();
    let first = Path::new_in(s, start, 0, Nil)?;
    best.get(s).insert(s, start.get(s).id(), first)?;
    let frontier: Root<Option<Frontier>> = s.root(insert(s, None, first, goal.get(s))?);
    loop {
        let s = m.scope()?;
        let (best, goal) = (best.get(s), goal.get(s));
        let top = frontier.get(s).expect("the grid is connected");
        let path = top.path();
        if path.end() == goal {
            return Ok(path.root());
        }
        frontier.set(s, merge(s, top.left(), top.right())?);
        if best.get(path.end().id()) != Some(path) {
            continue;
        }
        for road in path.end().roads().iter() {
            let minutes = path.minutes() + road.minutes();
            if best.get(road.to().id()).is_some_and(|known| known.minutes() <= minutes) {
                continue;
            }
            let longer = Path::new_in(s, road.to(), minutes, path)?;
            best.insert(s, road.to().id(), longer)?;
            frontier.set(s, insert(s, frontier.get(s), longer, goal)?);
        }
    }
}

fn road<'s>(s: &'s Scope, to: Gc<Junction>, random: &mut Random) -> Made<'s, Road> {
    Road::new_in(s, to, FASTEST + random.draw() % 20)
}

fn connect(
    s: &Scope,
    a: Gc<Junction>,
    b: Gc<Junction>,
    random: &mut Random,
) -> Result<(), OutOfMemory> {
    a.roads().push(s, road(s, b, random)?)?;
    b.roads().push(s, road(s, a, random)?)
}

/// A coordinate within reach of `from`.
fn near(from: u32, side: u32, random: &mut Random) -> u32 {
    (from + random.draw() % (2 * REACH + 1)).saturating_sub(REACH).min(side - 1)
}

fn junction_at(grid: Gc<'_, Array<Option<Junction>>>, id: u32) -> Gc<'_, Junction> {
    grid.get(id as usize).expect("the junction has been built")
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let side = size.isqrt();
    let grid = Array::<Option<Junction>>::new(m, (side * side) as usize, Nil)?.root();
    for id in 0..side * side {
        let s = m.scope()?;
        let junction = Junction::new_in(s, id, id % side, id / side, Vector::<Road>::new_in(s)?)?;
        grid.get(s).set(id as usize, junction);
        if junction.x() > 0 {
            connect(s, junction, junction_at(grid.get(s), id - 1), &mut random)?;
        }
        if junction.y() > 0 {
            connect(s, junction, junction_at(grid.get(s), id - side), &mut random)?;
        }
    }
    for _ in 0..=size / 100 {
        let start = junction_at(grid.get(m), random.draw() % (side * side));
        let (x, y) = (near(start.x(), side, &mut random), near(start.y(), side, &mut random));
        let (start, goal) = (start.root(), junction_at(grid.get(m), y * side + x).root());
        let route = search(m, &start, &goal)?;
        let s = m.scope()?;
        let mut route = route.get(s);
        sum.fold(route.minutes());
        // The driver reports the traffic on one road of each junction on the way.
        while let Some(before) = route.before() {
            let roads = route.end().roads();
            let which = random.below(roads.len() as u32);
            roads.set(which, road(s, roads.get(which).to(), &mut random)?);
            route = before;
        }
    }
    Ok(sum)
}
