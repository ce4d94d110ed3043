//! The collecting thread and its helpers.
//!
//! Waking a thread takes tens of microseconds and sometimes milliseconds, so a job starts on the
//! collecting thread alone, which *recruits* helpers if it finds surplus work. It never waits for
//! one to start: helpers come in through a gate, and one that finds the gate closed goes back to
//! sleep. A `rayon` scope would wait for it, which is why this module lends out the job itself.
#![expect(unsafe_code, reason = "lends a borrowed job to persistent threads")]

mod errands;
mod gate;

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gclab_os::{Processor, ThreadClock, thread_cpu_time};
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub use self::errands::Errands;
use self::gate::Gate;

/// Whether other workers may be touching the same memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// No helper has been recruited, so plain loads and stores will do.
    Exclusive,
    /// Updates that can race must be atomic.
    Shared,
}

/// A heap's workers: the collecting thread, and a private pool of helpers that is started when it
/// is first needed.
///
/// ```
/// use gclab_heap::Workers;
///
/// // Nobody is recruited, so only the calling thread takes part.
/// assert_eq!(Workers::new(4, false).run(|worker| worker.id()), [0]);
/// ```
#[derive(Debug)]
pub struct Workers {
    count: usize,
    eager: bool,
    /// `None` inside if the threads could not be started.
    pool: OnceLock<Option<ThreadPool>>,
    /// The clock of each helper that has started. The pool keeps those threads alive.
    helper_clocks: Arc<Mutex<Vec<ThreadClock>>>,
    job_cpu_nanoseconds: AtomicU64,
    errands: Errands,
}

impl Workers {
    /// `count` workers, the calling thread included. `eager` ones share even the smallest job,
    /// which is slower, and exercises the parallel code on small heaps.
    pub fn new(count: usize, eager: bool) -> Workers {
        let count = count.max(1);
        Workers {
            count,
            eager,
            pool: OnceLock::new(),
            helper_clocks: Arc::default(),
            job_cpu_nanoseconds: AtomicU64::new(0),
            errands: Errands::default(),
        }
    }

    /// The most workers that take part in a job.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether to share work that is too small to be worth it.
    pub fn are_eager(&self) -> bool {
        self.eager
    }

    /// All the CPU time of the helpers so far: in jobs, in what was [spawned](Workers::spawn), and
    /// in spinning between them.
    pub fn helper_cpu_time(&self) -> Duration {
        self.helper_clocks.lock().iter().map(ThreadClock::read).sum()
    }

    /// The part of that time that went on the finished jobs of [`run`](Workers::run).
    pub fn helper_job_cpu_time(&self) -> Duration {
        Duration::from_nanos(self.job_cpu_nanoseconds.load(Relaxed))
    }

    /// Runs `job` on this thread as worker 0, and on each helper that is
    /// [recruited](Worker::recruit) and arrives before worker 0 is done. Gives the results of all
    /// that ran, worker 0's first.
    ///
    /// # Panics
    /// If any worker's `job` does, after all have stopped.
    pub fn run<R: Send>(&self, job: impl Fn(&Worker) -> R + Sync) -> Vec<R> {
        let mut helped = Mutex::new(Vec::new());
        let crew = Crew {
            workers: self,
            help: &|worker| {
                let start = thread_cpu_time();
                let result = job(worker);
                let spent = (thread_cpu_time() - start).as_nanos() as u64;
                self.job_cpu_nanoseconds.fetch_add(spent, Relaxed);
                helped.lock().push(result);
            },
            gate: OnceLock::new(),
            recruited: AtomicUsize::new(0),
            abandoned: AtomicBool::new(false),
            panic: Mutex::new(None),
        };
        let first = crew.work(0, &job);
        // Nothing above unwinds, so the gate is always closed before `crew` goes away.
        if let Some(gate) = crew.gate.get() {
            gate.close();
        }
        if let Some(payload) = crew.panic.into_inner() {
            panic::resume_unwind(payload);
        }
        first.into_iter().chain(helped.get_mut().drain(..)).collect()
    }

    /// Starts `job` on a helper, to run beside the mutators, unless there is no helper. Until it
    /// returns, that helper takes part in nothing else. A panic in it is not passed on.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        if self.count > 1
            && let Some(pool) = self.pool()
        {
            // Linux often starts or wakes a thread on the processor that asked, though another is
            // idle. The mutator there would then wait for milliseconds.
            let requester = Processor::current();
            pool.spawn(move || {
                requester.leave();
                drop(panic::catch_unwind(AssertUnwindSafe(job)));
            });
        }
    }

    /// The same for a short job, which a helper that is busy with a long one may run too.
    pub fn send_on_errand(&self, errand: impl FnOnce() + Send + 'static) {
        if self.count > 1 && self.pool().is_some() {
            let errands = self.errands();
            errands.push(errand);
            self.spawn(move || errands.run_one());
        }
    }

    /// Those jobs, for a long one to look after.
    pub fn errands(&self) -> Errands {
        self.errands.clone()
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let clocks = Arc::clone(&self.helper_clocks);
            let requester = Processor::current();
            let builder =
                ThreadPoolBuilder::new().num_threads(self.count - 1).start_handler(move |_| {
                    requester.leave();
                    clocks.lock().push(ThreadClock::current());
                });
            let pool = builder.thread_name(|index| format!("gc-worker-{}", index + 1)).build();
            pool.inspect_err(|error| log::warn!(target: "gc", "collecting alone: {error}")).ok()
        };
        self.pool.get_or_init(start).as_ref()
    }
}

/// The workers of one job.
struct Crew<'a> {
    workers: &'a Workers,
    help: &'a (dyn Fn(&Worker) + Sync),
    gate: OnceLock<Arc<Gate<&'static Crew<'static>>>>,
    recruited: AtomicUsize,
    abandoned: AtomicBool,
    /// What the first worker to panic threw.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Crew<'_> {
    /// Runs `job` as worker `id`. Never unwinds.
    fn work<R>(&self, id: usize, job: impl FnOnce(&Worker) -> R) -> Option<R> {
        let result = panic::catch_unwind(AssertUnwindSafe(|| job(&Worker { id, crew: self })));
        let keep = |payload| {
            self.abandoned.store(true, Relaxed);
            let mut first = self.panic.lock();
            match *first {
                None => *first = Some(payload),
                // Dropping a payload could itself panic.
                Some(_) => std::mem::forget(payload),
            }
        };
        result.map_err(keep).ok()
    }
}

/// One worker's view of the job that it takes part in.
pub struct Worker<'a> {
    id: usize,
    crew: &'a Crew<'a>,
}

impl Worker<'_> {
    /// This worker's number, below [`Workers::count`]. The collecting thread is 0.
    pub fn id(&self) -> usize {
        self.id
    }

    /// Whether this worker still has the job to itself.
    pub fn access(&self) -> Access {
        if self.crew.recruited.load(Relaxed) == 0 { Access::Exclusive } else { Access::Shared }
    }

    /// Whether any helper has yet to be recruited.
    pub fn can_recruit(&self) -> bool {
        self.crew.recruited.load(Relaxed) + 1 < self.crew.workers.count
    }

    /// Whether another worker has panicked, so that waiting for it is in vain.
    pub fn is_abandoned(&self) -> bool {
        self.crew.abandoned.load(Relaxed)
    }

    /// Wakes one more helper, if there is one, without waiting for it. It sees all that this worker
    /// has written so far. From now on, access is [`Access::Shared`].
    pub fn recruit(&self) {
        let crew = self.crew;
        if !self.can_recruit() || crew.recruited.fetch_add(1, Relaxed) + 1 >= crew.workers.count {
            return;
        }
        let Some(pool) = crew.workers.pool() else { return };
        let gate = Arc::clone(crew.gate.get_or_init(|| {
            // SAFETY: only the lifetime changes. The gate gives the reference to helpers that it
            // counts as inside, and `Workers::run` closes the gate and waits for them to leave
            // before the crew, or anything that it borrows, goes away.
            let crew = unsafe { std::mem::transmute::<&Crew<'_>, &'static Crew<'static>>(crew) };
            Arc::new(Gate::new(crew))
        }));
        pool.spawn(move || gate.pass_through(|crew, id| _ = crew.work(id, crew.help)));
    }
}

/// What `gate` synchronises with. Its model check swaps in loom's.
mod sync {
    pub use std::sync::atomic::AtomicUsize;

    pub use crossbeam::utils::Backoff;
    pub use parking_lot::{Condvar, Mutex};
}
