//! A discrete-event simulation of an exchange, which matches limit orders by price and then time.

use gclab::{Array, ByteSize, Gc, Map, Mutator, Nil, OutOfMemory, Scope, Vector};

use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "order-book",
    summary: "simulated events and orders of every lifetime",
    size_means: "traders",
    sizes: 1..=10_000_000,
    default_size: 30_000,
    small_size: 200,
    benchmark_heap: ByteSize::mib(32),
    program: Body::Plain(run),
};

const ORDERS_PER_TICK: u32 = 8;
const FILLS_PER_STATEMENT: usize = 8;

gclab::record! {
    struct Trader { statement: Vector<Fill> }
    struct Order { id: u32, trader: Trader, price: i32, quantity: u32, next: Option<Order> }
    /// The orders at one price, oldest first. A cancelled one has no quantity, and leaves from the
    /// front.
    struct Level { price: i32, first: Order, last: Order, worse: Option<Level> }
    /// The bids or the offers for one stock. Offers have negated prices, so higher is better.
    struct Side { best: Option<Level> }
    struct Fill { order: u32, price: u32, quantity: u32 }

    enum Event {
        Place { side: u32, order: Order },
        Cancel { order: u32 },
        Report { trader: Trader, fill: Fill },
    }

    struct Exchange {
        agenda: Map<u32, Vector<Event>>,
        resting: Map<u32, Order>,
        /// A stock's bids are at an even index, and its offers at the next.
        sides: Vector<Side>,
        now: u32,
    }
}

type Done = Result<(), OutOfMemory>;

fn schedule(s: &Scope, exchange: Gc<Exchange>, delay: u32, event: Gc<Event>) -> Done {
    let time = exchange.now() + delay;
    let due = match exchange.agenda().get(time) {
        Some(due) => due,
        None => {
            let due = Vector::<Event>::new_in(s)?;
            exchange.agenda().insert(s, time, due)?;
            due
        }
    };
    due.push(s, event)
}

fn report(s: &Scope, exchange: Gc<Exchange>, order: Gc<Order>, price: i32, quantity: u32) -> Done {
    order.set_quantity(order.quantity() - quantity);
    let fill = Fill::new_in(s, order.id(), price.unsigned_abs(), quantity)?;
    schedule(s, exchange, 2, Event::report_in(s, order.trader(), fill)?)
}

fn match_order(s: &Scope, exchange: Gc<Exchange>, order: Gc<Order>, opposite: Gc<Side>) -> Done {
    while order.quantity() > 0
        && let Some(level) = opposite.best()
        && order.price() + level.price() >= 0
    {
        let other = level.first();
        let quantity = order.quantity().min(other.quantity());
        if quantity > 0 {
            report(s, exchange, order, level.price(), quantity)?;
            report(s, exchange, other, level.price(), quantity)?;
        }
        if other.quantity() > 0 {
            continue;
        }
        exchange.resting().remove(other.id());
        match other.next() {
            Some(next) => level.set_first(next),
            None => opposite.set_best(level.worse()),
        }
    }
    Ok(())
}

fn rest(s: &Scope, exchange: Gc<Exchange>, order: Gc<Order>, side: Gc<Side>) -> Done {
    exchange.resting().insert(s, order.id(), order)?;
    let (mut better, mut level) = (None, side.best());
    while let Some(passed) = level.filter(|it| it.price() > order.price()) {
        (better, level) = (level, passed.worse());
    }
    if let Some(level) = level.filter(|it| it.price() == order.price()) {
        level.last().set_next(order);
        level.set_last(order);
        return Ok(());
    }
    let level = Level::new_in(s, order.price(), order, order, level)?;
    match better {
        Some(better) => better.set_worse(level),
        None => side.set_best(level),
    }
    Ok(())
}

fn handle(
    s: &Scope,
    exchange: Gc<Exchange>,
    event: Gc<Event>,
    longest_wait: u32,
    random: &mut Random,
    sum: &mut Checksum,
) -> Done {
    match event.get() {
        Event::Place { side, order } => {
            match_order(s, exchange, order, exchange.sides().get(side as usize ^ 1))?;
            if order.quantity() > 0 {
                rest(s, exchange, order, exchange.sides().get(side as usize))?;
                let patience = 1 + (longest_wait >> random.below(12));
                let cancel = Event::cancel_in(s, order.id())?;
                schedule(s, exchange, 1 + random.draw() % patience, cancel)?;
            }
        }
        Event::Cancel { order } => {
            if let Some(order) = exchange.resting().remove(order) {
                order.set_quantity(0);
            }
        }
        Event::Report { trader, fill } => {
            trader.statement().push(s, fill)?;
            if trader.statement().len() >= FILLS_PER_STATEMENT {
                for fill in trader.statement().iter() {
                    sum.fold(fill.order() + fill.price() * fill.quantity());
                }
                trader.set_statement(Vector::<Fill>::new_in(s)?);
            }
        }
    }
    Ok(())
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let s = m.scope()?;
    let exchange =
        Exchange::new_in(s, Map::new_in(s)?, Map::new_in(s)?, Vector::new_in(s)?, 0)?.root();
    let traders = Array::<Option<Trader>>::new(m, size as usize, Nil)?.root();
    for i in 0..size as usize {
        let s = m.scope()?;
        traders.get(s).set(i, Trader::new_in(s, Vector::<Fill>::new_in(s)?)?);
    }
    let sides = 2 * (1 + size / 200);
    for _ in 0..sides {
        let s = m.scope()?;
        exchange.get(s).sides().push(s, Side::new_in(s, Nil)?)?;
    }
    for now in 0..2 * size {
        let s = m.scope()?;
        let exchange = exchange.get(s);
        exchange.set_now(now);
        // The market swings up and down, and so sweeps the orders on each side in turn.
        let market = 1000 + (now / (1 + size / 64) % 64).abs_diff(32) as i32;
        for id in now * ORDERS_PER_TICK..(now + 1) * ORDERS_PER_TICK {
            let side = random.draw() % sides;
            let quote = if side.is_multiple_of(2) { market } else { -market };
            let price = quote + 4 - random.below(16) as i32;
            let trader = traders.get(s).get(random.below(size)).expect("every trader has joined");
            let order = Order::new_in(s, id, trader, price, 1 + random.draw() % 100, Nil)?;
            schedule(s, exchange, 1 + random.draw() % 8, Event::place_in(s, side, order)?)?;
        }
        if let Some(due) = exchange.agenda().remove(now) {
            for event in due.iter() {
                handle(s, exchange, event, size, &mut random, &mut sum)?;
            }
        }
    }
    sum.fold(exchange.get(m).resting().len() as u64);
    Ok(sum)
}
