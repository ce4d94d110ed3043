/* Takes second derivatives of random expressions. Terms.java is the definition. */
#pragma once
#include "support.h"

/* An operation below 2 has operands. The others are leaves, which are allocated without them. */
typedef struct Term {
  int op;
} Term;

typedef struct Operation {
  Term term;
  Term *left, *right;
} Operation;

INL Term *leaf_term(int op) { return MAKE_ATOMIC(Term, op); }

INL Term *operation(int op, Term *left, Term *right) {
  return &MAKE(Operation, {op}, left, right)->term;
}

static Term *random_term(int depth) {
  int op = below(8);
  if (depth == 0 || op == 0) return leaf_term(2 + below(4));
  Term *left = random_term(depth - 1), *right = random_term(depth - 1);
  return operation(op % 2, left, right);
}

static Term *derive(Term *term) {
  if (term->op >= 2) return leaf_term(term->op == 2 ? 4 : 3);
  Operation *t = (Operation *)term;
  Term *left = derive(t->left), *right = derive(t->right);
  if (term->op == 0) return operation(0, left, right);
  Term *first = operation(1, left, t->right), *second = operation(1, t->left, right);
  return operation(0, first, second);
}

NOINL void terms(int size) {
  Refs *kept = refs(500);
  for (int step = 0; step < size; step++) {
    Term *second = derive(derive(random_term(6))), *t = second;
    int spine = 0;
    for (; t->op < 2; t = ((Operation *)t)->right) spine += 1 + t->op;
    fold(spine + 1 + t->op);
    if (step % 50 == 0) kept->data[below(500)] = second;
  }
  GC_reachable_here(kept);
}
