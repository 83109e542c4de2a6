//! Keeps the URLs that start from a module pointing at its folder, though its code moves into the page.

use std::path::{Path, PathBuf};

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, BindingPattern, CallExpression, Expression};
use oxc::semantic::Semantic;
use oxc::span::{GetSpan, Span};
use percent_encoding::percent_decode_str;
use smidge_source::{Edit, Error, Mapped, file_name, normalise, relative};

use super::lessons::Lessons;
use super::loader::{Loader, is_script, suffix_for};
use super::probe::{self, Probe};
use super::specifiers::escaped;
use crate::Part;
use crate::script::is_relative;
use crate::syntax::{guard_statement, is_global, quoted, range, string_value, variable_of};

pub(super) fn edits(semantic: &Semantic<'_>, code: &Mapped, path: &Path, loader: &Loader) -> Result<Vec<Edit>, Error> {
    // An inline module has the page's URL, and a worker is a file of its own.
    let is_inline = !is_script(path);
    let is_worker = loader.options.own_name.is_some() && loader.entries.iter().any(|entry| Path::new(entry) == path);
    let has_stand_in = !is_worker && (!is_inline || path.parent() != Some(&loader.root));
    let is_probe = has_stand_in && !loader.lessons.are_complete;
    let (mut edits, mut imported): (Vec<Edit>, Span) = Default::default();
    for node in semantic.nodes().iter() {
        match node.kind() {
            kind if imported.contains_inclusive(kind.span()) => {}
            AstKind::ImportExpression(import) if let Some(url) = own_specifier(&import.source, semantic) => {
                imported = import.source.span();
                edits.push((range(imported), quoted(&url)));
            }
            // `new URL("./a.png", import.meta.url)` becomes `new URL("src/a.png", document.baseURI)`.
            AstKind::NewExpression(new) => {
                if let [first, base] = new.arguments.as_slice()
                    && new.callee.is_specific_id("URL")
                    && base.as_expression().is_some_and(|it| is_own_url(it, semantic, true))
                {
                    edits.extend(url_arguments(first, base.span(), code, path, loader)?);
                } else if let [only] = new.arguments.as_slice()
                    && new.callee.is_specific_id("URL")
                    && is_probe
                    && only.as_expression().is_some_and(|it| is_own_url(it, semantic, true))
                {
                    // The analysis does not follow a text through a `URL`.
                    let whole = match semantic.nodes().parent_kind(node.id()) {
                        AstKind::StaticMemberExpression(it) if it.property.name == "href" => it.span,
                        _ => new.span,
                    };
                    edits.push((range(whole), own_url(path, loader)));
                }
            }
            AstKind::CallExpression(call) => edits.extend(resolved_url(call, code, path, loader)?),
            AstKind::ImportMeta(meta) if has_stand_in => {
                let member = match semantic.nodes().parent_kind(node.id()) {
                    AstKind::StaticMemberExpression(it) if it.property.name == "url" => Some(it.span),
                    AstKind::StaticMemberExpression(it) if it.property.name != "resolve" => continue,
                    _ => None,
                };
                if edits.iter().all(|(replaced, _)| !replaced.contains(&(meta.span.start as usize))) {
                    let (url, guard) = (own_url(path, loader), guard_statement(node, semantic));
                    let object =
                        || (range(meta.span), format!("{guard}({{url:{url},resolve:a=>new URL(a,{url}).href}})"));
                    edits.push(member.map_or_else(object, |it| (range(it), format!("{guard}{url}"))));
                }
            }
            _ => {}
        }
    }
    // The module may have a `URL` of its own, such as a server's.
    if semantic.scoping().symbol_names().any(|name| name == "URL") {
        edits.iter_mut().for_each(|(_, text)| *text = text.replace("new URL(", "new globalThis.URL("));
    }
    Ok(edits)
}

/// What stands for `import.meta.url`. Only a module that loads it is there to be found.
fn own_url(path: &Path, loader: &Loader) -> String {
    if !loader.lessons.are_complete {
        loader.state().with_own_urls.insert(path.to_owned());
        quoted(&probe::tag(&(path.to_owned(), 0)))
    } else if loader.lessons.loading_themselves.contains(path) {
        format!("new URL({}, {}).href", quoted(&loader.asset_url(path)), loader.root_url)
    } else {
        let name = if is_script(path) { escaped(&file_name(path)) } else { String::new() };
        format!("`${{{}.href}}{name}`", folder_url(path.parent().unwrap_or(path), loader))
    }
}

pub(super) fn learn(probe: &Probe, loader: &Loader, lessons: &mut Lessons) {
    let is_whole = |rest: &Vec<Part>| match &rest[..] {
        [Part::Known(text)] if text.is_empty() => true,
        [first, ..] => first.known().is_some_and(|text| text.starts_with(['?', '#'])),
        [] => false,
    };
    let is_loaded = |path: &&PathBuf| probe.after(&((*path).clone(), 0)).iter().any(is_whole);
    lessons.loading_themselves.extend(loader.state().with_own_urls.iter().filter(is_loaded).cloned());
}

/// The way from the page to a folder, such as `./src/`.
pub(super) fn folder_path(folder: &Path, loader: &Loader) -> String {
    format!("./{}/", relative(&loader.root, folder)).replace(".//", "./")
}

fn folder_url(folder: &Path, loader: &Loader) -> String {
    format!("new URL({})", folder_arguments(folder, loader))
}

fn folder_arguments(folder: &Path, loader: &Loader) -> String {
    match loader.options.own_name.as_ref().and_then(|name| name.rsplit_once('/')) {
        // The files that a worker loads are looked for from its own folder.
        Some((own, _)) => {
            let way = format!("./{}/", relative(&loader.root.join(own), folder)).replace(".//", "./");
            format!("{}, new URL({}, {})", quoted(&way), quoted(&format!("{own}/_")), loader.root_url)
        }
        None => format!("{}, {}", quoted(&folder_path(folder, loader)), loader.root_url),
    }
}

/// The `url` of `import.meta.url`.
fn meta_member<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    let member = expression.as_member_expression()?;
    member.static_property_name().filter(|_| matches!(member.object(), Expression::ImportMeta(_)))
}

/// Whether it is `import.meta.url`, or with `follows` a variable that is only ever that.
fn is_own_url(expression: &Expression<'_>, semantic: &Semantic<'_>, follows: bool) -> bool {
    let (expression, scoping) = (expression.get_inner_expression(), semantic.scoping());
    if let Some(member) = meta_member(expression) {
        return member == "url";
    }
    let symbol = variable_of(expression, scoping);
    let Some(symbol) = symbol.filter(|&it| follows && !scoping.symbol_is_mutated(it)) else { return false };
    let AstKind::VariableDeclarator(declarator) = semantic.symbol_declaration(symbol).kind() else { return false };
    match (&declarator.id, &declarator.init) {
        (BindingPattern::BindingIdentifier(_), Some(value)) => is_own_url(value, semantic, false),
        (BindingPattern::ObjectPattern(pattern), Some(Expression::ImportMeta(_))) => {
            pattern.properties.iter().any(|it| {
                it.key.is_specific_static_name("url")
                    && it.value.get_binding_identifier().is_some_and(|it| it.symbol_id() == symbol)
            })
        }
        _ => false,
    }
}

/// `./a.js` for `new URL("a.js", import.meta.url)`, its `href`, or `import.meta.resolve("./a.js")`.
fn own_specifier(url: &Expression<'_>, semantic: &Semantic<'_>) -> Option<String> {
    let text = |argument: &Argument<'_>| Some(string_value(argument.as_expression()?)?.to_owned());
    match url.get_inner_expression() {
        Expression::StaticMemberExpression(it) if it.property.name == "href" => own_specifier(&it.object, semantic),
        Expression::CallExpression(call) if meta_member(&call.callee) == Some("resolve") => {
            text(call.arguments.first()?)
        }
        Expression::NewExpression(new) if is_global(&new.callee, "URL", semantic.scoping()) => {
            let [name, base] = new.arguments.as_slice() else { return None };
            let name = text(name).filter(|it| is_script(it.as_ref()) && !it.contains([':', '%']))?;
            let start = if is_relative(&name) || name.starts_with('/') { "" } else { "./" };
            is_own_url(base.as_expression()?, semantic, true).then(|| format!("{start}{name}"))
        }
        _ => None,
    }
}

/// `import.meta.resolve("./a.png")` becomes `new URL("src/a.png", document.baseURI).href`.
fn resolved_url(call: &CallExpression<'_>, code: &Mapped, path: &Path, loader: &Loader) -> Result<Vec<Edit>, Error> {
    let (Some("resolve"), [first]) = (meta_member(&call.callee), call.arguments.as_slice()) else {
        return Ok(Vec::new());
    };
    let (whole, given) = (range(call.span), range(first.span()));
    let specifier = first.as_expression().and_then(string_value);
    let mapped = specifier
        .map(|it| loader.mapped_import(it))
        .filter(|it| specifier != Some(it) && loader.vfs.is_file(it.as_ref()));
    let arguments = match mapped {
        Some(file) => {
            let url = loader.asset_url(&loader.vfs.real_path(Path::new(&file))?);
            Some((given.clone(), format!("{}, {}", quoted(&url), loader.root_url)))
        }
        None if let Some(edit) = mapped_start(first, code, loader) => {
            let end = (given.end..whole.end, format!(", {}).href", loader.root_url));
            return Ok(vec![(whole.start..given.start, "new URL(".into()), edit, end]);
        }
        None => url_arguments(first, Span::empty(first.span().end), code, path, loader)?,
    };
    let arguments = match arguments {
        Some((place, base)) if place.is_empty() => (place, format!(", {base}")),
        other => other.unwrap_or((given.end..given.end, format!(", {}", loader.root_url))),
    };
    Ok(vec![(whole.start..given.start, "new URL(".into()), arguments, (given.end..whole.end, ").href".into())])
}

/// Writes the folder that the import map gives for the start of a specifier, such as `art/`, in its place.
fn mapped_start(specifier: &Argument<'_>, code: &Mapped, loader: &Loader) -> Option<Edit> {
    let start = specifier.span().start as usize + 1;
    let rest = code.text[start - 1..].strip_prefix(['"', '\'', '`'])?;
    let fitting = loader.options.imports.iter().filter(|(key, _)| key.ends_with('/') && rest.starts_with(key));
    let (key, target) = fitting.max_by_key(|(key, _)| key.len())?;
    let folder = loader.vfs.real_path(Path::new(target)).ok()?;
    Some((start..start + key.len(), escaped(&folder_path(&folder, loader))))
}

/// The files whose paths start with `start`, in any letter case.
fn starting_with(start: &Path, loader: &Loader) -> Vec<PathBuf> {
    let lower = |path: &Path| path.to_string_lossy().to_lowercase();
    let Some(top) = start.ancestors().find(|it| loader.vfs.is_dir(it)) else { return Vec::new() };
    let leads_there = |entry: &Path| lower(start).starts_with(&lower(entry)) || lower(entry).starts_with(&lower(start));
    let mut files = loader.vfs.files(top, start.iter().count() - top.iter().count(), usize::MAX, &leads_there);
    files.retain(|file| lower(file).starts_with(&lower(start)));
    files
}

/// The arguments of `new URL` for a `first` that starts from this module's folder, with a base that stands at `base`.
fn url_arguments(
    first: &Argument<'_>,
    base: Span,
    code: &Mapped,
    path: &Path,
    loader: &Loader,
) -> Result<Option<Edit>, Error> {
    let error = |message: String| code.error(first.span().start as usize, message);
    let folder = path.parent().unwrap_or(path);
    let Some(url) = first.as_expression().and_then(string_value) else {
        // The name is only known at run time, so the base must still be this module's folder.
        return Ok(Some((range(base), folder_url(folder, loader))));
    };
    if url.contains(':') || url.starts_with("//") {
        return Ok(None);
    }
    let (name, suffix) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    let name = percent_decode_str(name).decode_utf8_lossy();
    let candidates = if name.starts_with('/') { loader.site_paths(&name) } else { vec![folder.join(&*name)] };
    let found = candidates
        .iter()
        .filter_map(|candidate| loader.vfs.real_path(candidate).ok())
        .max_by_key(|path| loader.vfs.is_file(path));
    let alike = candidates.iter().filter(|_| found.is_none()).flat_map(|it| starting_with(&normalise(it), loader));
    let alike: Vec<PathBuf> = alike.collect();
    let in_any_case =
        alike.iter().find(|it| file_name(it).to_lowercase() == file_name(Path::new(&*name)).to_lowercase());
    let found = found.or(in_any_case.cloned());
    // Code may add the rest of the name.
    if found.is_none() && !alike.is_empty() {
        let start = quoted(&relative(&loader.root, &normalise(&candidates[0])));
        return Ok(Some((first.span().start as usize..base.end as usize, format!("{start}, {}", loader.root_url))));
    }
    let file = found.ok_or_else(|| error(format!("cannot find \"{url}\"")))?;
    if !loader.vfs.is_file(&file) {
        let arguments = folder_arguments(&file, loader);
        let has_slash = ["", ".", ".."].contains(&name.rsplit('/').next().unwrap_or_default());
        let arguments = if has_slash { arguments } else { arguments.replacen("/\", ", "\", ", 1) };
        return Ok(Some((first.span().start as usize..base.end as usize, arguments)));
    }
    let url = loader.asset_url(loader.aliased(&file, None));
    // A query that is meant for a bundler has done its work.
    let suffix = if suffix.len() > 1 && suffix_for(&suffix[1..]).is_empty() {
        format!(" + {}", quoted(suffix))
    } else {
        String::new()
    };
    Ok(Some((first.span().start as usize..base.end as usize, format!("{}{suffix}, {}", quoted(&url), loader.root_url))))
}
