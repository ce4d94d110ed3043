use gclab::{Attachment, Bytes, Gc, Heap, Mutator, Root};

fn send<T: Send + ?Sized>() {}

fn main() {
    send::<Heap>();
    send::<Gc<Bytes>>(); //~ E0277
    send::<Root<Bytes>>(); //~ E0277
    send::<Mutator>(); //~ E0277
    send::<Attachment>(); //~ E0277
}
