//! Which processor a thread runs on.

/// A processor that a thread was running on. Only on Linux is it known which.
///
/// ```
/// let requester = gclab_os::Processor::current();
/// std::thread::spawn(move || requester.leave()).join().unwrap();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Processor(Option<usize>);

impl Processor {
    /// That of the calling thread.
    pub fn current() -> Processor {
        cfg_select! {
            target_os = "linux" => Processor(Some(rustix::thread::sched_getcpu())),
            _ => Processor(None),
        }
    }

    /// Moves the calling thread to another, if it is on this one and may use another. It can be
    /// moved back later, since its affinity is as it was.
    pub fn leave(self) {
        #[cfg(target_os = "linux")]
        if let Some(number) = self.0.filter(|_| self == Processor::current()) {
            use rustix::thread::{sched_getaffinity, sched_setaffinity};

            // This fails on a machine with more processors than a set can hold.
            let Ok(allowed) = sched_getaffinity(None) else { return };
            let mut others = allowed;
            others.unset(number);
            // The kernel refuses an empty set.
            let _ =
                sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::thread::sched_getaffinity;

    use super::*;

    #[test]
    fn a_thread_leaves_its_processor_if_it_may_and_keeps_its_affinity() {
        let allowed = sched_getaffinity(None).unwrap();
        let leaves = |_| {
            let first = Processor::current();
            first.leave();
            Processor::current() != first
        };
        assert_eq!((0..100).filter(|&turn| leaves(turn)).count() > 50, allowed.count() > 1);
        assert_eq!(sched_getaffinity(None).unwrap(), allowed);
    }
}
