//! `import("./levels/" + n + ".js")` becomes a look-up among plain imports of the files that it can name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use oxc::ast::ast::{Expression, ImportExpression};
use oxc::span::GetSpan;
use smidge_source::{Edit, Error, Mapped, extension, file_name, relative};

use super::loader::{Loader, is_script};
use super::urls;
use crate::Program;
use crate::syntax::{quoted, range, string_value, wrap};

pub(super) fn edits(
    import: &ImportExpression<'_>,
    code: &Mapped,
    path: &Path,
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
    let takes_data = !stem.is_empty() || folder.contains(char::is_alphanumeric);
    let is_module = |file: &Path| file != path && (is_script(file) || takes_data && extension(file) == "json");
    let (top, depth) = (path.with_file_name(folder), pieces[1..].concat().matches('/').count());
    let files = files_below(&top, depth, loader).into_iter().filter(|file| is_module(file));
    let mut names: Vec<String> = files.map(|file| relative(&top, &file)).collect();
    names.retain(|name| fits(name, stem, &pieces[1..]));
    if names.is_empty() {
        let advice = if takes_data { "" } else { "; JSON files count only in a folder of their own" };
        let error = code.error(source.start, format!("no module matches {start}*{ending}{advice}"));
        loader.state().unmatched.insert((path.to_owned(), source.start), error);
    }
    let specifiers = names.iter().map(|name| quoted(&format!("{folder}/{name}")));
    let table: String = specifiers.map(|specifier| format!("{specifier}: () => import({specifier}),")).collect();
    // A bracket at the start could join the line to the one before.
    let (whole, head) = (range(import.span), format!("Object({{{table}}}["));
    // For a missing file the promise is rejected, and nothing is thrown.
    let tail = "] || (async () => { throw TypeError() }))()".into();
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

/// A gap may hold a path too. Tests and tools lie in subfolders as well, so one that is deeper than the specifier's own
/// slashes reach counts only if the program names it.
fn files_below(top: &Path, depth: usize, loader: &Loader) -> Vec<PathBuf> {
    loader.vfs.files(top, usize::MAX, usize::MAX, &|entry| {
        let name = file_name(entry);
        if name.starts_with('.') || name == "node_modules" {
            return false;
        }
        let is_deep = loader.vfs.is_dir(entry) && relative(top, entry).matches('/').count() >= depth;
        if is_deep && !loader.named_folders.contains(&*name) {
            loader.state().passed_over.insert(name.to_string());
            return false;
        }
        true
    })
}

/// Those of the folders that stand ahead of a `/` in one of the program's strings.
pub(super) fn named_in(program: &Program, folders: &BTreeSet<String>) -> Result<BTreeSet<String>, Error> {
    let literals = if folders.is_empty() { Vec::new() } else { program.literals()? };
    let parts = literals.iter().flat_map(|it| it.value.split_inclusive(|it| "/ ,|;".contains(it)));
    Ok(parts.filter_map(|part| folders.get(part.strip_suffix('/')?)).cloned().collect())
}
