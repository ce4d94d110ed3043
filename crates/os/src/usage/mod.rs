//! The processor time and the memory that the process has used.

use std::time::Duration;

cfg_select! {
    unix => {
        mod unix;
        use unix as system;
    }
    windows => {
        mod windows;
        use windows as system;
    }
}

/// The processor time of the calling thread so far, in the kernel too.
///
/// On Windows, all processor times advance in ticks of about 16 ms.
///
/// ```
/// let start = gclab_os::thread_cpu_time();
/// println!("printing took {:?}", gclab_os::thread_cpu_time() - start);
/// ```
pub fn thread_cpu_time() -> Duration {
    system::thread_cpu_time().expect("a thread can read its own clock")
}

/// The processor time of all the threads of this process so far, those that have ended included.
///
/// ```
/// println!("{:?} of processor time", gclab_os::process_cpu_time());
/// ```
pub fn process_cpu_time() -> Duration {
    system::process_cpu_time().expect("a process can read its own clock")
}

/// The most memory that this process has had resident, in bytes. It is zero if the system does not
/// tell, as on Linux without `/proc`.
///
/// ```
/// let megabyte = std::hint::black_box(vec![1u8; 1 << 20]);
/// assert!(gclab_os::peak_resident_bytes() > megabyte.len() as u64);
/// ```
pub fn peak_resident_bytes() -> u64 {
    system::peak_resident_bytes().unwrap_or(0)
}

/// One thread's processor time, which any thread can read.
///
/// ```
/// use gclab_os::ThreadClock;
///
/// let clock = ThreadClock::current();
/// let before = clock.read();
/// assert!(std::thread::spawn(move || clock.read()).join().unwrap() >= before);
/// ```
#[derive(Debug)]
pub struct ThreadClock(Option<system::ThreadClock>);

impl ThreadClock {
    /// The clock of the calling thread.
    pub fn current() -> ThreadClock {
        ThreadClock(system::ThreadClock::current())
    }

    /// The thread's processor time so far. Once the thread has ended, the result has no meaning.
    pub fn read(&self) -> Duration {
        self.0.as_ref().and_then(system::ThreadClock::read).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::sync::mpsc;
    use std::thread;

    use super::*;

    const WORK: Duration = Duration::from_millis(50);

    fn work() {
        let start = thread_cpu_time();
        while thread_cpu_time() - start < WORK {}
    }

    #[test]
    fn work_counts_for_its_own_thread_and_for_the_process_even_after_the_thread_ends() {
        let (own, all) = (thread_cpu_time(), process_cpu_time());
        thread::spawn(work).join().unwrap();
        assert!(thread_cpu_time() - own < WORK / 2);
        assert!(process_cpu_time() - all > WORK / 2);
    }

    #[test]
    fn a_clock_gives_the_time_of_the_thread_that_made_it() {
        let (send_clock, clock) = mpsc::channel();
        let (release, released) = mpsc::channel();
        let worker = thread::spawn(move || {
            work();
            send_clock.send(ThreadClock::current()).unwrap();
            released.recv().unwrap();
            thread_cpu_time()
        });
        let seen = clock.recv().unwrap().read();
        release.send(()).unwrap();
        assert!(WORK / 2 < seen && seen <= worker.join().unwrap(), "{seen:?}");
    }

    #[test]
    fn the_peak_is_in_bytes_and_remembers_memory_that_was_freed() {
        drop(black_box(vec![1u8; 64 << 20]));
        assert!((60 << 20..1 << 30).contains(&peak_resident_bytes()));
    }
}
