//! Small pieces of English.

use gclab_heap::RootKind;

/// A longer list ends with a count of the rest.
const MOST_LISTED: usize = 6;

/// "a", "a and b", or "a, b and c".
pub(crate) fn list(items: &[String]) -> String {
    match items {
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [first @ .., last] if items.len() <= MOST_LISTED => {
            format!("{} and {last}", first.join(", "))
        }
        _ => {
            let (first, rest) = items.split_at(MOST_LISTED - 1);
            format!("{} and {} more", first.join(", "), rest.len())
        }
    }
}

/// The list, and the form of a verb that agrees with it. `None` if the list is empty.
pub(crate) fn clause(items: &[String], one: &str, several: &str) -> Option<String> {
    let verb = if items.len() == 1 { one } else { several };
    (!items.is_empty()).then(|| format!("{} {verb}", list(items)))
}

/// One word for a kind of root.
pub(crate) fn root_tag(kind: RootKind) -> String {
    match kind {
        RootKind::Local => "root".to_owned(),
        RootKind::ValueStack => "stack".to_owned(),
        _ => kind.name().split(' ').next().unwrap_or_default().to_lowercase(),
    }
}
