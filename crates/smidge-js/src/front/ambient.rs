//! The members of `declare const enum`s in a project's TypeScript. Nothing imports them and no code defines
//! them, so their uses are replaced like defines.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, TSEnumDeclaration};
use oxc::ast_visit::Visit;
use oxc::span::SourceType;
use oxc::syntax::identifier::is_identifier_name;
use smidge_source::{Error, Vfs, file_name};

use crate::front::constant::Constant;
use crate::script::is_declarations;
use crate::{Defines, Script, syntax};

/// Ends the search early when a lone script lies in a folder that is not a project, such as a home folder.
const MAX_FOLDERS: usize = 2000;

#[derive(Default)]
pub(crate) struct Ambient {
    pub defines: Defines,
    /// The files that hold the enums.
    pub files: Vec<PathBuf>,
}

impl Ambient {
    pub fn under(folder: &Path, vfs: &Vfs) -> Result<Self, Error> {
        let mut scripts = Vec::new();
        for path in typescript_files(folder, vfs) {
            // A `.ts` that is no text is a video, and a source that cannot be read is reported where it is needed.
            let source = match vfs.text(&path) {
                Err(_) if !is_declarations(&path) => continue,
                source => source?,
            };
            if source.text().contains("enum") && (is_declarations(&path) || source.text().contains("declare")) {
                scripts.push(Script::whole(source));
            }
        }
        // An enum may build on one in a later file, so go round until nothing is new.
        let (mut members, mut files) = (Members::default(), BTreeSet::new());
        loop {
            let known = members.values.len();
            for script in &scripts {
                syntax::measure(script)?.run(|| {
                    let allocator = Allocator::default();
                    members.ambient_depth = usize::from(is_declarations(script.source.path()));
                    let source_type = if members.ambient_depth > 0 { SourceType::d_ts() } else { SourceType::ts() };
                    let before = members.enums_seen;
                    members.visit_program(&syntax::parse(&allocator, script.text(), source_type).program);
                    files.extend((members.enums_seen > before).then(|| script.source.path().to_owned()));
                    Ok(())
                })?;
            }
            if members.values.len() == known {
                break;
            }
        }
        let nameable = members.values.into_iter().filter(|(path, _)| path.split('.').all(is_identifier_name));
        Ok(Self {
            defines: nameable.map(|(path, value)| (path, value.to_code())).collect(),
            files: files.into_iter().collect(),
        })
    }
}

fn typescript_files(root: &Path, vfs: &Vfs) -> Vec<PathBuf> {
    let (mut folders, mut files) = (VecDeque::from([root.to_owned()]), Vec::new());
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        for entry in vfs.list(&folder) {
            let name = file_name(&entry).to_ascii_lowercase();
            if name.starts_with('.') || name == "node_modules" || name == "dist" {
                continue;
            }
            if vfs.is_dir(&entry) {
                folders.push_back(entry);
            } else if name.ends_with(".ts") {
                files.push(entry);
            }
        }
    }
    files
}

#[derive(Default)]
struct Members {
    /// By dotted path, such as `Gl.TRIANGLES`.
    values: BTreeMap<String, Constant>,
    /// The namespaces and the enum that are open.
    scope: Vec<String>,
    /// How many of the open declarations make no code.
    ambient_depth: usize,
    enums_seen: usize,
}

impl Members {
    fn add(&mut self, declaration: &TSEnumDeclaration<'_>) {
        self.scope.push(declaration.id.name.to_string());
        self.enums_seen += 1;
        let mut next = Some(Constant::Number(0.0));
        for member in &declaration.body.members {
            let value = match &member.initializer {
                Some(expression) => Constant::of(expression, &|name| self.lookup(&dotted_path(name)?)),
                None => next,
            };
            next = match value {
                Some(Constant::Number(number)) => Some(Constant::Number(number + 1.0)),
                _ => None,
            };
            let path = format!("{}.{}", self.scope.join("."), member.id.static_name());
            self.values.extend(value.map(|value| (path, value)));
        }
        self.scope.pop();
    }

    fn lookup(&self, path: &str) -> Option<Constant> {
        let prefixes = (0..=self.scope.len()).rev().map(|open| self.scope[..open].iter().flat_map(|name| [name, "."]));
        prefixes.filter_map(|prefix| self.values.get(&prefix.chain([path]).collect::<String>())).next().cloned()
    }
}

impl<'a> Visit<'a> for Members {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.ambient_depth += usize::from(is_declared(kind));
        match kind {
            AstKind::TSNamespaceDeclaration(namespace) => self.scope.push(namespace.id.name.to_string()),
            AstKind::TSEnumDeclaration(declaration) if declaration.r#const && self.ambient_depth > 0 => {
                self.add(declaration)
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.ambient_depth -= usize::from(is_declared(kind));
        if let AstKind::TSNamespaceDeclaration(_) = kind {
            self.scope.pop();
        }
    }
}

fn is_declared(kind: AstKind<'_>) -> bool {
    match kind {
        AstKind::TSEnumDeclaration(it) => it.declare,
        AstKind::TSNamespaceDeclaration(it) => it.declare,
        _ => matches!(kind, AstKind::TSGlobalDeclaration(_)),
    }
}

fn dotted_path(expression: &Expression<'_>) -> Option<String> {
    if let Expression::Identifier(name) = expression {
        return Some(name.name.to_string());
    }
    let member = expression.as_member_expression()?;
    Some(format!("{}.{}", dotted_path(member.object())?, member.static_property_name()?))
}
