//! What is skipped, and what is required.

use gclab::{CollectorSpec, Feature, collectors};
use gclab_check::{CHECKS, Check, FaultKind, Kit, Status};

const MODEST: CollectorSpec =
    CollectorSpec { features: &[Feature::Reclaiming], ..collectors::SEMISPACE };

fn check(name: &str) -> &'static Check {
    Check::named(name).unwrap()
}

#[test]
fn a_check_that_needs_an_undeclared_feature_is_skipped() {
    let verdict = Kit::new(MODEST).check(check("finalization"));
    assert_eq!((verdict.status, verdict.activity.collections), (Status::Skipped, 0));
    assert!(verdict.to_string().ends_with("needs cycles, weak references"), "{verdict}");
}

#[test]
fn a_required_feature_fails_the_checks_that_need_it_and_no_others() {
    let kit = Kit::new(MODEST).require(&[Feature::Reclaiming, Feature::Cycles]);
    let statuses = ["reclaiming", "cycles", "threads"].map(|name| kit.check(check(name)).status);
    assert_eq!(statuses, [Status::Passed, Status::Failed, Status::Skipped]);
    assert_eq!(kit.check(check("cycles")).fault.unwrap().kind, FaultKind::Undeclared);
}

#[test]
fn every_feature_is_checked() {
    for feature in Feature::ALL {
        assert!(CHECKS.iter().any(|check| check.needs.contains(feature)), "{feature}");
    }
}

#[test]
fn the_manual_lists_every_check() {
    let manual = include_str!("../../../../docs/check.md");
    for check in CHECKS {
        assert!(manual.contains(&format!("\n| `{}` |", check.name)), "{}", check.name);
    }
}
