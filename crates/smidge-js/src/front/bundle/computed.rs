//! `import("./levels/" + n + ".js")` becomes a look-up among plain imports of the files that it can name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use oxc::ast::ast::{Expression, ImportExpression};
use oxc::span::GetSpan;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use smidge_source::{Edit, Error, Mapped, extension, file_name, is_among, normalise, relative};

use super::loader::{Lessons, Loader, State, is_script};
use super::urls;
use crate::Program;
use crate::syntax::{quoted, range, string_value, wrap};

/// Folders that hold no part of the game.
const ASIDE: &str = "test tests __tests__ spec tool tools dist build old unused backup archive";
/// What `encodeURIComponent` escapes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// With `may_name_itself`, the module at `path` is one of the files.
pub(super) fn edits(
    import: &ImportExpression<'_>,
    code: &Mapped,
    path: &Path,
    may_name_itself: bool,
    loader: &Loader,
) -> Result<Vec<Edit>, Error> {
    let pieces = known_pieces(&import.source);
    let [start, .., ending] = &pieces[..] else { return Ok(Vec::new()) };
    let Some((folder, stem)) = start.rsplit_once('/').filter(|_| start.starts_with('.')) else { return Ok(Vec::new()) };
    let source = range(import.source.span());
    // A query makes the browser run the module again, which a bundle cannot.
    if pieces.iter().any(|piece| piece.contains(['?', '#'])) {
        let folder = quoted(&urls::folder_path(path.parent().unwrap_or(path), loader));
        return Ok(wrap(import.source.span(), format!("{folder}+("), ")").into());
    }
    // Data that lies among the code may be private, so it takes a folder or a name of its own.
    let is_own = folder.contains(char::is_alphanumeric);
    let takes_data = is_own || !stem.is_empty();
    let is_module =
        |file: &Path| (file != path || may_name_itself) && (is_script(file) || takes_data && extension(file) == "json");
    let (top, depth) = (path.with_file_name(folder), pieces[1..].concat().matches('/').count());
    let files = files_below(&top, depth, is_own, loader).into_iter().filter(|file| is_module(file));
    // TypeScript is asked for by the name that it would compile to.
    let as_asked = |name: String| {
        let compiled = name.strip_suffix(".ts").or(name.strip_suffix(".tsx")).filter(|_| ending.ends_with(".js"));
        compiled.filter(|it| !it.ends_with(".d")).map_or(name.clone(), |it| format!("{it}.js"))
    };
    let mut names: BTreeSet<String> = files.map(|file| as_asked(relative(&top, &file))).collect();
    names.retain(|name| fits(name, stem, &pieces[1..]));
    let asks_for_data = import.options.is_some();
    let named = loader.lessons.named_paths.iter().filter(|_| pieces.len() == 2).map(|it| format!("{stem}{it}{ending}"));
    names.extend(named.filter(|name| {
        let file = normalise(&top.join(name));
        let is_open = file.strip_prefix(&loader.root).is_ok_and(|it| !it.iter().any(|part| is_hidden(part.as_ref())));
        is_open && loader.vfs.is_file(&file) && (is_module(&file) || asks_for_data && extension(&file) == "json")
    }));
    if names.is_empty() {
        let advice = if takes_data { "" } else { "; JSON files count only in a folder of their own" };
        let error = code.error(source.start, format!("no module matches {start}*{ending}{advice}"));
        loader.state().unmatched.insert((path.to_owned(), source.start), error);
    }
    let entry = |name: &String| {
        let escaped = name.split('/').map(|part| utf8_percent_encode(part, ESCAPED).to_string()).collect::<Vec<_>>();
        let specifier = quoted(&format!("{folder}/{name}"));
        let keys = BTreeSet::from([name.clone(), escaped.join("/")].map(|key| format!("{folder}/{key}")));
        loader.state().written_out.extend(keys.clone());
        keys.iter().map(|key| format!("{}: () => import({specifier}),", quoted(key))).collect::<String>()
    };
    let table: String = names.iter().map(entry).collect();
    // What follows a whole file name can only be a query.
    let ends_early = ending.is_empty() && [".js", ".mjs"].iter().any(|it| pieces[pieces.len() - 2].ends_with(it));
    let without_query = if ends_early { ".split('?')[0]" } else { "" };
    // A bracket at the start could join the line to the one before.
    let (whole, head) = (range(import.span), format!("Object({{{table}}}[("));
    // For a missing file the promise is rejected, and nothing is thrown.
    let tail = format!("){without_query}] || (async () => {{ throw TypeError() }}))()");
    Ok(vec![(whole.start..source.start, head), (source.end..whole.end, tail)])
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

fn fits(name: &str, stem: &str, pieces: &[String]) -> bool {
    let Some((ending, middle)) = pieces.split_last() else { return false };
    let rest = name.strip_prefix(stem).and_then(|it| it.strip_suffix(ending));
    middle.iter().fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1)).is_some()
}

/// A gap may hold a path too, so in a folder that `is_own` all subfolders count, and elsewhere as many levels as the
/// specifier has slashes. Any other, and one for tests or old code, counts only if the program names it.
fn files_below(top: &Path, depth: usize, is_own: bool, loader: &Loader) -> Vec<PathBuf> {
    loader.vfs.files(top, usize::MAX, usize::MAX, &|entry| {
        let name = file_name(entry);
        if is_hidden(entry) {
            return false;
        }
        let is_reached = is_own || relative(top, entry).matches('/').count() < depth;
        let is_doubtful = (!is_reached || is_among(&name.to_lowercase(), ASIDE)) && loader.vfs.is_dir(entry);
        if is_doubtful && !loader.lessons.named_folders.contains(&*name) {
            loader.state().passed_over.insert(name.to_string());
            return false;
        }
        true
    })
}

fn is_hidden(entry: &Path) -> bool {
    file_name(entry).starts_with('.') || file_name(entry) == "node_modules"
}

/// Notes which strings of the program may take a computed import to files that it has not looked at.
pub(super) fn learn(program: &Program, state: &State, lessons: &mut Lessons) -> Result<(), Error> {
    if state.written_out.is_empty() && state.unmatched.is_empty() {
        return Ok(());
    }
    let literals = program.literals()?;
    let texts = literals.iter().filter(|it| it.member.as_deref() != Some("download")).map(|it| &it.value);
    let texts = texts.filter(|it| !state.written_out.contains(*it));
    for word in texts.flat_map(|text| text.split([' ', ',', '|', ';'])) {
        let folders = word.split_inclusive('/').filter_map(|part| state.passed_over.get(part.strip_suffix('/')?));
        lessons.named_folders.extend(folders.cloned());
        lessons.named_paths.extend((word.contains("./") || extension(word) == "json").then(|| word.to_owned()));
    }
    Ok(())
}
