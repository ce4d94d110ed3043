import java.util.ArrayList;
import java.util.HashMap;

/** A discrete-event simulation of an exchange, which matches limit orders by price and then by time. */
final class OrderBook {
    static final int ORDERS_PER_TICK = 8, FILLS_PER_STATEMENT = 8;

    static final class Trader {
        ArrayList<Fill> statement = new ArrayList<>();
    }

    static final class Order {
        final int id, price;
        final Trader trader;
        int quantity;
        Order next;
        Order(int id, Trader trader, int price, int quantity) {
            this.id = id; this.trader = trader; this.price = price; this.quantity = quantity;
        }
    }

    /** The orders at one price, oldest first. A cancelled one has no quantity, and leaves from the front. */
    static final class Level {
        final int price;
        Order first, last;
        Level worse;
        Level(Order order, Level worse) { price = order.price; first = last = order; this.worse = worse; }
    }

    /** The bids or the offers for one stock. Offers have negated prices, so higher is always better. */
    static final class Side {
        Level best;
    }

    record Fill(int order, int price, int quantity) {}

    sealed interface Event {}
    record Place(int side, Order order) implements Event {}
    record Cancel(int order) implements Event {}
    record Report(Trader trader, Fill fill) implements Event {}

    final HashMap<Integer, ArrayList<Event>> agenda = new HashMap<>();
    final HashMap<Integer, Order> resting = new HashMap<>();
    /** A stock's bids are at an even index, and its offers at the next. */
    final ArrayList<Side> sides = new ArrayList<>();
    int now;

    void schedule(int delay, Event event) {
        agenda.computeIfAbsent(now + delay, time -> new ArrayList<>()).add(event);
    }

    void report(Order order, int price, int quantity) {
        order.quantity -= quantity;
        schedule(2, new Report(order.trader, new Fill(order.id, Math.abs(price), quantity)));
    }

    void match(Order order, Side opposite) {
        while (order.quantity > 0 && opposite.best != null && order.price + opposite.best.price >= 0) {
            Level level = opposite.best;
            Order other = level.first;
            int quantity = Math.min(order.quantity, other.quantity);
            if (quantity > 0) {
                report(order, level.price, quantity);
                report(other, level.price, quantity);
            }
            if (other.quantity > 0) continue;
            resting.remove(other.id);
            level.first = other.next;
            if (level.first == null) opposite.best = level.worse;
        }
    }

    void rest(Order order, Side side) {
        resting.put(order.id, order);
        Level better = null, level = side.best;
        for (; level != null && level.price > order.price; level = level.worse) better = level;
        if (level != null && level.price == order.price) {
            level.last.next = order;
            level.last = order;
        } else if (better == null) side.best = new Level(order, level);
        else better.worse = new Level(order, level);
    }

    void handle(Event event, int longestWait) {
        if (event instanceof Place place) {
            match(place.order, sides.get(place.side ^ 1));
            if (place.order.quantity == 0) return;
            rest(place.order, sides.get(place.side));
            schedule(1 + Workloads.below(1 + (longestWait >> Workloads.below(12))), new Cancel(place.order.id));
        } else if (event instanceof Cancel cancel) {
            Order order = resting.remove(cancel.order);
            if (order != null) order.quantity = 0;
        } else if (event instanceof Report report) {
            Trader trader = report.trader;
            trader.statement.add(report.fill);
            if (trader.statement.size() < FILLS_PER_STATEMENT) return;
            for (Fill fill : trader.statement) Workloads.fold(fill.order + fill.price * fill.quantity);
            trader.statement = new ArrayList<>();
        }
    }

    static void run(int size) {
        OrderBook exchange = new OrderBook();
        Trader[] traders = new Trader[size];
        for (int i = 0; i < size; i++) traders[i] = new Trader();
        int sides = 2 * (1 + size / 200), orders = 0;
        for (int i = 0; i < sides; i++) exchange.sides.add(new Side());
        for (; exchange.now < 2 * size; exchange.now++) {
            // The market swings up and down, and so sweeps the orders on each side in turn.
            int market = 1000 + Math.abs(exchange.now / (1 + size / 64) % 64 - 32);
            for (int i = 0; i < ORDERS_PER_TICK; i++) {
                int side = Workloads.below(sides), price = (side % 2 == 0 ? market : -market) + 4 - Workloads.below(16);
                Order order = new Order(orders++, traders[Workloads.below(size)], price, 1 + Workloads.below(100));
                exchange.schedule(1 + Workloads.below(8), new Place(side, order));
            }
            ArrayList<Event> due = exchange.agenda.remove(exchange.now);
            if (due != null) for (Event event : due) exchange.handle(event, size);
            if (LiveData.MEASURED && exchange.now % (1 + size / 4) == 0) LiveData.measure(exchange, traders);
        }
        LiveData.measure(exchange, traders);
        Workloads.fold(exchange.resting.size());
    }
}
