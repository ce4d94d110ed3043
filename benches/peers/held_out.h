/* The workloads that no collector is tuned on. HeldOut.java is their definition. */
#pragma once
#include "support.h"

typedef struct Avl {
  int key, value, height;
  struct Avl *left, *right;
} Avl;

INL Avl *avl(int key, int value, int height, Avl *left, Avl *right) {
  Avl *t = NEW(Avl);
  *t = (Avl){key, value, height, left, right};
  return t;
}

INL int height(Avl *t) { return t ? t->height : 0; }

INL Avl *join(Avl *l, Avl *entry, Avl *r) {
  return avl(entry->key, entry->value, 1 + (height(l) > height(r) ? height(l) : height(r)), l, r);
}

static Avl *balance(Avl *l, Avl *entry, Avl *r) {
  if (height(l) > height(r) + 1) {
    Avl *inner = l->right;
    if (height(l->left) >= height(inner)) return join(l->left, l, join(inner, entry, r));
    /* C leaves the order of arguments open, so the left subtree is made in a statement of its own. */
    Avl *left = join(l->left, l, inner->left);
    return join(left, inner, join(inner->right, entry, r));
  }
  if (height(r) > height(l) + 1) {
    Avl *inner = r->left;
    if (height(r->right) >= height(inner)) return join(join(l, entry, inner), r, r->right);
    Avl *left = join(l, entry, inner->left);
    return join(left, inner, join(inner->right, r, r->right));
  }
  return join(l, entry, r);
}

static Avl *put(Avl *t, int key, int value) {
  if (!t) return avl(key, value, 1, 0, 0);
  if (key < t->key) return balance(put(t->left, key, value), t, t->right);
  if (key > t->key) return balance(t->left, t, put(t->right, key, value));
  return avl(key, value, t->height, t->left, t->right);
}

static int look_up(Avl *t, int key) {
  while (t && t->key != key) t = key < t->key ? t->left : t->right;
  return t ? t->value : 0;
}

NOINL void versioned_map(int size) {
  Refs *versions = refs(8);
  Avl *map = 0;
  int period = size / 8 + 1;
  for (int step = 0; step < 3 * size; step++) {
    map = put(map, next() % size, step);
    if (step % period == 0) versions->data[step / period % 8] = map;
    if (step % 4 == 0) {
      Avl *version = versions->data[next() % 8];
      fold(look_up(version, next() % size));
    }
  }
  fold(height(map));
  GC_reachable_here(versions);
}

/* The capacity is kept here, so that the items are a power of two of bytes with no prefix. */
typedef struct Vector {
  int length, capacity;
  int *items;
} Vector;

/* Not cleared: an item is written before it is read. */
INL int *ints(size_t n) {
  int *items = GC_malloc_atomic(n * sizeof(int));
  if (!items) fail("out of memory");
  return items;
}

INL void push(Vector *v, int item) {
  int length = v->length;
  if (length == v->capacity) {
    v->items = memcpy(ints(2 * length), v->items, length * sizeof(int));
    v->capacity = 2 * length;
  }
  v->items[length] = item;
  v->length = length + 1;
}

NOINL void growing_vectors(int size) {
  Refs *table = refs(size);
  for (int step = 0; step < 8 * size; step++) {
    int half = 2 << __builtin_ctz(next() | 1 << 17);
    int length = half + 1 + next() % half, slot = next() % size;
    Vector *v = NEW(Vector);
    v->items = ints(4);
    v->capacity = 4;
    for (int i = 0; i < length; i++) push(v, step + i);
    Vector *old = table->data[slot];
    if (old) fold(old->length + old->items[next() % old->length]);
    table->data[slot] = v;
  }
  GC_reachable_here(table);
}
