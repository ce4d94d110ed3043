//@ exact
use gclab::Gc;

gclab::record! {
    enum Shape { Circle { radius: f64 }, Square(f64), Point }
}

fn width(shape: Gc<Shape>) -> f64 {
    match shape.get() { //~ E0004
        Shape::Circle { radius } => 2.0 * radius,
        Shape::Point => 0.0,
    }
}

fn main() {}
