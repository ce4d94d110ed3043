//! The exercises can be solved: the starter's collector, with a solution, passes their grading.

mod exercises;
#[path = "../../src/sweeper.rs"]
mod sweeper;

use gclab_check::Kit;
use gclab_heap::Feature;

#[test]
fn the_solutions_pass_every_check_that_the_exercises_require() {
    let required = [Feature::Reclaiming, Feature::Cycles, Feature::WeakReferences];
    Kit::new(sweeper::SWEEPER).require(&required).run().assert_passed();
}
