//! `import("./levels/" + n + ".js")` becomes a look-up among plain imports of the files that it can name.

use std::collections::BTreeSet;
use std::path::Path;

use oxc::ast::ast::{Expression, ImportExpression};
use oxc::semantic::{AstNode, Semantic};
use oxc::span::GetSpan;
use smidge_source::{Cause, Edit, Error, Mapped, normalise, some_of};

use super::lessons::{Candidates, Import, Lessons};
use super::loader::{Loader, is_script};
use super::probe::{self, Probe};
use super::{commonjs, urls};
use crate::Part;
use crate::script::is_relative;
use crate::syntax::{guard_statement, quoted, range, string_value, wrap};

/// Each level may name the next, and each that turns up takes another round. After these, all that fit are taken.
const EXACT_ROUNDS: usize = 4;
const NAMED_IN_WARNING: usize = 3;

/// With `may_name_itself`, the module at `path` is one of the files.
pub(super) fn edits(
    node: &AstNode<'_>,
    import: &ImportExpression<'_>,
    semantic: &Semantic<'_>,
    code: &Mapped,
    path: &Path,
    may_name_itself: bool,
    loader: &Loader,
) -> Vec<Edit> {
    let pieces = known_pieces(&import.source);
    let [start, .., ending] = &pieces[..] else { return Vec::new() };
    let Some(prefix) = start.rfind('/').map(|slash| &start[..=slash]) else { return Vec::new() };
    let folder = match is_relative(prefix) {
        true => path.with_file_name(prefix),
        false => loader.mapped_import(prefix).into(),
    };
    if !is_relative(prefix) && (folder == Path::new(prefix) || !loader.vfs.is_dir(&folder)) {
        return Vec::new();
    }
    let source = range(import.source.span());
    let place = (path.to_owned(), source.start);
    // A query makes the browser run the module again, which a bundle cannot.
    if pieces.iter().any(|piece| piece.contains(['?', '#'])) || loader.lessons.with_queries.contains(&place) {
        let folder = quoted(&urls::folder_path(path.parent().unwrap_or(path), loader));
        let edits = wrap(import.source.span(), format!("{folder}+("), ")");
        return edits.into_iter().filter(|_| is_relative(prefix)).collect();
    }
    // What follows a whole file name can only be a query.
    let ends_early = ending.is_empty() && [".js", ".mjs"].iter().any(|it| pieces[pieces.len() - 2].ends_with(it));
    let gaps = pieces.iter().flat_map(|piece| [Part::Unknown, Part::Known(piece.clone())]);
    let computed = Import {
        row: gaps.skip(1).collect(),
        prefix: prefix.to_owned(),
        folder: normalise(&folder),
        own: (!may_name_itself).then(|| path.to_owned()),
        ends_early,
        has_options: import.options.is_some(),
    };
    loader.state().computed.insert(place.clone(), (computed, Cause { place: code.origin(source.start) }));

    let modules = loader.lessons.candidates.get(&place).into_iter().flat_map(|it| &it.modules);
    if commonjs::is_dropped(node, semantic) {
        loader.state().bare_imports.extend(modules.clone().map(|(_, it)| (path.to_owned(), it.clone())));
    }
    let table: String = modules.map(|(key, it)| format!("{}: () => import({}),", quoted(key), quoted(it))).collect();
    let mut head = format!("{}({{{table}}}[(", guard_statement(node, semantic));
    if !loader.lessons.are_complete {
        head += &format!("(key => (import({} + key), key))(", quoted(&probe::tag(&place)));
    }
    let close = if loader.lessons.are_complete { ")" } else { "))" };
    let cut = if ends_early { ".split('?')[0]" } else { "" };
    // For a missing file the promise is rejected, and nothing is thrown.
    let tail = format!("{close}{cut}] || (async () => {{ throw TypeError() }}))()");
    let whole = range(import.span);
    vec![(whole.start..source.start, head), (source.end..whole.end, tail)]
}

/// What stands ahead of, between and after the gaps of a template or a sum.
fn known_pieces(specifier: &Expression<'_>) -> Vec<String> {
    match specifier.without_parentheses() {
        Expression::TemplateLiteral(template) => template.quasis.iter().map(|it| it.value.raw.to_string()).collect(),
        Expression::BinaryExpression(sum) => {
            let (mut left, mut right) = (known_pieces(&sum.left), known_pieces(&sum.right));
            right[0].insert_str(0, &left.pop().unwrap_or_default());
            [left, right].concat()
        }
        other => string_value(other).map_or(vec![String::new(); 2], |text| vec![text.to_owned()]),
    }
}

/// Adds the files that each computed import may name, in a program that holds those of the rounds so far.
pub(super) fn learn(probe: &Probe, round: usize, loader: &Loader, lessons: &mut Lessons) {
    let imports = loader.state().computed.clone();
    for (place, (import, _)) in imports {
        let (mut rows, mut queries) = (BTreeSet::new(), BTreeSet::new());
        for row in probe.after(&place) {
            match split_query(&row) {
                None => _ = rows.insert(row),
                Some((path, query)) if follows_name(&path, &query) => _ = (rows.insert(path), queries.insert(query)),
                // Not every string that may come here does, and a colour or a question makes no query.
                Some(_) => {}
            }
        }
        // One query that never changes runs each module once.
        if queries.len() > usize::from(import.ends_early) || queries.iter().any(|query| query.len() > 1) {
            lessons.with_queries.insert(place);
            continue;
        }
        let has_start = |row: &Vec<Part>| row[0].known().is_some_and(|it| it.starts_with(&import.prefix));
        if !probe.is_exact || !rows.iter().all(has_start) || round >= EXACT_ROUNDS && !rows.is_empty() {
            rows.insert(import.row.clone());
        }
        for row in rows {
            let Candidates { modules, passed_over, missing } = import.candidates(&row, probe, loader);
            let known = lessons.candidates.entry(place.clone()).or_default();
            known.modules.extend(modules);
            known.passed_over.extend(passed_over);
            known.missing.extend(missing);
        }
    }
}

/// Cuts a row ahead of its `?` or `#`, if it has one.
fn split_query(row: &[Part]) -> Option<(Vec<Part>, Vec<Part>)> {
    row.iter().enumerate().find_map(|(index, part)| {
        let (start, end) = part.known()?.split_at(part.known()?.find(['?', '#'])?);
        let [start, end] = [start, end].map(|text| [Part::Known(text.to_owned())]);
        Some(([&row[..index], &start].concat(), [&end, &row[index + 1..]].concat()))
    })
}

fn follows_name(path: &[Part], query: &[Part]) -> bool {
    let has_value = || query[0].known().is_some_and(|it| it.starts_with('?') && (it.contains('=') || query.len() > 1));
    match path {
        [.., Part::Unknown, Part::Known(end)] if end.is_empty() => has_value(),
        [.., Part::Known(end)] => is_script(end.as_ref()),
        _ => false,
    }
}

/// An import that no file fits is an error, and one that may want more is a warning.
pub(super) fn doubts(loader: &Loader) -> Result<Vec<String>, Error> {
    let mut warnings = Vec::new();
    for (place, (import, cause)) in &loader.state().computed {
        let Some(Candidates { modules, passed_over, missing }) = loader.lessons.candidates.get(place) else { continue };
        let shown = Part::join(&import.row, "*", "*");
        let taken: BTreeSet<_> = modules.iter().filter_map(|(key, _)| key.strip_prefix(&import.prefix)).collect();
        let others: Vec<&str> = passed_over.iter().map(String::as_str).filter(|it| !taken.contains(it)).collect();
        if modules.is_empty() && !missing.is_empty() {
            let names = some_of(missing, NAMED_IN_WARNING, ", ");
            warnings.push(cause.warning(&format!("cannot find {names}, which the code imports")));
        } else if modules.is_empty() && others.is_empty() {
            let is_bare = !shown.split('*').next().unwrap_or_default().contains(char::is_alphanumeric);
            let advice = if is_bare { "; JSON files count only in a folder of their own" } else { "" };
            return Err(cause.error(format!("no module matches {shown}{advice}")));
        } else if modules.is_empty() || !others.is_empty() && import.prefix.contains(char::is_alphanumeric) {
            let names = some_of(others, NAMED_IN_WARNING, ", ");
            let advice = "none of those ships unless one of the game's strings names it";
            warnings.push(cause.warning(&format!("the code imports {shown}, which may be {names}; {advice}")));
        }
    }
    Ok(warnings)
}
