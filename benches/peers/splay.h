/* The splay workload. */
#pragma once
#include "support.h"

typedef struct Splay {
  int key;
  Tree *payload;
  struct Splay *left, *right;
} Splay;

static Splay *root, *header;

static Tree *payload(int d, int key) {
  void *a = 0, *b = 0;
  if (d > 0) {
    a = payload(d - 1, key);
    b = payload(d - 1, key);
  } else {
    a = bytes(40);
    for (int i = 0; i < 10; i++) ((int *)((Bytes *)a)->data)[i] = i;
    b = bytes(24);
    ((Bytes *)b)->data[0] = key;
  }
  Tree *p = NEW(Tree);
  p->left = a;
  p->right = b;
  return p;
}

static void splay(int key) {
  Splay *l = header, *r = header, *t = root;
  header->left = header->right = 0;
  while (key != t->key) {
    if (key < t->key) {
      if (!t->left) break;
      if (key < t->left->key) {
        Splay *y = t->left;
        t->left = y->right;
        y->right = t;
        t = y;
        if (!t->left) break;
      }
      r->left = t;
      r = t;
      t = t->left;
    } else {
      if (!t->right) break;
      if (key > t->right->key) {
        Splay *y = t->right;
        t->right = y->left;
        y->left = t;
        t = y;
        if (!t->right) break;
      }
      l->right = t;
      l = t;
      t = t->right;
    }
  }
  l->right = t->left;
  r->left = t->right;
  t->left = header->right;
  t->right = header->left;
  root = t;
}

static int insert_fresh(void) {
  int key;
  do {
    key = next();
    if (root) splay(key);
  } while (root && root->key == key);
  Splay *n = NEW(Splay);
  n->key = key;
  n->payload = payload(5, key);
  if (root && key > root->key) {
    n->left = root;
    n->right = root->right;
    root->right = 0;
  } else if (root) {
    n->right = root;
    n->left = root->left;
    root->left = 0;
  }
  root = n;
  return key;
}

NOINL void splay_workload(int size) {
  root = header = 0;
  header = NEW(Splay);
  for (int i = 0; i < size; i++) insert_fresh();
  for (int step = 0; step < 20 * size; step++) {
    int key = insert_fresh();
    if (root->left) {
      Splay *t = root->left;
      while (t->right) t = t->right;
      key = t->key;
    }
    splay(key);
    Tree *p = root->payload;
    for (int d = 0; d < 5; d++) p = p->left;
    fold(key + ((Bytes *)p->right)->data[0]);
    Splay *right = root->right;
    if (!root->left)
      root = right;
    else {
      root = root->left;
      splay(key);
      root->right = right;
    }
  }
  *(Splay *volatile *)&root = 0;
  *(Splay *volatile *)&header = 0;
}
