use gclab::{Bytes, Gc, Mutator, Root};

// The message replaces one that would list each type's private fields.
#[diagnostic::on_unimplemented(message = "`{Self}` is not `Send`")]
trait Sendable {}

#[diagnostic::do_not_recommend]
impl<T: Send> Sendable for T {}

fn send<T: Sendable>() {}

fn main() {
    send::<gclab::Heap>();
    send::<Gc<Bytes>>();
    send::<Root<Bytes>>();
    send::<Mutator>();
    send::<gclab::Attachment>();
}
