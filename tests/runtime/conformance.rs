//! Every bundled collector passes the kit, and the kit really makes it work.

use gclab::{CollectorSpec, Feature, collectors};
use gclab_check::{Activity, Check, Kit, Report};

use crate::support::*;

fn kit(collector: CollectorSpec) -> Kit {
    Kit::new(collector).require(Feature::COMPLETE).timeout(WATCHDOG / 10)
}

fn activity(report: &Report, check: &str) -> Activity {
    report.verdicts.iter().find(|verdict| verdict.check == check).unwrap().activity
}

#[test]
fn every_collector_passes_every_check() {
    for &collector in collectors::ALL {
        let (report, name) = (kit(collector).run(), collector.name);
        report.assert_passed();
        let random = activity(&report, "random-programs");
        // A pacer is there to keep that from happening.
        let paced = collector.supports(Feature::Concurrency);
        assert!(paced || random.allocation_failures > 0, "{name} never ran out of room");
        assert_eq!(random.moves > 0, name != collectors::MARK_SWEEP.name, "{name} and moving");
        if name == collectors::PARALLEL_YOUNG.name {
            assert!(random.promoted.bytes() > 0, "no young collection promoted");
            assert!(activity(&report, "crowded-heap").evacuation_failures >= 3);
        }
        let again = || kit(collector).check(Check::named("workers").unwrap()).activity;
        let shared = activity(&report, "workers").steals > 0;
        eventually("a helper traced", || shared || again().steals > 0);
    }
}
