//! Runs a program, and gives what it printed.

use gclab::{ByteSize, Heap, HeapBuilder};
use gclab_scheme::{Error, Host, Program, Settings, Source};

pub fn small_heap(mebibytes: u64) -> HeapBuilder {
    Heap::builder().fixed_size(ByteSize::mib(mebibytes)).workers(1)
}

pub fn compile(text: &str) -> Result<Program, Error> {
    Program::compile(Source::new("test.scm", text))
}

/// Gives the exit status and standard output.
pub fn run_on(
    heap: &Heap,
    program: &Program,
    input: &[u8],
    settings: Settings,
) -> Result<(u8, String), Error> {
    let (mut input, mut output) = (input, Vec::new());
    let host =
        Host { input: &mut input, output: &mut output, errors: &mut std::io::sink(), settings };
    let status = program.run(&mut heap.attach().unwrap(), host)?;
    Ok((status, String::from_utf8(output).unwrap()))
}

pub fn try_on(heap: HeapBuilder, text: &str, input: &str) -> Result<String, Error> {
    Ok(run_on(&heap.build().unwrap(), &compile(text)?, input.as_bytes(), Settings::default())?.1)
}

#[track_caller]
pub fn output_on(heap: HeapBuilder, text: &str) -> String {
    try_on(heap, text, "").unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn output(text: &str) -> String {
    output_on(Heap::builder(), text)
}

#[track_caller]
pub fn failure(text: &str) -> String {
    try_on(Heap::builder(), text, "").expect_err("it should fail").to_string()
}
