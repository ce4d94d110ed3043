//! Threads that share objects, and the soak.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use gclab::timing::Level;
use gclab::{
    Array, Bytes, FinalizationQueue, Heap, Mutator, Nil, Owned, SharedRoot, Weak, collectors,
};

use crate::support::*;

const PILES: usize = 200;
const TOKENS: u32 = 2000;

gclab::record! {
    /// Moving one makes a copy, whose other fields all follow from its `id`.
    struct Token { id: u32, label: Bytes, echo: Weak<Bytes>, owner: Owned<(u32, Arc<()>)>, below: Option<Token> }
    struct Table { piles: Array<Option<Token>>, moves: u32 }
}

/// Tokens in lock-free piles, which threads move about. None may be lost, doubled or damaged.
struct Game {
    heap: Heap,
    table: SharedRoot<Table>,
    /// Counted by each owned value that has not been dropped.
    owned: Arc<()>,
    retired: FinalizationQueue<Bytes>,
}

impl Game {
    fn new(heap: Heap) -> Game {
        let m = &mut heap.attach().unwrap();
        let piles = Array::new(m, PILES, Nil).unwrap().root();
        let table = Table::new(m, &piles, 0).unwrap().shared_root();
        let game =
            Game { retired: FinalizationQueue::new(&heap), heap, table, owned: Arc::new(()) };
        (0..TOKENS).for_each(|id| game.put(m, id, id as usize % PILES));
        game
    }

    fn put(&self, m: &mut Mutator, id: u32, pile: usize) {
        let label = Bytes::new(m, 1 + id as usize % 300, id as u8).unwrap().root();
        let echo = Weak::new(m, &label).unwrap().root();
        let owner = Owned::new(m, (id, Arc::clone(&self.owned))).unwrap().root();
        let token = Token::new(m, id, &label, &echo, &owner, Nil).unwrap();
        let piles = self.table.get(token.mutator()).piles();
        while let Err(top) = piles.compare_exchange(pile, token.below(), token) {
            token.set_below(top);
        }
    }

    fn take(&self, m: &Mutator, pile: usize) -> Option<u32> {
        let piles = self.table.get(m).piles();
        let token = std::iter::repeat_with(|| piles.get(pile)).find(|&top| {
            top.is_none_or(|top| piles.compare_exchange(pile, top, top.below()).is_ok())
        })??;
        let (id, label) = (token.id(), token.label());
        assert!(label.iter().eq(std::iter::repeat_n(id as u8, 1 + id as usize % 300)));
        assert_eq!((token.echo().target(), token.owner().value().0), (Some(label), id));
        if id % 16 == 0 {
            self.retired.register(label);
        }
        Some(id)
    }

    /// Attaches, tries `turns` moves, and leaves. Gives how many it made.
    fn play(&self, mut seed: u64, turns: u32) -> u32 {
        let m = &mut self.heap.attach().unwrap();
        let mut moves = 0;
        for _ in 0..turns {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
            let [from, to, chance] = [33, 43, 53].map(|shift| (seed >> shift) as usize);
            let Some(id) = self.take(m, from % PILES) else { continue };
            match chance {
                0 => m.collect_young(),
                1 => m.blocking(thread::yield_now),
                _ => churn(m, chance as u64 % 2),
            }
            self.put(m, id, to % PILES);
            while let Some(label) = self.retired.pop(m) {
                assert_eq!(label.get(0) % 16, 0);
            }
            let table = self.table.get(m);
            let mut seen = table.moves();
            while let Err(now) = table.compare_exchange_moves(seen, seen + 1) {
                seen = now;
            }
            moves += 1;
        }
        moves
    }

    /// Plays on four threads, and then checks that the heap holds the tokens and nothing more.
    fn round(&self, seed: u64, turns: u32) {
        let moves: u32 = thread::scope(|scope| {
            let visits = move |thread: u64| {
                (0..4u64)
                    .map(|visit| self.play(seed << 4 | thread << 2 | visit, turns))
                    .sum::<u32>()
            };
            let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || visits(thread)));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        });
        let m = &mut self.heap.attach().unwrap();
        assert_eq!(self.table.get(m).compare_exchange_moves(moves, 0), Ok(()));
        m.collect();
        while self.retired.pop(m).is_some() {}
        assert_eq!(live_objects(m), 2 + 4 * u64::from(TOKENS));
        assert_eq!(Arc::strong_count(&self.owned), 1 + TOKENS as usize);
        let piles = self.table.get(m).piles().iter();
        let tokens = piles.flat_map(|top| std::iter::successors(top, |token| token.below()));
        let mut ids: Vec<_> = tokens.map(|token| token.id()).collect();
        ids.sort();
        assert!(ids.into_iter().eq(0..TOKENS));
    }
}

#[test]
fn threads_that_move_shared_objects_lose_none() {
    each_collector(|collector| {
        Game::new(fixed(collector, 3).build().unwrap()).round(1, 4000);
        Game::new(fixed(collector, 4).verify(true).stress(1500).build().unwrap()).round(2, 400);
    });
}

/// `SOAK_SECONDS` in all, ten minutes by default, taking the collectors in turn.
#[test]
#[ignore = "runs for ten minutes"]
fn soak() {
    let seconds = std::env::var("SOAK_SECONDS").map_or(600, |text| text.parse().unwrap());
    let heaps =
        collectors::ALL.iter().flat_map(|&it| [fixed(it, 3), fixed(it, 6).workers(4).stress(9000)]);
    let games: Vec<_> = heaps.map(|heap| Arc::new(Game::new(heap.build().unwrap()))).collect();
    let (start, mut early_peak) = (Instant::now(), 0);
    for seed in (0..).take_while(|_| start.elapsed() < Duration::from_secs(seconds)) {
        let game = Arc::clone(&games[seed as usize % games.len()]);
        watchdog(move || game.round(seed, 10_000));
        if start.elapsed().as_secs() < seconds / 4 {
            early_peak = early_peak.max(resident().bytes());
        }
    }
    let collections: u64 = games.iter().map(|game| game.heap.snapshot().collections).sum();
    println!(
        "{collections} collections; {} resident, and at most {early_peak} bytes early on",
        resident()
    );
    assert!(resident().bytes() < early_peak + early_peak / 4, "the process has grown");
}

fn resident() -> gclab::ByteSize {
    gclab::ByteSize(memory_stats::memory_stats().unwrap().physical_mem as u64)
}

#[test]
fn a_failed_exchange_changes_nothing_and_a_successful_one_goes_through_the_barrier() {
    each_mutator(|m| {
        let holder = leaf(m, 0).root();
        let array = Array::<Option<Node>>::new(m, 5000, Nil).unwrap().root();
        m.collect();
        for id in [1, 2] {
            let new = leaf(m, id);
            let (holder, array) = (holder.get(new.mutator()), array.get(new.mutator()));
            let exchanged = match id {
                1 => [(); 2].map(|()| holder.compare_exchange_last(Nil, new)),
                _ => [(); 2].map(|()| array.compare_exchange(4000, Nil, new)),
            };
            assert_eq!(exchanged, [Ok(()), Err(Some(new))]);
            assert_eq!(holder.compare_exchange_first(new, holder), Err(None));
        }
        m.collect_young();
        churn(m, 20);
        let kept = [holder.get(m).last(), array.get(m).get(4000), holder.get(m).first()];
        assert_eq!(kept.map(|node| Some(node?.id())), [Some(1), Some(2), None]);
    });
}

#[test]
fn a_shared_root_outlives_its_mutator_and_can_be_dropped_anywhere() {
    each_collector(|collector| {
        let heap = fixed(collector, 1).verify(true).build().unwrap();
        let root = leaf(&mut heap.attach().unwrap(), 7).shared_root();
        let (clone, m) = (root.clone(), &mut heap.attach().unwrap());
        drop(root);
        assert_eq!((live_objects(m), clone.get(m).id()), (1, 7));
        let other = attach(fixed(collector, 1));
        assert_contains(&panic_message(|| clone.get(&other).id()), "another heap");
        thread::spawn(move || drop(clone)).join().unwrap();
        assert_eq!(live_objects(m), 0);
    });
}

#[test]
fn racing_byte_stores_never_undo_their_neighbours() {
    each_collector(|collector| {
        let heap = fixed(collector, 1).build().unwrap();
        let bytes = Bytes::new(&mut heap.attach().unwrap(), 4, 0).unwrap().shared_root();
        let count_in = |lane| {
            let m = heap.attach().unwrap();
            (0..100_003)
                .for_each(|_| bytes.get(&m).set(lane, bytes.get(&m).get(lane).wrapping_add(1)));
        };
        thread::scope(|scope| (0..4).for_each(|lane| drop(scope.spawn(move || count_in(lane)))));
        assert_eq!(bytes.get(&heap.attach().unwrap()).to_vec(), [(100_003 % 256) as u8; 4]);
    });
}

#[test]
fn a_thread_that_allocates_rarely_stops_at_once_and_is_named() {
    each_collector(|collector| {
        let (mut m, logs) = observe(fixed(collector, 64), |c| c.log_text(Level::Debug));
        let (heap, done, (ready, started)) =
            (m.heap().clone(), AtomicBool::new(false), mpsc::channel());
        let dawdle = || {
            let m = &mut heap.attach().unwrap();
            while !done.load(Relaxed) {
                leaf(m, 0);
                ready.send(()).unwrap();
                thread::sleep(Duration::from_millis(2));
            }
        };
        thread::scope(|scope| {
            thread::Builder::new().name("dawdler".into()).spawn_scoped(scope, dawdle).unwrap();
            started.recv().unwrap();
            m.collect();
            done.store(true, Relaxed);
        });
        // Its buffer holds 16,384 of them.
        assert!(started.try_iter().count() < 8000, "it stopped only when its buffer ran out");
        assert_contains(&logs.recv().unwrap(), "Slowest Thread: dawdler");
        assert_contains(&heap.snapshot().to_string(), "waiting for dawdler");
    });
}
