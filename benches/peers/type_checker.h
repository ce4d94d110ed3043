/* Infers polymorphic types by unification. TypeChecker.java is the definition. */
#pragma once
#include "collections.h"

enum { LARGEST_TYPE = 40 };

/* A lambda has its parameter as the name, and its body on the left. */
typedef struct Syntax {
  enum { SYNTAX_LITERAL, SYNTAX_NAME, SYNTAX_LAMBDA, SYNTAX_CALL, SYNTAX_TUPLE } kind;
  int value;
  Text *name;
  struct Syntax *left, *right;
} Syntax;

/* Each kind of type starts with this. */
typedef struct Type {
  enum TypeKind { TYPE_INT, TYPE_VARIABLE, TYPE_FUNCTION, TYPE_TUPLE } kind;
  struct Type *left; /* What a variable is bound to. */
} Type;

typedef struct Compound {
  Type type;
  Type *right;
} Compound;

typedef struct Locals {
  Text *name;
  Type *type;
  struct Locals *outer;
} Locals;

typedef struct Definition {
  Syntax *body;
  Type *type;
} Definition;

typedef struct Checker {
  Map *definitions;
  Type *integer;
  int errors;
} Checker;

static Text *numbered_name(char letter, int number) {
  char name[16], *start = name + sizeof name;
  do *--start = '0' + number % 10;
  while (number /= 10);
  *--start = letter;
  return text_new(start, name + sizeof name - start);
}

static Syntax *random_syntax(int depth, int locals, int size) {
  int kind = depth == 0 ? below(4) : 2 + below(10);
  if (kind == 0) return MAKE_ATOMIC(Syntax, SYNTAX_LITERAL, .value = below(100));
  if (kind <= 2 && locals > 0)
    return MAKE(Syntax, SYNTAX_NAME, .name = numbered_name('x', below(locals)));
  if (kind <= 3) return MAKE(Syntax, SYNTAX_NAME, .name = numbered_name('f', below(size)));
  if (kind <= 6) {
    Text *parameter = numbered_name('x', locals);
    return MAKE(Syntax, SYNTAX_LAMBDA, 0, parameter, random_syntax(depth - 1, locals + 1, size), 0);
  }
  Syntax *left = random_syntax(depth - 1, locals, size);
  Syntax *right = random_syntax(depth - 1, locals, size);
  return MAKE(Syntax, kind <= 9 ? SYNTAX_CALL : SYNTAX_TUPLE, 0, 0, left, right);
}

INL Type *type_variable(void) { return MAKE(Type, TYPE_VARIABLE, 0); }

INL Type *compound(enum TypeKind kind, Type *left, Type *right) {
  return &MAKE(Compound, {kind, left}, right)->type;
}

INL int is_compound(Type *type) { return type->kind >= TYPE_FUNCTION; }

INL Type *right_of(Type *type) { return ((Compound *)type)->right; }

INL Type *resolve(Type *type) {
  while (type->kind == TYPE_VARIABLE && type->left) type = type->left;
  return type;
}

static int occurs(Type *variable, Type *type) {
  type = resolve(type);
  if (is_compound(type)) return occurs(variable, type->left) || occurs(variable, right_of(type));
  return type == variable;
}

static int type_size(Type *type) {
  type = resolve(type);
  return is_compound(type) ? 1 + type_size(type->left) + type_size(right_of(type)) : 1;
}

static Type *instantiate(Type *type, Map *fresh) {
  type = resolve(type);
  if (type->kind == TYPE_VARIABLE) {
    Slot *copy = map_entry(fresh, type);
    if (!copy->value) copy->value = type_variable();
    return copy->value;
  }
  if (!is_compound(type)) return type;
  Type *left = instantiate(type->left, fresh), *right = instantiate(right_of(type), fresh);
  return compound(type->kind, left, right);
}

static void unify(Checker *checker, Type *a, Type *b) {
  a = resolve(a);
  b = resolve(b);
  if (a == b) return;
  if (a->kind == TYPE_VARIABLE) {
    if (occurs(a, b)) checker->errors++;
    else a->left = b;
  } else if (b->kind == TYPE_VARIABLE) {
    unify(checker, b, a);
  } else if (is_compound(a) && a->kind == b->kind) {
    unify(checker, a->left, b->left);
    unify(checker, right_of(a), right_of(b));
  } else {
    checker->errors++;
  }
}

static Type *type_of_name(Checker *checker, Text *name, Locals *locals) {
  for (; locals; locals = locals->outer)
    if (text_equals(locals->name, name)) return locals->type;
  Definition *definition = map_get(checker->definitions, name);
  return definition ? instantiate(definition->type, map_new(WORD_KEYS)) : type_variable();
}

static Type *infer(Checker *checker, Syntax *syntax, Locals *locals) {
  if (syntax->kind == SYNTAX_LITERAL) return checker->integer;
  if (syntax->kind == SYNTAX_NAME) return type_of_name(checker, syntax->name, locals);
  if (syntax->kind == SYNTAX_LAMBDA) {
    Type *parameter = type_variable();
    Type *result = infer(checker, syntax->left, MAKE(Locals, syntax->name, parameter, locals));
    return compound(TYPE_FUNCTION, parameter, result);
  }
  Type *left = infer(checker, syntax->left, locals), *right = infer(checker, syntax->right, locals);
  if (syntax->kind == SYNTAX_TUPLE) return compound(TYPE_TUPLE, left, right);
  Type *result = type_variable();
  unify(checker, left, compound(TYPE_FUNCTION, right, result));
  return result;
}

static void define(Checker *checker, Text *name, Syntax *body) {
  checker->errors = 0;
  Type *type = infer(checker, body, 0);
  int size = type_size(type);
  fold(size);
  fold(checker->errors);
  Type *general = size > LARGEST_TYPE ? type_variable() : instantiate(type, map_new(WORD_KEYS));
  map_put(checker->definitions, name, MAKE(Definition, body, general));
}

NOINL void type_checker(int size) {
  Checker checker = {map_new(TEXT_KEYS), MAKE_ATOMIC(Type, TYPE_INT, 0), 0};
  for (int step = 0; step < 12 * size; step++) {
    Text *name = numbered_name('f', below(size));
    Definition *old = map_get(checker.definitions, name);
    define(&checker, name, !old || step % 4 == 0 ? random_syntax(7, 0, size) : old->body);
  }
}
