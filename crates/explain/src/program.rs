//! What is recorded: a program, on a collector.

use std::fmt;

use gclab::{CollectorSpec, Heap, HeapBuilder};
use gclab_check::script::{ParseError, Script};

/// A small program, with the text that the page shows of it.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) title: String,
    pub(crate) text: String,
    pub(crate) code: Code,
}

#[derive(Clone, Debug)]
pub(crate) enum Code {
    Script(Script),
}

impl Program {
    /// Reads a [script](gclab_check::script).
    pub fn script(title: &str, text: &str) -> Result<Program, ParseError> {
        Ok(Program::new(title, text, Code::Script(text.parse()?)))
    }

    fn new(title: &str, text: &str, code: Code) -> Program {
        let text = text.trim_start_matches('\u{feff}').to_owned();
        Program { title: title.to_owned(), text, code }
    }
}

/// A collector with some of its options set. It displays as `concurrent:barrier=off`.
///
/// ```
/// use gclab_explain::Variant;
///
/// let variant = Variant::from(gclab::collectors::CONCURRENT).set("barrier", "off");
/// assert_eq!(variant.to_string(), "concurrent:barrier=off");
/// ```
#[derive(Clone, Debug)]
pub struct Variant {
    pub(crate) collector: CollectorSpec,
    options: Vec<(String, String)>,
}

impl Variant {
    /// The same, with one more option set.
    #[must_use]
    pub fn set(mut self, option: &str, value: &str) -> Variant {
        self.options.push((option.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn builder(&self) -> HeapBuilder {
        let heap = Heap::builder().collector(self.collector);
        self.options.iter().fold(heap, |heap, (option, value)| heap.set(option, value))
    }
}

impl From<CollectorSpec> for Variant {
    fn from(collector: CollectorSpec) -> Variant {
        Variant { collector, options: Vec::new() }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.collector.name)?;
        self.options.iter().try_for_each(|(option, value)| write!(f, ":{option}={value}"))
    }
}
