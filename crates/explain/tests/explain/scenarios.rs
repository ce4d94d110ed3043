//! Each scenario shows what it is there to show.

use gclab::collectors::{CONCURRENT, IMMIX, MARK_SWEEP, PARALLEL_YOUNG, SEMISPACE};
use gclab_explain::{Colour, Contents, Fate, Program, Recording, Variant};

use crate::cheney::CHENEY;
use crate::support::{finally, frame, scenario, script};

#[test]
fn an_object_says_why_it_is_alive_or_when_it_died() {
    let recording = scenario("dead-cycle", MARK_SWEEP);
    assert_eq!(finally(&recording, "s").story, "s is alive: root → p.left → q.left → s.");
    assert_eq!(finally(&recording, "x").story, "x died at line 11, and GC(0) freed it.");
}

#[test]
fn no_black_object_refers_to_a_white_one_while_the_program_is_stopped() {
    for collector in [MARK_SWEEP, SEMISPACE, IMMIX, CHENEY] {
        let recording = scenario("dead-cycle", collector);
        assert!(!frame(&recording, "turns grey").work_list.is_empty());
        for frame in recording.frames() {
            let black = frame.objects.iter().filter(|it| it.colour == Some(Colour::Black));
            let mut targets = black.flat_map(|it| &it.links).map(|it| &frame.objects[it.target]);
            assert!(targets.all(|it| it.colour != Some(Colour::White)), "{}", frame.sentence);
        }
    }
}

#[test]
fn a_copy_leaves_a_forwarding_pointer() {
    for collector in [SEMISPACE, CHENEY] {
        let recording = scenario("dead-cycle", collector);
        let forwarding = Some(finally(&recording, "s").address);
        let mut cells = frame(&recording, "where s was").cells.iter();
        assert!(cells.any(|cell| cell.contents == Contents::Original { object: 0, forwarding }));
    }
}

#[test]
fn a_young_object_is_found_through_the_remembered_set() {
    let recording = scenario("old-to-young", PARALLEL_YOUNG);
    assert_eq!(frame(&recording, "barrier remembers").remembered, Some(vec!["table".into()]));
    assert_eq!(frame(&recording, "is in the remembered set").work_list, ["table.right"]);
    assert_ne!(finally(&recording, "temp").fate, Fate::Kept);
}

#[test]
fn early_promotion_keeps_garbage_until_a_full_collection() {
    let stories = ["2", "0"].map(|age| {
        let recording =
            scenario("promotion", Variant::from(PARALLEL_YOUNG).set("promotion-age", age));
        finally(&recording, "guest").story.clone()
    });
    assert!(stories[0].contains("GC(1)") && stories[1].contains("GC(3)"), "{stories:?}");
}

#[test]
fn only_a_collector_that_moves_objects_gets_over_fragmentation() {
    assert!(scenario("fragmentation", MARK_SWEEP).fault().unwrap().contains("out of memory"));
    frame(&scenario("fragmentation", PARALLEL_YOUNG), "r slides from");
}

#[test]
fn a_weak_reference_is_cleared_only_if_its_target_has_died() {
    let recording = scenario("weak-reference", MARK_SWEEP);
    frame(&recording, "did not reach y, so to-y.target is cleared");
    assert_eq!(["to-x", "to-y"].map(|name| finally(&recording, name).links.len()), [1, 0]);
}

#[test]
fn a_hidden_object_is_lost_only_without_the_barrier() {
    let guarded = scenario("lost-object", CONCURRENT);
    assert_eq!(
        (guarded.fault(), &frame(&guarded, "barrier logs").logged[..]),
        (None, &["z".into()][..])
    );
    let unguarded = scenario("lost-object", Variant::from(CONCURRENT).set("barrier", "off"));
    assert!(frame(&unguarded, "z is still reachable, and so is lost").is_fault);
}

#[test]
fn a_programs_text_stays_text_in_the_page() {
    let program = Program::script("<b>", "new a # </script><img src=x>").unwrap();
    let page = gclab_explain::page(&program, &[Recording::new(&program, &IMMIX.into()).unwrap()]);
    assert!(page.contains("img src=x") && !page.contains("<img") && !page.contains("<b>"));
}

#[test]
fn a_script_with_no_steps_or_a_self_reference_has_a_page() {
    for text in ["", "new a \n link a.left a \n link a.right a"] {
        let program = Program::script("test", text).unwrap();
        assert!(gclab_explain::page(&program, &[script(text, IMMIX)]).contains("about to start"));
    }
}
