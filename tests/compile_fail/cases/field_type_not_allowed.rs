//@ exact
use std::collections::HashMap;

use gclab::{Array, Gc, Scope};

struct Plain;

gclab::record! {
    struct Person {
        age: u32,
        name: String, //~ E0277
    }

    struct Others {
        list: Vec<u32>, //~ E0277
        table: HashMap<u32, u32>, //~ E0277
        plain: Plain, //~ E0277
        maybe: Option<Plain>, //~ E0277
        inside: Array<String>, //~ E0277
        count: usize, //~ E0277
        unknown: Missing, //~ E0425
    }

    enum Tree {
        Leaf { name: String }, //~ E0277
        Pair(Tree, Box<Tree>), //~ E0277
    }
}

// Using the records adds no errors.
fn uses(s: &Scope, tree: Gc<Tree>) -> usize {
    let person = Person::new_in(s, 3, String::new()).unwrap();
    person.set_name(String::new());
    match tree.get() {
        Tree::Leaf { name } => name.len() + person.name().len(),
        Tree::Pair(..) => person.age() as usize,
    }
}

fn main() {}
