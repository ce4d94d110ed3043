//! The course's commands work, and give the counts that it states.

use crate::support::Scratch;

const COURSE: &str = include_str!("../../../../docs/course.md");

/// The figures that follow these labels in a dump are the same on any machine.
const COUNTS: [&str; 4] = ["Total GC count:", "Copied Objects:", "Marked Objects:", "Promoted:"];

#[test]
fn each_lesson_runs_and_states_the_counts_of_its_runs() {
    let scratch = Scratch::new();
    let lessons: Vec<_> = COURSE.split("\n## ").filter(|it| it.contains("**Predict.**")).collect();
    assert_eq!(lessons.len(), 7);
    for lesson in lessons {
        let words: Vec<_> =
            lesson.split_whitespace().map(|it| it.trim_end_matches([',', '.'])).collect();
        for command in lesson.lines().filter_map(|line| line.strip_prefix("gclab ")) {
            let dump = scratch.run(command).exits(0).stderr;
            let is_generational = command.contains("parallel-young");
            for label in COUNTS.iter().filter(|it| !is_generational || !it.contains("Objects")) {
                let count = dump.lines().find_map(|line| line.trim().strip_prefix(label));
                let count = count.and_then(|rest| rest.split_whitespace().next());
                assert!(count.is_none_or(|it| words.contains(&it)), "{command}: {label} {count:?}");
            }
        }
    }
}
