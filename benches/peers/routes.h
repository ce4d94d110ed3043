/* Plans trips on a grid of roads with A*. Routes.java is the definition. */
#pragma once
#include "collections.h"

enum { FASTEST = 10, REACH = 20 };

typedef struct Junction {
  int id, x, y;
  List *roads;
} Junction;

typedef struct Road {
  Junction *to;
  int minutes;
} Road;

typedef struct Path {
  Junction *end;
  int minutes;
  struct Path *before;
} Path;

typedef struct Frontier {
  int rank, estimate;
  Path *path;
  struct Frontier *left, *right;
} Frontier;

INL int frontier_rank(Frontier *heap) { return heap ? heap->rank : 0; }

static Frontier *merge_frontiers(Frontier *a, Frontier *b) {
  if (!a) return b;
  if (!b) return a;
  if (b->estimate < a->estimate) return merge_frontiers(b, a);
  Frontier *merged = merge_frontiers(a->right, b);
  if (frontier_rank(a->left) >= frontier_rank(merged))
    return MAKE(Frontier, frontier_rank(merged) + 1, a->estimate, a->path, a->left, merged);
  return MAKE(Frontier, frontier_rank(a->left) + 1, a->estimate, a->path, merged, a->left);
}

static Frontier *insert_path(Frontier *heap, Path *path, Junction *goal) {
  int distance = abs(path->end->x - goal->x) + abs(path->end->y - goal->y);
  return merge_frontiers(heap, MAKE(Frontier, 1, path->minutes + FASTEST * distance, path, 0, 0));
}

static Path *search_route(Junction *start, Junction *goal) {
  Map *best = map_new(WORD_KEYS);
  Path *first = MAKE(Path, start, 0, 0);
  map_put(best, number_key(start->id), first);
  Frontier *frontier = insert_path(0, first, goal);
  while (frontier->path->end != goal) {
    Path *path = frontier->path;
    frontier = merge_frontiers(frontier->left, frontier->right);
    if (map_get(best, number_key(path->end->id)) != path) continue;
    for (int i = 0; i < path->end->roads->len; i++) {
      Road *road = path->end->roads->items[i];
      int minutes = path->minutes + road->minutes;
      Path *known = map_get(best, number_key(road->to->id));
      if (known && known->minutes <= minutes) continue;
      Path *longer = MAKE(Path, road->to, minutes, path);
      map_put(best, number_key(road->to->id), longer);
      frontier = insert_path(frontier, longer, goal);
    }
  }
  return frontier->path;
}

INL Road *road_to(Junction *to) { return MAKE(Road, to, FASTEST + below(20)); }

static void connect_junctions(Junction *a, Junction *b) {
  list_push(a->roads, road_to(b));
  list_push(b->roads, road_to(a));
}

/* A coordinate within reach of `from`. */
static int near(int from, int side) {
  int to = from + below(2 * REACH + 1) - REACH;
  return to < 0 ? 0 : to < side ? to : side - 1;
}

NOINL void routes(int size) {
  int side = sqrt(size);
  Refs *grid = refs(side * side);
  for (int id = 0; id < side * side; id++) {
    Junction *junction = MAKE(Junction, id, id % side, id / side, NEW(List));
    grid->data[id] = junction;
    if (junction->x > 0) connect_junctions(junction, grid->data[id - 1]);
    if (junction->y > 0) connect_junctions(junction, grid->data[id - side]);
  }
  for (int trip = 0; trip <= size / 100; trip++) {
    Junction *start = grid->data[below(side * side)];
    int x = near(start->x, side), y = near(start->y, side);
    Path *route = search_route(start, grid->data[y * side + x]);
    fold(route->minutes);
    for (; route->before; route = route->before) {
      List *roads = route->end->roads;
      int which = below(roads->len);
      roads->items[which] = road_to(((Road *)roads->items[which])->to);
    }
  }
  GC_reachable_here(grid);
}
