//! What reaches the `log` crate. The logger is global, so no other test may set it or log.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gclab_timing::{Collection, Level, Phase, PhaseTimes, PhaseTree, Target};
use log::{LevelFilter, Log, Metadata, Record};

struct Capture {
    /// Only targets that start with this are enabled.
    prefix: Mutex<&'static str>,
    lines: Mutex<Vec<(String, Level)>>,
}

impl Log for Capture {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(*self.prefix.lock().unwrap())
    }

    fn log(&self, record: &Record) {
        self.lines.lock().unwrap().push((record.target().into(), record.level()));
    }

    fn flush(&self) {}
}

#[test]
fn each_line_goes_to_its_target_only_when_that_is_enabled() {
    static CAPTURE: Capture = Capture { prefix: Mutex::new(""), lines: Mutex::new(Vec::new()) };
    log::set_logger(&CAPTURE).unwrap();

    let mut tree = PhaseTree::new("Full");
    let references = tree.serial(Phase::PAUSE, "Reference Processing");
    tree.set_target(references, Target::References);
    let weak = tree.parallel(references, "Weak References");
    let times = PhaseTimes::new(Arc::new(tree), 2, Instant::now());
    times.record_serial(references, Duration::ZERO);
    times.durations(weak).record(1, Duration::ZERO);
    let collection = Collection::new(0, "Requested", Duration::ZERO, times);

    let logged = |prefix, level| {
        *CAPTURE.prefix.lock().unwrap() = prefix;
        log::set_max_level(level);
        collection.log();
        std::mem::take(&mut *CAPTURE.lines.lock().unwrap())
    };
    let all = [
        ("gc", Level::Info),
        ("gc::phases::ref", Level::Debug),
        ("gc::phases::ref", Level::Debug),
        ("gc::phases::task", Level::Trace),
        ("gc::phases", Level::Debug),
    ]
    .map(|(target, level)| (target.to_string(), level));
    assert_eq!(logged("gc", LevelFilter::Trace), all);
    assert_eq!(logged("gc::phases::ref", LevelFilter::Trace), all[1..3]);
    assert_eq!(logged("gc::phases::task", LevelFilter::Trace), all[3..4]);
    assert_eq!(logged("gc", LevelFilter::Info), all[..1]);
    assert_eq!(logged("gc", LevelFilter::Off), []);

    log::set_max_level(LevelFilter::Debug);
    for length in [99, 100].map(Duration::from_micros) {
        let (cause, thread) = (gclab_timing::StallCause::Pacer, std::thread::current());
        gclab_timing::Stall { at: Duration::ZERO, length, cause, thread }.log();
    }
    assert_eq!(*CAPTURE.lines.lock().unwrap(), [("gc".to_string(), Level::Debug)]);
}
