/* Parses JSON messages into tokens and then trees. Json.java is the definition. */
#pragma once
#include "collections.h"

static const char *const JSON_KEYS[] = {
    "id", "name", "type", "status", "created_at", "owner", "tags", "items", "price", "quantity",
    "description", "url", "parent", "enabled", "location", "attributes"};
enum { KEY_COUNT = sizeof JSON_KEYS / sizeof *JSON_KEYS };
enum { MESSAGES = 200, LONGEST_MESSAGE = 1 << 15 };

typedef struct Token {
  enum { SYMBOL, QUOTED, DIGITS } kind;
  int value; /* The symbol, or the number. */
  Text *text;
} Token;

typedef struct Json {
  enum { JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } kind;
  union {
    int number;
    Text *text;
    List *items;
    Map *members;
  };
} Json;

/* Writes a random value, and gives its end. */
static char *write_json(char *out, int depth) {
  int kind = depth == 0 ? 0 : depth == 3 ? 2 + below(3) : below(5);
  if (kind <= 1) {
    *out++ = kind == 0 ? '{' : '[';
    int count = 2 + below(7), first_key = below(KEY_COUNT);
    for (int i = 0; i < count; i++) {
      if (i > 0) out = stpcpy(out, ", ");
      if (kind == 0) out += sprintf(out, "\"%s\": ", JSON_KEYS[(first_key + i) % KEY_COUNT]);
      out = write_json(out, depth + 1);
    }
    *out++ = kind == 0 ? '}' : ']';
  } else if (kind == 2) {
    out += sprintf(out, "%d", below(100000));
  } else {
    *out++ = '"';
    for (int n = 3 + below(24); n > 0; n--) *out++ = 'a' + below(26);
    *out++ = '"';
  }
  return out;
}

INL int is_digit(char c) { return c >= '0' && c <= '9'; }

static List *tokenize(Text *text) {
  List *tokens = NEW(List);
  for (uint32_t at = 0; at < text->len;) {
    char first = text->data[at++];
    if (first == '"') {
      uint32_t start = at;
      while (text->data[at] != '"') at++;
      list_push(tokens, MAKE(Token, QUOTED, 0, text_new(text->data + start, at - start)));
      at++;
    } else if (is_digit(first)) {
      int value = first - '0';
      while (at < text->len && is_digit(text->data[at]))
        value = 10 * value + text->data[at++] - '0';
      list_push(tokens, MAKE_ATOMIC(Token, DIGITS, value, 0));
    } else if (first != ' ') {
      list_push(tokens, MAKE_ATOMIC(Token, SYMBOL, first, 0));
    }
  }
  return tokens;
}

typedef struct Parser {
  List *tokens;
  int at;
} Parser;

INL Token *take_token(Parser *parser) { return parser->tokens->items[parser->at++]; }

INL int accept_symbol(Parser *parser, char wanted) {
  Token *token = parser->tokens->items[parser->at];
  int found = token->kind == SYMBOL && token->value == wanted;
  if (found) parser->at++;
  return found;
}

static Json *parse_json(Parser *parser) {
  if (accept_symbol(parser, '[')) {
    List *items = NEW(List);
    while (!accept_symbol(parser, ']')) {
      list_push(items, parse_json(parser));
      accept_symbol(parser, ',');
    }
    return MAKE(Json, JSON_ARRAY, .items = items);
  }
  if (accept_symbol(parser, '{')) {
    Map *members = map_new(TEXT_KEYS);
    while (!accept_symbol(parser, '}')) {
      Text *key = take_token(parser)->text;
      accept_symbol(parser, ':');
      map_put(members, key, parse_json(parser));
      accept_symbol(parser, ',');
    }
    return MAKE(Json, JSON_OBJECT, .members = members);
  }
  Token *token = take_token(parser);
  if (token->kind == DIGITS) return MAKE_ATOMIC(Json, JSON_NUMBER, .number = token->value);
  return MAKE(Json, JSON_STRING, .text = token->text);
}

static uint64_t weigh(Json *value) {
  uint64_t total = 0;
  switch (value->kind) {
    case JSON_NUMBER: return value->number;
    case JSON_STRING: return value->text->len + value->text->data[0];
    case JSON_ARRAY:
      for (int i = 0; i < value->items->len; i++) total = 3 * total + weigh(value->items->items[i]);
      break;
    case JSON_OBJECT:
      FOR_EACH_SLOT(slot, value->members) total += ((Text *)slot->key)->len * weigh(slot->value);
  }
  return total;
}

NOINL void json(int size) {
  Text *keys[KEY_COUNT];
  for (int i = 0; i < KEY_COUNT; i++) keys[i] = text_new(JSON_KEYS[i], strlen(JSON_KEYS[i]));
  Refs *messages = refs(MESSAGES);
  for (int i = 0; i < MESSAGES; i++) {
    char out[LONGEST_MESSAGE];
    messages->data[i] = text_new(out, write_json(out, 0) - out);
  }
  Refs *cache = refs(size);
  for (int step = 0; step < 12 * size; step++) {
    Json *document = parse_json(&(Parser){tokenize(messages->data[below(MESSAGES)]), 0});
    Json *field = map_get(document->members, keys[below(KEY_COUNT)]);
    if (field) fold(weigh(field));
    if (step % 4 == 0) {
      int slot = step / 4 % size;
      if (cache->data[slot]) fold(weigh(cache->data[slot]));
      cache->data[slot] = document;
    }
  }
  GC_reachable_here(cache);
}
