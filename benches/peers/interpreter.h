/* A tree-walking interpreter, whose scripts answer messages. Interpreter.java is the definition. */
#pragma once
#include <ctype.h>

#include "support.h"

static const char SCRIPT[] =
    "(let map (fn f (fn xs (if xs (cons (f (head xs)) (map f (tail xs))) 0))) "
    "(let filter (fn f (fn xs (if xs "
    "    (if (f (head xs)) (cons (head xs) (filter f (tail xs))) (filter f (tail xs))) 0))) "
    "(let fold (fn f (fn z (fn xs (if xs (f (head xs) (fold f z (tail xs))) z)))) "
    "(let take (fn n (fn xs (if n (if xs (cons (head xs) (take (- n 1) (tail xs))) 0) 0))) "
    "(let range (fn n (if n (cons n (range (- n 1))) 0)) "
    "(let append (fn xs (fn ys (fold (fn x (fn rest (cons x rest))) ys xs))) "
    "(let sort (fn xs (if xs "
    "    (append (sort (filter (fn x (< x (head xs))) (tail xs))) "
    "        (cons (head xs) (sort (filter (fn x (< (head xs) x)) (tail xs))))) 0)) "
    "(let actor (fn scores (fn message "
    "    (let fresh (map (fn i (% (* (+ message i) (+ message (* i 97))) 10007)) (range 16)) "
    "    (let best (take 24 (sort (append fresh scores))) "
    "    (cons (fold (fn x (fn total (+ x total))) 0 best) (actor best)))))) "
    "(actor 0))))))))) ";

/* Each kind of value starts with this. A number has nothing more, and holds no pointers. */
typedef struct Value {
  enum { VALUE_INT, VALUE_PAIR, VALUE_CLOSURE } kind;
  int number;
} Value;

typedef struct Environment {
  Value *value;
  struct Environment *outer;
} Environment;

typedef struct Code {
  enum { LITERAL, VARIABLE, LAMBDA, CALL, LET, IF, CONS, HEAD, TAIL, ARITHMETIC } kind;
  int operand; /* A variable's depth, or an operator. */
  Value *literal;
  struct Code *a, *b, *c;
} Code;

typedef struct Pair {
  Value value;
  Value *head, *tail;
} Pair;

typedef struct Closure {
  Value value;
  Code *body;
  Environment *environment;
} Closure;

INL Value *int_value(int number) { return MAKE_ATOMIC(Value, VALUE_INT, number); }

INL void *expect(Value *value, unsigned kind) {
  if (value->kind != kind) fail("a value of the wrong kind");
  return value;
}

static Value *apply(Value *function, Value *argument);

static Value *evaluate(Code *code, Environment *environment) {
  switch (code->kind) {
    case LITERAL: return code->literal;
    case VARIABLE:
      for (int i = 0; i < code->operand; i++) environment = environment->outer;
      return environment->value;
    case LAMBDA: return &MAKE(Closure, {VALUE_CLOSURE, 0}, code->a, environment)->value;
    case CALL: {
      Value *function = evaluate(code->a, environment);
      return apply(function, evaluate(code->b, environment));
    }
    case LET: {
      Environment *inner = MAKE(Environment, 0, environment);
      inner->value = evaluate(code->a, inner);
      return evaluate(code->b, inner);
    }
    case IF: {
      Value *test = evaluate(code->a, environment);
      return evaluate(test->kind == VALUE_INT && !test->number ? code->c : code->b, environment);
    }
    case CONS: {
      Value *head = evaluate(code->a, environment), *tail = evaluate(code->b, environment);
      return &MAKE(Pair, {VALUE_PAIR, 0}, head, tail)->value;
    }
    case HEAD: return ((Pair *)expect(evaluate(code->a, environment), VALUE_PAIR))->head;
    case TAIL: return ((Pair *)expect(evaluate(code->a, environment), VALUE_PAIR))->tail;
    case ARITHMETIC: break;
  }
  int a = ((Value *)expect(evaluate(code->a, environment), VALUE_INT))->number;
  int b = ((Value *)expect(evaluate(code->b, environment), VALUE_INT))->number;
  switch (code->operand) {
    case '+': return int_value(a + b);
    case '-': return int_value(a - b);
    case '*': return int_value(a * b);
    case '%': return int_value(a % b);
    default: return int_value(a < b);
  }
}

static Value *apply(Value *function, Value *argument) {
  Closure *closure = expect(function, VALUE_CLOSURE);
  return evaluate(closure->body, MAKE(Environment, argument, closure->environment));
}

/* The variables in scope, from the innermost. */
typedef struct Names {
  char name[16];
  struct Names *outer;
} Names;

/* Reads the next token into 16 bytes, and gives the rest of the source. */
static const char *read_token(const char *source, char *token) {
  source += strspn(source, " ");
  size_t len = strchr("()", *source) ? 1 : strcspn(source, "() ");
  snprintf(token, 16, "%.*s", (int)len, source);
  return source + len;
}

static Code *parse_code(const char **source, Names *names) {
  static const struct { const char *name; int kind, parts; } forms[] = {
      {"fn", LAMBDA, 1}, {"let", LET, 2}, {"if", IF, 3}, {"cons", CONS, 2}, {"head", HEAD, 1},
      {"tail", TAIL, 1}, {"+", ARITHMETIC, 2}, {"-", ARITHMETIC, 2}, {"*", ARITHMETIC, 2},
      {"%", ARITHMETIC, 2}, {"<", ARITHMETIC, 2}, {0, 0, 0}};
  char token[16];
  *source = read_token(*source, token);
  if (isdigit(*token)) return MAKE(Code, LITERAL, .literal = int_value(atoi(token)));
  if (*token != '(') {
    int depth = 0;
    for (; strcmp(names->name, token); names = names->outer) depth++;
    return MAKE(Code, VARIABLE, .operand = depth);
  }
  const char *rest = read_token(*source, token);
  int form = 0;
  while (forms[form].name && strcmp(forms[form].name, token)) form++;
  Names inner = {.outer = names};
  Code *result, *parts[3] = {0};
  if (forms[form].name) {
    int binds = forms[form].kind == LAMBDA || forms[form].kind == LET;
    *source = binds ? read_token(rest, inner.name) : rest;
    for (int i = 0; i < forms[form].parts; i++)
      parts[i] = parse_code(source, binds ? &inner : names);
    result = MAKE(Code, forms[form].kind, *token, 0, parts[0], parts[1], parts[2]);
  } else {
    result = parse_code(source, names);
  }
  while (rest = read_token(*source, token), *token != ')')
    result = MAKE(Code, CALL, .a = result, .b = parse_code(source, names));
  *source = rest;
  return result;
}

NOINL void interpreter(int size) {
  const char *source = SCRIPT;
  Code *script = parse_code(&source, 0);
  Refs *actors = refs(size);
  for (int i = 0; i < size; i++) actors->data[i] = evaluate(script, 0);
  for (int step = 0; step < 3 * size; step++) {
    int who = below(size);
    Pair *answer = expect(apply(actors->data[who], int_value(below(10000))), VALUE_PAIR);
    fold(answer->head->number);
    actors->data[who] = answer->tail;
  }
  GC_reachable_here(actors);
}
