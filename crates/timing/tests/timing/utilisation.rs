use std::ops::Range;
use std::time::Duration;

use gclab_timing::Timeline;

/// Every time is in milliseconds.
fn utilisation(run: Range<u64>, pauses: &[(u64, u64)], window: u64) -> Option<f64> {
    let ms = Duration::from_millis;
    let pauses = pauses.iter().map(|&(start, end)| ms(start)..ms(end));
    Timeline::new(ms(run.start)..ms(run.end), pauses).minimum_utilisation(ms(window))
}

#[test]
fn one_pause_fills_a_short_window_and_is_diluted_in_a_long_one() {
    let curve = [5, 10, 20, 40, 100].map(|window| utilisation(0..100, &[(30, 40)], window));
    assert_eq!(curve, [0.0, 0.0, 0.5, 0.75, 0.9].map(Some));
}

#[test]
fn pauses_that_crowd_together_cost_more_than_the_same_ones_apart() {
    assert_eq!(utilisation(0..100, &[(10, 12), (13, 15), (16, 18)], 10), Some(0.4));
    assert_eq!(utilisation(0..100, &[(10, 12), (40, 42), (70, 72)], 10), Some(0.8));
}

#[test]
fn a_longer_window_can_be_worse_than_a_shorter_one() {
    let curve = [8, 12].map(|window| utilisation(0..100, &[(0, 4), (8, 12)], window));
    assert_eq!(curve, [Some(0.5), Some(1.0 / 3.0)]);
}

#[test]
fn only_windows_and_pauses_within_the_run_count() {
    assert_eq!(utilisation(50..70, &[(0, 40), (45, 52), (69, 90)], 20), Some(0.85));
    assert_eq!(utilisation(50..70, &[], 20), Some(1.0));
    assert_eq!([0, 21].map(|window| utilisation(50..70, &[(55, 56)], window)), [None, None]);
}

#[test]
fn pauses_that_overlap_or_are_out_of_order_count_once() {
    assert_eq!(utilisation(0..100, &[(14, 18), (10, 15), (11, 12)], 16), Some(0.5));
}

#[test]
fn every_short_run_agrees_with_trying_each_window() {
    const TICKS: u64 = 10;
    for paused in 0u32..1 << TICKS {
        let ticks = (0..TICKS).filter(|tick| paused >> tick & 1 == 1);
        let pauses: Vec<_> = ticks.map(|tick| (tick, tick + 1)).collect();
        for window in 1..=TICKS {
            let running = |start: u64| (!paused >> start & ((1 << window) - 1u32)).count_ones();
            let least = (0..=TICKS - window).map(running).min().unwrap();
            let expected = f64::from(least) / window as f64;
            assert_eq!(utilisation(0..TICKS, &pauses, window), Some(expected), "{pauses:?}");
        }
    }
}
