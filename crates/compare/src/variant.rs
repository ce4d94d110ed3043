//! A collector with its settings, under a label.

use std::collections::BTreeMap;
use std::str::FromStr;

/// One contender. It is written `[LABEL=]COLLECTOR[:KEY=VALUE]...`, and without a label of its own
/// that text is its label.
///
/// ```
/// use gclab_compare::Variant;
///
/// let variant: Variant = "small=parallel-young:nursery=4M:workers=1".parse()?;
/// assert_eq!((&*variant.label, &*variant.collector), ("small", "parallel-young"));
/// assert_eq!(variant.settings["nursery"], "4M");
/// # Ok::<(), &str>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// What tables and charts call it.
    pub label: String,
    /// The collector's name.
    pub collector: String,
    /// The collector's options, and the worker count under [`Variant::WORKERS`].
    pub settings: BTreeMap<String, String>,
    /// Whether it frees memory. One that does not has no minimum heap to search for.
    pub reclaims: bool,
    /// Its place in a sweep, if it came from one.
    pub swept: Option<Swept>,
}

/// One step of a sweep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Swept {
    /// The label of the variant that was swept.
    pub family: String,
    /// The setting that the sweep changes.
    pub key: String,
    /// Its value at this step.
    pub value: String,
}

impl Variant {
    /// The key of the setting that is the worker count.
    pub const WORKERS: &str = "workers";

    /// A collector with its default settings.
    pub fn new(collector: &str) -> Variant {
        Variant {
            label: collector.to_owned(),
            collector: collector.to_owned(),
            settings: BTreeMap::new(),
            reclaims: true,
            swept: None,
        }
    }

    /// A copy for each of the `values` of the setting `key`, labelled with it.
    pub fn sweep(&self, key: &str, values: &[String]) -> Vec<Variant> {
        let step = |value: &String| {
            let (family, key, value) = (self.label.clone(), key.to_owned(), value.clone());
            let mut settings = self.settings.clone();
            settings.insert(key.clone(), value.clone());
            let label = format!("{family}:{key}={value}");
            Variant { label, settings, swept: Some(Swept { family, key, value }), ..self.clone() }
        };
        values.iter().map(step).collect()
    }

    /// The settings that are the collector's own.
    pub fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings
            .iter()
            .map(|(key, value)| (&**key, &**value))
            .filter(|it| it.0 != Self::WORKERS)
    }
}

impl FromStr for Variant {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Variant, &'static str> {
        const FORM: &str = "it must be written like immix, parallel-young:nursery=4M or \
                            small=immix:nursery=1M:workers=2";
        fn pair(text: &str) -> Option<(String, String)> {
            let (key, value) = text.split_once('=').map(|it| (it.0.trim(), it.1.trim()))?;
            (!key.is_empty() && !value.is_empty()).then(|| (key.to_owned(), value.to_owned()))
        }

        let text = text.trim();
        let mut parts = text.split(':');
        let head = parts.next().filter(|head| !head.is_empty()).ok_or(FORM)?;
        let (label, collector) = match head.contains('=') {
            true => pair(head).ok_or(FORM)?,
            false => (text.to_owned(), head.trim().to_owned()),
        };
        let settings = parts.map(pair).collect::<Option<_>>().ok_or(FORM)?;
        Ok(Variant { label, settings, ..Variant::new(&collector) })
    }
}
