import java.util.ArrayList;
import java.util.HashMap;

/** Plans trips on a grid of roads with A*, whose frontier is a persistent leftist heap of paths. */
final class Routes {
    static final int FASTEST = 10, REACH = 20;

    record Junction(int id, int x, int y, ArrayList<Road> roads) {}
    record Road(Junction to, int minutes) {}
    record Path(Junction end, int minutes, Path before) {}
    record Frontier(int rank, int estimate, Path path, Frontier left, Frontier right) {}

    static int rank(Frontier heap) { return heap == null ? 0 : heap.rank; }

    static Frontier merge(Frontier a, Frontier b) {
        if (a == null) return b;
        if (b == null) return a;
        if (b.estimate < a.estimate) return merge(b, a);
        Frontier merged = merge(a.right, b);
        if (rank(a.left) >= rank(merged)) return new Frontier(rank(merged) + 1, a.estimate, a.path, a.left, merged);
        return new Frontier(rank(a.left) + 1, a.estimate, a.path, merged, a.left);
    }

    static Frontier insert(Frontier heap, Path path, Junction goal) {
        int distance = Math.abs(path.end.x - goal.x) + Math.abs(path.end.y - goal.y);
        return merge(heap, new Frontier(1, path.minutes + FASTEST * distance, path, null, null));
    }

    static Path search(Junction start, Junction goal) {
        HashMap<Integer, Path> best = new HashMap<>();
        Path first = new Path(start, 0, null);
        best.put(start.id, first);
        Frontier frontier = insert(null, first, goal);
        while (frontier.path.end != goal) {
            Path path = frontier.path;
            frontier = merge(frontier.left, frontier.right);
            if (best.get(path.end.id) != path) continue;
            for (Road road : path.end.roads) {
                int minutes = path.minutes + road.minutes;
                Path known = best.get(road.to.id);
                if (known != null && known.minutes <= minutes) continue;
                Path longer = new Path(road.to, minutes, path);
                best.put(road.to.id, longer);
                frontier = insert(frontier, longer, goal);
            }
        }
        return frontier.path;
    }

    static Road road(Junction to) { return new Road(to, FASTEST + Workloads.below(20)); }

    static void connect(Junction a, Junction b) {
        a.roads.add(road(b));
        b.roads.add(road(a));
    }

    /** A coordinate within reach of `from`. */
    static int near(int from, int side) {
        return Math.min(Math.max(from + Workloads.below(2 * REACH + 1) - REACH, 0), side - 1);
    }

    static void run(int size) {
        int side = (int) Math.sqrt(size);
        Junction[] grid = new Junction[side * side];
        for (int id = 0; id < grid.length; id++) {
            Junction junction = new Junction(id, id % side, id / side, new ArrayList<>());
            grid[id] = junction;
            if (junction.x > 0) connect(junction, grid[id - 1]);
            if (junction.y > 0) connect(junction, grid[id - side]);
        }
        for (int trip = 0; trip <= size / 100; trip++) {
            Junction start = grid[Workloads.below(grid.length)];
            int x = near(start.x, side), y = near(start.y, side);
            Path route = search(start, grid[y * side + x]);
            Workloads.fold(route.minutes);
            // The driver reports the traffic on one road of each junction on the way.
            for (; route.before != null; route = route.before) {
                ArrayList<Road> roads = route.end.roads;
                int which = Workloads.below(roads.size());
                roads.set(which, road(roads.get(which).to));
            }
        }
        LiveData.measure(grid);
    }
}
