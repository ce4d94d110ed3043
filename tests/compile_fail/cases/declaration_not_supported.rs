//@ exact
gclab::record! {
    struct Generic<T> { item: T } //~ no code
    struct Tuple(u32); //~ no code
    struct Private { pub item: u32 } //~ no code
    enum Never {} //~ no code
    enum Numbered { One = 1 } //~ no code
}

fn main() {}
