//! What is recorded: a program, on a collector.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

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
    Scheme(Arc<gclab_scheme::Program>),
}

impl Program {
    /// Reads a [script](gclab_check::script).
    pub fn script(title: &str, text: &str) -> Result<Program, ParseError> {
        Ok(Program::new(title, text, Code::Script(text.parse()?)))
    }

    /// Compiles a Scheme program, which is called `path` in messages.
    ///
    /// ```
    /// use gclab_explain::{Program, Recording};
    ///
    /// let program = Program::scheme("pair.scm", "(define p (cons 1 2)) (collect) (display p)")?;
    /// let recording = Recording::new(&program, &gclab::collectors::MARK_SWEEP.into())?;
    /// assert_eq!(recording.frames()[1].objects[0].summary, "car=1 cdr=2");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scheme(path: impl AsRef<Path>, text: &str) -> Result<Program, gclab_scheme::Error> {
        let path = path.as_ref();
        let compiled = gclab_scheme::Program::compile(gclab_scheme::Source::new(path, text))?;
        let title = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Program::new(&title, text, Code::Scheme(Arc::new(compiled))))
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
