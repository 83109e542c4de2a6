//! Asks the analysis which members of the browser's objects the code may use, and words the answer for the report.

use smidge_js::{Analysis, Part, Sink};
use smidge_page::Observer;
use smidge_source::Cause;

pub(super) fn cause(text: &str, cause: &Cause) -> Observer {
    Observer { text: text.to_owned(), place: cause.place.clone() }
}

/// Why code may read or call one of these members of the browser's objects.
pub(super) fn reads(analysis: &Analysis, members: &str) -> Option<Observer> {
    let mut members = members.split_ascii_whitespace();
    members.find_map(|member| analysis.reads(member).map(|it| cause(&format!("code that may use `{member}`"), &it)))
}

/// The same for a member that is only of use as one step of several, so that a key of unknown origin does not count.
pub(super) fn names(analysis: &Analysis, member: &str) -> Option<Observer> {
    analysis.reads_by_name(member).map(|it| cause(&format!("code that uses `{member}`"), &it))
}

pub(super) fn writes(analysis: &Analysis, members: &str) -> Option<Observer> {
    let mut members = members.split_ascii_whitespace();
    members.find_map(|member| analysis.writes(member).map(|it| cause(&format!("code that may set `{member}`"), &it)))
}

/// Where code looks up elements by a selector with a compound, in lower case, that passes the `test`.
pub(super) fn selects(analysis: &Analysis, test: impl Fn(&str) -> bool) -> Option<Cause> {
    let has_it = |text: &str| {
        text.to_ascii_lowercase().split([' ', '>', ',', '+', '~']).any(|it| test(it.trim_start_matches('*')))
    };
    let mut rows = analysis.texts(Sink::Selector).rows.into_iter();
    rows.find(|row| row.is_certain && row.parts.iter().filter_map(Part::known).any(has_it)).map(|row| row.cause)
}
