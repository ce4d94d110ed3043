//! The order of the runs, and stopping early.

use gclab_compare::{Experiment, Format, Interrupted, Mark, Run, Target};

use crate::model::{behave, experiment, run_with, written};

fn order(shuffle_seed: u64) -> Vec<String> {
    let experiment = Experiment { shuffle_seed, ..experiment("tight copying", "16M 32M 48M 64M") };
    let mut order = Vec::new();
    run_with(&experiment, |run| {
        order.push(format!("{} {}", run.variant.label, run.heap));
        behave(run)
    });
    order
}

#[test]
fn each_round_runs_every_cell_once_in_a_new_order_that_the_seed_fixes() {
    let mut runs = order(1);
    assert!(runs == order(1) && runs != order(2));
    assert!(runs.len() == 24 && runs[..8] != runs[8..16]);
    runs.chunks_mut(8).for_each(<[String]>::sort);
    assert!(runs.chunks(8).all(|round| round == &runs[..8] && round.is_sorted_by(|a, b| a < b)));
}

#[test]
fn a_marked_cell_is_not_run_again_and_the_progress_still_reaches_its_total() {
    let mut steps = Vec::new();
    experiment("tight endless", "16M").run(&mut |run: &Run| Ok(behave(run)), &mut |progress| {
        steps.push((progress.done, progress.total));
    });
    assert_eq!((steps.len(), steps[0], steps[3]), (4, (0, 6), (3, 4)));
}

#[test]
fn a_cell_that_fails_once_keeps_its_repeats_but_has_no_summary() {
    let mut runs = 0;
    let comparison = run_with(&experiment("tight", "16M"), |run| {
        runs += 1;
        if runs == 2 { Err(Mark::OutOfMemory) } else { behave(run) }
    });
    let (cell, summary) = &comparison.studies[0].summaries()[0];
    assert_eq!((cell.samples.len(), summary), (1, &None));
}

#[test]
fn an_interruption_at_any_run_keeps_all_that_had_finished_in_every_format() {
    let targets = ["first", "second"].map(Target::new).into();
    let experiment = Experiment { targets, repeats: 2, ..experiment("tight copying", "2x") };
    for allowed in 0.. {
        let (mut started, mut timed) = (0, 0);
        let mut runner = |run: &Run| {
            started += 1;
            if started > allowed { Err(Interrupted) } else { Ok(behave(run)) }
        };
        let mut is_timing = false;
        let comparison = experiment.run(&mut runner, &mut |progress| {
            timed += usize::from(is_timing);
            is_timing = progress.stage == gclab_compare::Stage::Measuring;
        });
        if !comparison.interrupted {
            return assert!(allowed > 8);
        }
        assert_eq!(written(&comparison, Format::Json).matches("\"checksum\":").count(), timed);
        assert_eq!(written(&comparison, Format::Csv).matches(",good,").count(), timed);
        assert!(written(&comparison, Format::Table).contains("Interrupted"));
        assert!(written(&comparison, Format::Page).contains("Interrupted"));
        assert!(written(&comparison, Format::Svg).contains("first"));
    }
}
