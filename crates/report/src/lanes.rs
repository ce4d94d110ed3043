//! When each mutator was held up: in every pause, and in its own stalls.

use std::thread::{Thread, ThreadId};
use std::time::Duration;

use gclab::{Stall, StallCause};

use crate::utilisation::Utilisation;

#[derive(Default)]
pub(crate) struct Lanes {
    /// A thread that has never stalled.
    paused: Utilisation,
    lanes: Vec<Lane>,
}

/// A thread that has stalled. A later thread takes the lane of one that has left, so there are no
/// more lanes than there have been threads between two stops.
struct Lane {
    thread: Option<ThreadId>,
    utilisation: Utilisation,
    paced: Duration,
}

impl Lanes {
    pub(crate) fn pause(&mut self, at: Duration, length: Duration) {
        self.paused.halt(at, length);
        self.lanes.iter_mut().for_each(|lane| lane.utilisation.halt(at, length));
    }

    /// Records a stall, which began `at` that time on the report's clock.
    pub(crate) fn stall(&mut self, at: Duration, stall: &Stall) {
        let thread = Some(stall.thread.id());
        let held_by = |thread| self.lanes.iter().position(|lane| lane.thread == thread);
        let lane = match held_by(thread).or_else(|| held_by(None)) {
            Some(index) => &mut self.lanes[index],
            None => {
                let utilisation = self.paused.clone();
                self.lanes.push_mut(Lane { thread, utilisation, paced: Duration::ZERO })
            }
        };
        lane.thread = thread;
        lane.utilisation.halt(at, stall.length);
        if stall.cause == StallCause::Pacer {
            lane.paced += stall.length;
        }
    }

    /// Frees the lanes of all threads but those `attached`.
    pub(crate) fn keep_for(&mut self, attached: &[Thread]) {
        for lane in &mut self.lanes {
            lane.thread.take_if(|&mut id| attached.iter().all(|thread| thread.id() != id));
        }
    }

    /// The most time that the pacer took from one thread.
    pub(crate) fn most_paced(&self) -> Duration {
        self.lanes.iter().map(|lane| lane.paced).max().unwrap_or_default()
    }

    /// For each window of a run of `length`, the least share of it that any thread had.
    pub(crate) fn utilisation_curve(&self, length: Duration) -> Vec<(Duration, f64)> {
        let mut least = self.paused.curve(length);
        for lane in &self.lanes {
            for (least, (_, share)) in least.iter_mut().zip(lane.utilisation.curve(length)) {
                least.1 = least.1.min(share);
            }
        }
        least
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn threads_that_stall_in_turn_each_keep_their_own_share() {
        let ms = Duration::from_millis;
        let threads = [(); 4].map(|()| thread::spawn(thread::current).join().unwrap());
        let mut lanes = Lanes::default();
        lanes.pause(ms(0), ms(10));
        for (turn, thread) in (10..100).zip(threads.iter().cycle()) {
            let (at, thread) = (ms(turn), thread.clone());
            lanes.stall(at, &Stall { at, length: ms(1), cause: StallCause::Pacer, thread });
        }
        assert_eq!(lanes.most_paced(), ms(23));
        let curve = lanes.utilisation_curve(ms(100));
        let share = |window| curve.iter().rfind(|point| point.0 == window).unwrap().1;
        assert_eq!(
            [10, 20, 100].map(|window| (100.0 * share(ms(window))).round()),
            [0.0, 35.0, 67.0]
        );

        lanes.keep_for(&threads[1..]);
        let (at, thread) = (ms(100), thread::current());
        lanes.stall(at, &Stall { at, length: ms(1), cause: StallCause::Refill, thread });
        assert_eq!(lanes.lanes.len(), 4);
    }
}
