/* An editor's buffer, with 20,000 versions to undo. Ropes.java is the definition. */
#pragma once
#include "support.h"

typedef struct Rope {
  int length;
  uint8_t *text;
  struct Rope *left, *right;
} Rope;

INL Rope *leaf_rope(int length, int letter) {
  return MAKE(Rope, .length = length, .text = memset(alloc_atomic(length), letter, length));
}

static Rope *full_rope(int depth) {
  if (depth == 0) return leaf_rope(40, 1);
  Rope *left = full_rope(depth - 1), *right = full_rope(depth - 1);
  return MAKE(Rope, 40 << depth, 0, left, right);
}

static Rope *edit_rope(Rope *rope, int at, int length) {
  if (rope->text) return leaf_rope(length, rope->text[at] + 1);
  Rope *left = rope->left, *right = rope->right;
  if (at < left->length)
    left = edit_rope(left, at, length);
  else
    right = edit_rope(right, at - left->length, length);
  return MAKE(Rope, left->length + right->length, 0, left, right);
}

NOINL void ropes(int size) {
  Refs *undo = refs(20000);
  Rope *rope = full_rope(17);
  for (int step = 0, cursor = 0; step < size; step++) {
    cursor = step % 64 == 0 ? next() : cursor + below(30);
    rope = edit_rope(rope, cursor % rope->length, 8 + below(65));
    undo->data[step % 20000] = rope;
    fold(rope->length);
  }
  GC_reachable_here(undo);
}
