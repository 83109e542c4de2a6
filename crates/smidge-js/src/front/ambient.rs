//! The members of the global `const enum`s in a project's TypeScript. Nothing imports them and no code need define
//! them, so their uses are replaced like defines.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc::allocator::Allocator;
use oxc::semantic::Semantic;
use oxc::span::{GetSpan, SourceType};
use oxc::syntax::identifier::is_identifier_name;
use smidge_source::{Edit, Error, Source, Vfs, file_name};

use crate::front::constant::Constant;
use crate::front::enums::{Evaluation, Values, dotted_path};
use crate::script::is_declarations;
use crate::{Defines, Script, syntax};

/// Ends the search early when a lone script lies in a folder that is not a project, such as a home folder.
const MAX_FOLDERS: usize = 2000;
/// An enum may build on one in a later file, so each round can settle more.
const MOST_ROUNDS: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Ambient {
    /// The code of each member's value, by its path.
    members: BTreeMap<String, String>,
    /// Every global constant and member that the files agree on.
    pub values: Values,
    /// The files that hold the enums.
    pub files: Vec<PathBuf>,
}

/// For each path, the values that files give it.
type Claims<'s> = BTreeMap<String, Vec<(Constant, &'s Path)>>;

#[derive(Default)]
struct Round<'s> {
    globals: Claims<'s>,
    /// Each member of a global `const enum`, with whether one of its declarations makes no code.
    inlined: BTreeMap<String, bool>,
    /// Those in the ambient namespaces of modules, which the bundler does not inline.
    private: Claims<'s>,
    is_complete: bool,
}

impl Ambient {
    pub fn under(folder: &Path, vfs: &Vfs) -> Result<Self, Error> {
        let mut sources = Vec::new();
        for path in typescript_files(folder, vfs) {
            // A `.ts` that is no text is a video, and a source that cannot be read is reported where it is needed.
            match vfs.text(&path) {
                Err(_) if !is_declarations(&path) => {}
                source => sources.push(source?),
            }
        }
        let (mut values, mut round) = (Values::new(), Round::default());
        for _ in 0..MOST_ROUNDS * usize::from(sources.iter().any(|it| it.text().contains("enum"))) {
            round = Round::of(&sources, &values)?;
            let agreed = round.globals.iter().map(|(path, claims)| (path.clone(), agreed(claims)));
            if std::mem::replace(&mut values, agreed.collect()) == values || round.is_complete {
                break;
            }
        }
        let (mut members, mut files) = (BTreeMap::new(), BTreeSet::new());
        let global =
            round.inlined.iter().filter_map(|(path, &is_ambient)| Some((path, round.globals.get(path)?, is_ambient)));
        let private = round.private.iter().filter(|(path, _)| !round.globals.contains_key(*path));
        for (path, claims, is_ambient) in global.chain(private.map(|(path, claims)| (path, claims, true))) {
            match agreed(claims) {
                Some(value) => _ = members.insert(path.clone(), value.to_code()),
                None if is_ambient => refuse_use(path, claims, &sources)?,
                None => {}
            }
            files.extend(claims.iter().filter(|_| is_ambient).map(|(_, file)| file.to_path_buf()));
        }
        Ok(Self { members, values, files: files.into_iter().collect() })
    }

    pub fn defines(&self) -> Defines {
        let nameable = self.members.iter().filter(|(path, _)| path.split('.').all(is_identifier_name));
        nameable.map(|(path, code)| (path.clone(), code.clone())).collect()
    }

    /// For the uses that no define reaches: of a name in quotes, or of a namespace that the script opens too.
    pub fn edits(&self, semantic: &Semantic<'_>) -> Vec<Edit> {
        let scoping = semantic.scoping();
        let is_script = !semantic.nodes().program().body.iter().any(|it| it.is_module_declaration());
        let is_global = |symbol| {
            is_script
                && scoping.symbol_scope_id(symbol) == scoping.root_scope_id()
                && scoping.symbol_flags(symbol).is_value_module()
        };
        let uses = semantic.nodes().iter().filter(|_| !self.members.is_empty()).filter_map(|node| {
            let member = node.kind().as_member_expression_kind()?;
            let path = format!("{}.{}", dotted_path(member.object())?, member.static_property_name()?);
            let mut head = member.object();
            while let Some(inner) = head.as_member_expression() {
                head = inner.object();
            }
            let symbol = syntax::variable_of(head, scoping);
            let around = semantic.nodes().ancestor_kinds(node.id()).filter_map(|it| it.as_ts_namespace_declaration());
            let around: Vec<&str> =
                around.filter(|_| is_script && symbol.is_none()).map(|it| it.id.name.as_str()).collect();
            let within =
                |skipped: usize| around[skipped..].iter().fold(path.clone(), |rest, it| format!("{it}.{rest}"));
            let (whole, code) = (0..=around.len()).find_map(|skipped| self.members.get_key_value(&within(skipped)))?;
            let is_missed = symbol.map_or(*whole != path || !path.split('.').all(is_identifier_name), is_global);
            is_missed
                .then(|| (syntax::range(node.span()), format!("{}({code})", syntax::guard_statement(node, semantic))))
        });
        uses.collect()
    }
}

impl<'s> Round<'s> {
    fn of(sources: &'s [Arc<Source>], known: &Values) -> Result<Self, Error> {
        let mut round = Self { is_complete: true, ..Self::default() };
        for source in sources.iter().filter(|it| it.text().contains("enum") || it.text().contains("const")) {
            // One that is past a limit is reported where it is needed.
            let Ok(depth) = syntax::measure(&Script::whole(source.clone())) else { continue };
            depth.run(|| {
                let allocator = Allocator::default();
                let source_type = if is_declarations(source.path()) { SourceType::d_ts() } else { SourceType::ts() };
                let outside = |path: &str| known.get(path)?.clone();
                let found = Evaluation::of(&syntax::parse(&allocator, source.text(), source_type).program, &outside);
                let claim = |claims: &mut Claims<'s>, path: &String| {
                    let value = found.values[path].clone();
                    value.into_iter().for_each(|it| claims.entry(path.clone()).or_default().push((it, source.path())));
                };
                found.globals.iter().for_each(|path| claim(&mut round.globals, path));
                for (path, setting) in &found.inlined {
                    if setting.is_global {
                        *round.inlined.entry(path.clone()).or_default() |= setting.is_ambient;
                    } else if setting.is_ambient && path.matches('.').count() > 1 {
                        claim(&mut round.private, path);
                    }
                }
                round.is_complete &= found.is_complete || found.globals.is_empty();
                Ok(())
            })?;
        }
        Ok(round)
    }
}

fn agreed(claims: &[(Constant, &Path)]) -> Option<Constant> {
    claims.first().map(|(value, _)| value.clone()).filter(|value| claims.iter().all(|(other, _)| other == value))
}

/// Nothing tells which of two declarations is meant.
fn refuse_use(path: &str, claims: &[(Constant, &Path)], sources: &[Arc<Source>]) -> Result<(), Error> {
    let end = path.rmatch_indices('.').nth(1).map_or(path, |(dot, _)| &path[dot + 1..]);
    let Some((user, offset)) = sources.iter().find_map(|it| Some((it, it.text().find(end)?))) else { return Ok(()) };
    let files: Vec<String> = claims.iter().map(|(_, file)| file.display().to_string()).collect();
    Err(user.error(offset, format!("{} give {path} different values; remove one", files.join(" and "))))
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
