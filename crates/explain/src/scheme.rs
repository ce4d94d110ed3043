//! Running a Scheme program, and telling its data from the language's own objects.

use std::io;

use gclab::Mutator;
use gclab_scheme::{Error, Host, Program, Settings};

/// What to call an object of a type, if it is a program's own data.
pub(crate) fn word_for(type_name: &str) -> Option<&'static str> {
    Some(match type_name {
        "Pair" => "pair",
        "Vector" => "vector",
        "Bytevector" => "bytes",
        "Record" => "record",
        "Str" => "string",
        "Closure" => "closure",
        "Cell" | "WeakBox" => "box",
        "Weak" => "weak",
        "Ephemeron" => "ephemeron",
        _ => return None,
    })
}

pub(crate) fn run(program: &Program, m: &mut Mutator) -> Result<(), Error> {
    let (input, output, errors) = (&mut io::empty(), &mut io::sink(), &mut io::sink());
    program.run(m, Host { input, output, errors, settings: Settings::default() }).map(drop)
}
