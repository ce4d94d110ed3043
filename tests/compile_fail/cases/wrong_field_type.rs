use gclab::{Bytes, Gc};

gclab::record! {
    struct Person { name: Bytes, age: u32 }
}

fn wrong(person: Gc<Person>) {
    person.set_name(person);
    person.set_name(gclab::Nil);
    person.set_age(1.5f64);
}

fn main() {}
