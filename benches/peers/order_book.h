/* A discrete-event simulation of an exchange. OrderBook.java is the definition. */
#pragma once
#include "collections.h"

enum { ORDERS_PER_TICK = 8, FILLS_PER_STATEMENT = 8 };

typedef struct Trader {
  List *statement;
} Trader;

typedef struct Order {
  int id, price, quantity;
  Trader *trader;
  struct Order *next;
} Order;

typedef struct Level {
  int price;
  Order *first, *last;
  struct Level *worse;
} Level;

typedef struct Side {
  Level *best;
} Side;

typedef struct Fill {
  int order, price, quantity;
} Fill;

/* Each kind of event starts with this. A cancellation has nothing more, and holds no pointers. */
typedef struct Event {
  enum { PLACE, CANCEL, REPORT } kind;
  int number; /* The side to place on, or the order to cancel. */
} Event;

typedef struct Place {
  Event event;
  Order *order;
} Place;

typedef struct Report {
  Event event;
  Trader *trader;
  Fill *fill;
} Report;

typedef struct Exchange {
  Map *agenda, *resting;
  List *sides;
  int now;
} Exchange;

static void schedule(Exchange *exchange, int delay, void *event) {
  Slot *due = map_entry(exchange->agenda, number_key(exchange->now + delay));
  if (!due->value) due->value = NEW(List);
  list_push(due->value, event);
}

static void report_fill(Exchange *exchange, Order *order, int price, int quantity) {
  order->quantity -= quantity;
  Fill *fill = MAKE_ATOMIC(Fill, order->id, abs(price), quantity);
  schedule(exchange, 2, MAKE(Report, {REPORT, 0}, order->trader, fill));
}

static void match_order(Exchange *exchange, Order *order, Side *opposite) {
  while (order->quantity > 0 && opposite->best && order->price + opposite->best->price >= 0) {
    Level *level = opposite->best;
    Order *other = level->first;
    int quantity = order->quantity < other->quantity ? order->quantity : other->quantity;
    if (quantity > 0) {
      report_fill(exchange, order, level->price, quantity);
      report_fill(exchange, other, level->price, quantity);
    }
    if (other->quantity > 0) continue;
    map_remove(exchange->resting, number_key(other->id));
    level->first = other->next;
    if (!level->first) opposite->best = level->worse;
  }
}

static void rest_order(Exchange *exchange, Order *order, Side *side) {
  map_put(exchange->resting, number_key(order->id), order);
  Level *better = 0, *level = side->best;
  for (; level && level->price > order->price; level = level->worse) better = level;
  if (level && level->price == order->price) {
    level->last->next = order;
    level->last = order;
  } else {
    *(better ? &better->worse : &side->best) = MAKE(Level, order->price, order, order, level);
  }
}

static void handle_event(Exchange *exchange, Event *event, int longest_wait) {
  if (event->kind == PLACE) {
    Order *order = ((Place *)event)->order;
    match_order(exchange, order, exchange->sides->items[event->number ^ 1]);
    if (order->quantity == 0) return;
    rest_order(exchange, order, exchange->sides->items[event->number]);
    int wait = 1 + below(1 + (longest_wait >> below(12)));
    schedule(exchange, wait, MAKE_ATOMIC(Event, CANCEL, order->id));
  } else if (event->kind == CANCEL) {
    Order *order = map_remove(exchange->resting, number_key(event->number));
    if (order) order->quantity = 0;
  } else {
    Trader *trader = ((Report *)event)->trader;
    list_push(trader->statement, ((Report *)event)->fill);
    if (trader->statement->len < FILLS_PER_STATEMENT) return;
    for (int i = 0; i < trader->statement->len; i++) {
      Fill *fill = trader->statement->items[i];
      fold(fill->order + fill->price * fill->quantity);
    }
    trader->statement = NEW(List);
  }
}

NOINL void order_book(int size) {
  Exchange exchange = {map_new(WORD_KEYS), map_new(WORD_KEYS), NEW(List), 0};
  Refs *traders = refs(size);
  for (int i = 0; i < size; i++) traders->data[i] = MAKE(Trader, NEW(List));
  int sides = 2 * (1 + size / 200), orders = 0;
  for (int i = 0; i < sides; i++) list_push(exchange.sides, NEW(Side));
  for (; exchange.now < 2 * size; exchange.now++) {
    int market = 1000 + abs(exchange.now / (1 + size / 64) % 64 - 32);
    for (int i = 0; i < ORDERS_PER_TICK; i++) {
      int side = below(sides), price = (side % 2 == 0 ? market : -market) + 4 - below(16);
      Trader *trader = traders->data[below(size)];
      Order *order = MAKE(Order, orders++, price, 1 + below(100), trader, 0);
      schedule(&exchange, 1 + below(8), MAKE(Place, {PLACE, side}, order));
    }
    List *due = map_remove(exchange.agenda, number_key(exchange.now));
    for (int i = 0; due && i < due->len; i++) handle_event(&exchange, due->items[i], size);
  }
  fold(exchange.resting->len);
  GC_reachable_here(traders);
}
