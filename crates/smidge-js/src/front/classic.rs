//! Prepares classic scripts. They never go through the bundler, which would make them strict and private.

use std::collections::BTreeSet;
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::{Statement, VariableDeclarationKind};
use oxc::codegen::CodegenOptions;
use oxc::semantic::SemanticBuilder;
use oxc::transformer::{TransformOptions, Transformer};
use oxc::transformer_plugins::{ReplaceGlobalDefines, ReplaceGlobalDefinesConfig};
use smidge_source::{Error, Mapped, Vfs, normalise};

use crate::depth::Depth;
use crate::front::ambient::Ambient;
use crate::front::enums::Evaluation;
use crate::front::fields;
use crate::front::namespaces::{self, Exports};
use crate::front::tsconfig::{Tsconfig, tsconfig_of};
use crate::script::is_typescript;
use crate::{Defines, Goal, Platform, Program, Script, syntax};

/// Prepares one classic script: strips TypeScript's types and applies `defines`.
pub fn classic(script: &Script, defines: &Defines, vfs: &Vfs) -> Result<Program, Error> {
    prepare(script, &Exports::new(), &ambient(std::slice::from_ref(script), vfs)?, defines, vfs)
}

/// The same for the scripts of one page, whose TypeScript namespaces are shared.
pub fn classics(scripts: &[Script], defines: &Defines, vfs: &Vfs) -> Result<Vec<Program>, Error> {
    let mut exports = Exports::new();
    for script in scripts.iter().filter(|script| is_typescript(script.source.path())) {
        syntax::measure(script)?.run(|| {
            let allocator = Allocator::default();
            let tree = syntax::parse(&allocator, script.text(), script.source_type(Goal::Classic)).program;
            namespaces::add_exports(&syntax::analyse(&tree), &script.mapped(), &mut exports)
        })?;
    }
    let ambient = ambient(scripts, vfs)?;
    scripts.iter().map(|script| prepare(script, &exports, &ambient, defines, vfs)).collect()
}

/// Of the folder that holds all the TypeScript among them, or its `tsconfig.json`.
fn ambient(scripts: &[Script], vfs: &Vfs) -> Result<Ambient, Error> {
    let paths = scripts.iter().map(|script| script.source.path()).filter(|path| is_typescript(path));
    let absolute = |path: &Path| std::path::absolute(path).ok().map(|it| normalise(&it));
    let files: Vec<_> = paths.filter_map(|path| tsconfig_of(path, vfs).or_else(|| Some(path.to_owned()))).collect();
    let Some(first) = files.first() else { return Ok(Ambient::default()) };
    let first = Path::new(".").join(first);
    let holds_all = |folder: &&Path| {
        let folder = absolute(folder).unwrap_or_default();
        files.iter().all(|file| absolute(file).is_some_and(|it| it.starts_with(&folder)))
    };
    let folder = first.ancestors().skip(1).filter(|it| !it.as_os_str().is_empty()).find(holds_all);
    Ambient::under(folder.or(first.parent()).unwrap_or(&first), vfs)
}

fn prepare(
    script: &Script,
    exports: &Exports,
    ambient: &Ambient,
    defines: &Defines,
    vfs: &Vfs,
) -> Result<Program, Error> {
    let depth = syntax::measure(script)?;
    check_defines(defines)?;
    let code = depth.run(|| {
        let source_type = script.source_type(Goal::Classic);
        syntax::parse_script(&Allocator::default(), script, source_type)?;
        let mut code = script.mapped();
        if source_type.is_typescript() {
            let allocator = Allocator::default();
            let tree = syntax::parse(&allocator, &code.text, source_type).program;
            let semantic = syntax::analyse(&tree);
            let edits = Evaluation::with_local_enums(&semantic, &|path| ambient.values.get(path)?.clone()).edits;
            code = code.edited([edits, fields::edits(&semantic)].concat());
            let tree = syntax::parse(&allocator, &code.text, source_type).program;
            code = code.edited(ambient.edits(&syntax::analyse(&tree)));
            let tree = syntax::parse(&allocator, &code.text, source_type).program;
            let edits = namespaces::edits(&syntax::analyse(&tree), &code, exports.clone())?;
            code = code.edited(edits);
        }
        if code.text.starts_with("#!") {
            // It is only a comment at the very start, and this script may come to follow another.
            code.text.replace_range(..2, "//");
        }
        if source_type.is_typescript() || !defines.is_empty() {
            compile(script, &code, ambient, defines, vfs)
        } else {
            Ok(code)
        }
    })?;
    Program::new(code, Goal::Classic, Platform::Browser).without_decorators()
}

/// A script or module that ships as it is, for the analysis to read.
pub fn unbundled(script: &Script) -> Result<Program, Error> {
    let goal = if syntax::is_module(script)? { Goal::Module } else { Goal::Classic };
    Ok(Program::new(script.mapped(), goal, Platform::Browser))
}

fn compile(script: &Script, code: &Mapped, ambient: &Ambient, defines: &Defines, vfs: &Vfs) -> Result<Mapped, Error> {
    let (allocator, path) = (Allocator::default(), script.source.path());
    let mut tree = syntax::parse(&allocator, &code.text, script.source_type(Goal::Classic)).program;
    let mut all_defines = Defines::new();
    if is_typescript(path) {
        all_defines = ambient.defines();

        let mut options = TransformOptions::default();
        let assigns_fields = !defines_class_fields(path, vfs);
        options.typescript.remove_class_fields_without_initializer = assigns_fields;
        options.assumptions.set_public_class_fields = assigns_fields;
        let scoping = SemanticBuilder::new().with_enum_eval(true).build(&tree).semantic.into_scoping();
        let namespace = |statement: &Statement<'_>| match statement {
            Statement::TSNamespaceDeclaration(it) => Some(it.id.name.to_string()),
            _ => None,
        };
        let namespaces: BTreeSet<String> = tree.body.iter().filter_map(namespace).collect();
        let problems = Transformer::new(&allocator, path, &options).build_with_scoping(scoping, &mut tree).diagnostics;
        if let Some(problem) = problems.errors().next() {
            return Err(code.error(syntax::offset_of(problem), syntax::describe(problem)));
        }
        // oxc writes `let`, which would keep another script from opening the same namespace.
        for statement in &mut tree.body {
            if let Statement::VariableDeclaration(it) = statement
                && syntax::declared_names(it).any(|name| namespaces.contains(name.name.as_str()))
            {
                it.kind = VariableDeclarationKind::Var;
            }
        }
    }
    all_defines.extend(defines.clone());
    let scoping = SemanticBuilder::new().build(&tree).semantic.into_scoping();
    let replaced = ReplaceGlobalDefines::new(&allocator, configuration(&all_defines)?).build(scoping, &mut tree);
    if !replaced.changed && !is_typescript(path) {
        return Ok(code.clone());
    }
    Ok(syntax::print(code, &tree, CodegenOptions { indent_width: 0, ..CodegenOptions::default() }, None))
}

/// Whether the `tsconfig.json` of `file` asks that `speed: number;` in a class creates a property.
pub(crate) fn defines_class_fields(file: &Path, vfs: &Vfs) -> bool {
    let resolver = oxc_resolver::Resolver::new(oxc_resolver::ResolveOptions::default());
    let whole = tsconfig_of(file, vfs).and_then(|path| resolver.resolve_tsconfig(path).ok());
    let options = whole.map(|whole| whole.compiler_options.clone()).unwrap_or_else(|| {
        let (partial, mut options) =
            (Tsconfig::of(file, vfs).unwrap_or_default(), oxc_resolver::CompilerOptions::default());
        options.use_define_for_class_fields = partial.option(|it| it.use_define_for_class_fields);
        options.target = partial.option(|it| it.target.clone());
        options
    });
    let is_recent = |target: &String| {
        let target = target.to_ascii_lowercase();
        target == "esnext" || target.trim_start_matches("es").parse().is_ok_and(|year: u32| year >= 2022)
    };
    options.use_define_for_class_fields.unwrap_or_else(|| options.target.as_ref().is_some_and(is_recent))
}

/// Names the define whose key is not a name, or whose value is not an expression.
pub(crate) fn check_defines(defines: &Defines) -> Result<(), Error> {
    for (name, value) in defines {
        let bad = |cause: &str| Error::new(format!("cannot define {name} as `{value}`: {cause}"));
        Depth::within_limits(value).map_err(|(_, limit)| bad(limit))?.run(|| {
            let problems = ReplaceGlobalDefinesConfig::new(&[(name, value)]).err().unwrap_or_default();
            problems.first().map_or(Ok(()), |problem| Err(bad(&problem.message)))
        })?;
    }
    Ok(())
}

fn configuration(defines: &Defines) -> Result<ReplaceGlobalDefinesConfig, Error> {
    let pairs: Vec<_> = defines.iter().collect();
    ReplaceGlobalDefinesConfig::new(&pairs).map_err(|problems| Error::internal(format!("bad defines: {problems:?}")))
}
