//! Follows a module's imports to the constants that its enums are made of.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use oxc::allocator::Allocator;
use oxc::ast::ast::{ImportDeclarationSpecifier as Specifier, Program, Statement};
use oxc::semantic::Semantic;
use smidge_source::{Edit, normalise};

use super::loader::{Loader, is_script};
use crate::front::constant::Constant;
use crate::front::enums::{Evaluation, Values};
use crate::script::is_relative;
use crate::{Goal, Script, syntax};

/// How many modules a value may come through.
const LONGEST_WAY: usize = 16;

pub(super) fn edits(semantic: &Semantic<'_>, path: &Path, loader: &Loader) -> Vec<Edit> {
    let program = semantic.nodes().program();
    let alone = Evaluation::with_local_enums(semantic, &|_| None);
    if alone.is_complete {
        return alone.edits;
    }
    let (search, used) = (Search { loader, exports: RefCell::default() }, RefCell::new(BTreeSet::new()));
    let outside = |name: &str| {
        let value = search.imported(program, path, name, 0);
        let head = value.as_ref().and_then(|_| name.split('.').next()).filter(|it| source_of(program, it).is_some());
        used.borrow_mut().extend(head.map(str::to_owned));
        value
    };
    let edits = Evaluation::with_local_enums(semantic, &outside).edits;
    // An import that is no longer used would be dropped, with all that its module does.
    let end = program.source_text.len();
    edits.into_iter().chain(used.take().iter().map(|name| (end..end, format!("\n;() => {name};")))).collect()
}

/// The specifier that a local name is imported from, and its name there, which is empty for a whole module.
fn source_of<'p>(program: &'p Program<'_>, local: &str) -> Option<(&'p str, String)> {
    program.body.iter().find_map(|statement| {
        let Statement::ImportDeclaration(import) = statement else { return None };
        let name = match import.specifiers.iter().flatten().find(|it| it.local().name == local)? {
            Specifier::ImportSpecifier(named) => named.imported.name().to_string(),
            Specifier::ImportDefaultSpecifier(_) => "default".to_owned(),
            Specifier::ImportNamespaceSpecifier(_) => String::new(),
        };
        Some((import.source.value.as_str(), name))
    })
}

struct Search<'l> {
    loader: &'l Loader,
    exports: RefCell<BTreeMap<PathBuf, Rc<Values>>>,
}

impl Search<'_> {
    fn imported(&self, program: &Program<'_>, importer: &Path, path: &str, depth: usize) -> Option<Constant> {
        let (head, rest) = path.split_at(path.find('.').unwrap_or(path.len()));
        let Some((specifier, name)) = source_of(program, head) else {
            return self.loader.ambient.values.get(path)?.clone();
        };
        self.exports_of(importer, specifier, depth).get(format!("{name}{rest}").trim_start_matches('.'))?.clone()
    }

    fn exports_of(&self, importer: &Path, specifier: &str, depth: usize) -> Rc<Values> {
        let Some(file) = self.file(importer, specifier).filter(|_| depth < LONGEST_WAY) else { return Rc::default() };
        // A module that is being read has no values yet for one that it imports.
        let known = self.exports.borrow_mut().insert(file.clone(), Rc::default());
        let values = known.unwrap_or_else(|| Rc::new(self.read(&file, depth + 1).unwrap_or_default()));
        self.exports.borrow_mut().insert(file, values.clone());
        values
    }

    fn file(&self, importer: &Path, specifier: &str) -> Option<PathBuf> {
        let Loader { vfs, tsconfig, .. } = self.loader;
        let specifier = self.loader.mapped_from(importer, specifier);
        let places = match is_relative(&specifier) {
            true => vec![normalise(&importer.with_file_name(&specifier))],
            false => [tsconfig.places(&specifier), self.loader.site_paths(&specifier)].concat(),
        };
        let spellings = |place: PathBuf| {
            let compiled = place.extension().is_some_and(|it| it == "js").then(|| place.with_extension("ts"));
            let longer = ["ts", "js"].map(|it| place.with_added_extension(it));
            [place.clone()].into_iter().chain(compiled).chain(longer).chain([place.join("index.ts")])
        };
        let file = places.into_iter().flat_map(spellings).find(|it| is_script(it) && vfs.is_file(it))?;
        Some(self.loader.aliased(&vfs.real_path(&file).ok()?, importer.to_str()).to_owned())
    }

    fn read(&self, file: &Path, depth: usize) -> Option<Values> {
        let script = self.loader.options.markers.apply(&Script::whole(self.loader.vfs.text(file).ok()?)).ok()?;
        // This thread has no more stack than that.
        syntax::measure(&script).ok().filter(|it| !it.exceeds(self.loader.room))?;
        let allocator = Allocator::default();
        let program = syntax::parse(&allocator, script.text(), script.source_type(Goal::Module)).program;
        let outside = |path: &str| self.imported(&program, file, path, depth);
        let own = Evaluation::of(&program, &outside).values;
        let mut exports = Values::new();
        // The first of a name stays, and those of `export *` come last.
        let mut add = |values: &Values, old: &str, new: &str| {
            let renamed = values.iter().filter_map(|(path, value)| {
                let rest =
                    path.strip_prefix(old).filter(|it| old.is_empty() || it.is_empty() || it.starts_with('.'))?;
                Some((format!("{new}{rest}"), value.clone()))
            });
            renamed.for_each(|(path, value)| _ = exports.entry(path).or_insert(value));
        };
        for statement in &program.body {
            match statement {
                Statement::ExportDeclaration(export) => match &export.declaration {
                    oxc::ast::ast::Declaration::VariableDeclaration(variables) => {
                        syntax::declared_names(variables).for_each(|it| add(&own, &it.name, &it.name))
                    }
                    other => other.id().into_iter().for_each(|it| add(&own, &it.name, &it.name)),
                },
                Statement::ExportNamedDeclaration(export) => {
                    export.specifiers.iter().for_each(|it| add(&own, &it.local.name(), &it.exported.name()))
                }
                Statement::ExportFromDeclaration(export) => {
                    let values = self.exports_of(file, &export.source.value, depth);
                    export.specifiers.iter().for_each(|it| add(&values, &it.local.name(), &it.exported.name()))
                }
                _ => {}
            }
        }
        for statement in &program.body {
            if let Statement::ExportAllDeclaration(export) = statement {
                let prefix = export.exported.as_ref().map_or(String::new(), |it| format!("{}.", it.name()));
                add(&self.exports_of(file, &export.source.value, depth), "", &prefix);
            }
        }
        Some(exports)
    }
}
