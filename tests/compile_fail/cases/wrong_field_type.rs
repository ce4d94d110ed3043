use gclab::{Bytes, Gc};

gclab::record! {
    struct Person { name: Bytes, age: u32 }
}

fn wrong(person: Gc<Person>) {
    person.set_name(person); //~ E0277
    person.set_name(gclab::Nil); //~ E0277
    person.set_age(1.5f64); //~ E0277
}

fn main() {}
