//! Drives rolldown. Its crates keep no semver, so nothing of them leaves this file.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rolldown::{
    AttachDebugInfo, Bundler, BundlerOptions, CodeSplittingMode, CommentsOptions, ExperimentalOptions,
    GeneratedCodeOptions, InputItem, ModuleType, OutputFormat, SourceMapType, TreeshakeOptions, TsConfig,
};
use rolldown_common::{
    BundlerTransformOptions, CompilerAssumptions, ImportKind, InlineConstOption, OptimizationOption, Output,
    OutputChunk, ResolvedId, TypeScriptOptions,
};
use rolldown_error::{BuildDiagnostic, DiagnosticOptions};
use rolldown_plugin::{
    HookLoadArgs, HookLoadOutput, HookLoadReturn, HookResolveIdArgs, HookResolveIdOutput, HookResolveIdReturn,
    HookUsage, Plugin, PluginContext, PluginContextResolveOptions, SharedLoadPluginContext,
};
use smidge_source::{Error, Lines, Mapped, RawPlace, normalise, relative};

use super::imports::Imports;
use super::loader::{self, Loader, is_script};
use super::modules::Language;
use super::schedule::schedule;
use super::shake::shake;
use super::{Library, receivers};
use crate::Platform;
use crate::front::classic::defines_class_fields;
use crate::syntax::quoted;

/// The module that imports each entry in turn. It exports nothing, so the entries' exports are dropped.
const START: &str = "\0smidge";

pub(super) fn run(loader: &Arc<Loader>) -> Result<Mapped, Error> {
    let hooks = Arc::new(Hooks { loader: loader.clone(), optional: Mutex::default(), imports: Mutex::default() });
    let output = block_on(loader.room.stack_size(), async {
        Bundler::with_plugins(options(loader), vec![hooks.clone()])?.generate().await
    })?;
    let output = output.map_err(|problems| first_error(&problems.into_vec(), loader))?;
    let chunk = output.assets.iter().find_map(|asset| match asset {
        Output::Chunk(chunk) => Some(chunk),
        Output::Asset(_) => None,
    });
    let Some(chunk) = chunk else { return Ok(Mapped::default()) };
    let (code, mut places) = (mapped(chunk, loader), places_in(chunk));
    let code = code.edited_with(receivers::unmark(&code)?, &mut places);
    let optional: Vec<_> =
        places.iter().filter(|(id, _)| hooks.optional.lock().contains(id)).map(|it| it.1.clone()).collect();
    let code = code.edited_with(shake(&code, &optional)?, &mut places);
    schedule(code, &mut places, &hooks.imports.lock(), &loader.entries, loader.options.parts_entries)
}

/// rolldown parses on tokio's threads and links on rayon's. Both need stacks as deep as the code.
fn block_on<T: Send>(stack: usize, work: impl Future<Output = T> + Send) -> Result<T, Error> {
    if cfg!(target_family = "wasm") {
        return Ok(tokio::runtime::Builder::new_current_thread().build().map_err(Error::internal)?.block_on(work));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(stack).build().map_err(Error::internal)?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(2).thread_stack_size(stack).build().map_err(Error::internal)?;
    Ok(pool.install(|| runtime.block_on(work)))
}

fn options(loader: &Loader) -> BundlerOptions {
    let assigns_fields =
        !(loader.tsconfig.is_partial && defines_class_fields(Path::new(&loader.entries[0]), &loader.vfs));
    BundlerOptions {
        input: Some(vec![InputItem { name: Some("bundle".into()), import: START.into() }]),
        cwd: Some(loader.root.clone()),
        dir: Some(loader.root.display().to_string()),
        platform: Some(match loader.options.platform {
            Platform::Browser => rolldown::Platform::Browser,
            Platform::Node => rolldown::Platform::Node,
        }),
        format: Some(OutputFormat::Esm),
        sourcemap: Some(SourceMapType::Hidden),
        code_splitting: Some(CodeSplittingMode::Bool(false)),
        define: Some(loader.defines.iter().map(|(name, value)| (name.clone(), value.clone())).collect()),
        tsconfig: Some(TsConfig::Auto(!loader.tsconfig.is_partial)),
        // Both come with rewrites that change what a program does.
        treeshake: TreeshakeOptions::Boolean(false),
        optimization: Some(OptimizationOption {
            inline_const: Some(InlineConstOption::Bool(false)),
            ..Default::default()
        }),
        // What TypeScript does without a tsconfig.json: a field is an assignment in the constructor.
        transform: Some(BundlerTransformOptions {
            assumptions: Some(CompilerAssumptions {
                set_public_class_fields: Some(assigns_fields),
                ..Default::default()
            }),
            typescript: Some(TypeScriptOptions {
                remove_class_fields_without_initializer: Some(assigns_fields),
                only_remove_type_imports: loader.tsconfig.keeps_unused_imports(),
                ..Default::default()
            }),
            ..Default::default()
        }),
        minify: Some(rolldown::RawMinifyOptions::Bool(false)),
        comments: Some(CommentsOptions { legal: false, annotation: true, jsdoc: false }),
        experimental: Some(ExperimentalOptions {
            attach_debug_info: Some(AttachDebugInfo::None),
            ..Default::default()
        }),
        // These three choose the smallest helpers for `import()` and `require()`.
        generated_code: Some(GeneratedCodeOptions { symbols: false }),
        profiler_names: Some(false),
        polyfill_require: Some(false),
        ..BundlerOptions::default()
    }
}

#[derive(Debug)]
struct Hooks {
    loader: Arc<Loader>,
    /// The modules that have no side effects, by the word of their package.
    optional: Mutex<BTreeSet<String>>,
    imports: Mutex<Imports>,
}

impl Hooks {
    /// A package that says it has no side effects does not mean its entry or its stylesheets.
    fn is_optional(&self, id: &str, resolved: &ResolvedId) -> bool {
        let has_effects = resolved
            .package_json
            .as_ref()
            .and_then(|package| package.check_side_effects_for(&relative(package.realpath().parent()?, Path::new(id))));
        has_effects == Some(false) && is_script(Path::new(id)) && !self.loader.entries.iter().any(|entry| entry == id)
    }
}

impl Plugin for Hooks {
    fn name(&self) -> Cow<'static, str> {
        "smidge".into()
    }

    fn register_hook_usage(&self) -> HookUsage {
        HookUsage::ResolveId | HookUsage::Load
    }

    async fn resolve_id(&self, context: &PluginContext, args: &HookResolveIdArgs<'_>) -> HookResolveIdReturn {
        let (loader, specifier) = (&self.loader, args.specifier);
        let Some(importer) = args.importer.filter(|importer| *importer != START) else {
            return Ok(Some(HookResolveIdOutput::from_id(specifier)));
        };
        let fail = |cause: &str| Err(loader.fail_import(importer, specifier, cause).into());
        let specifier = &loader::without_scheme(loader.mapped_from(Path::new(importer), specifier));
        if specifier.starts_with("data:")
            || specifier.starts_with("@oxc-project/runtime")
            || specifier.starts_with('\0')
        {
            return Ok(None);
        }
        let external =
            |id: &str| HookResolveIdOutput { external: Some(true.into()), ..HookResolveIdOutput::from_id(id) };
        if let Some(library) = Library::at(specifier) {
            return Ok(Some(external(&library.url)));
        }
        if specifier.contains("://") {
            return fail("js13k allows no code from the network, but for the WebXR libraries that it hosts");
        }
        let (name, query) = specifier.split_once('?').unwrap_or((specifier, ""));
        // A file's name may hold a `#`, and a package's own imports start with one.
        let (name, query) =
            name.rsplit_once('#').filter(|(start, _)| is_script(Path::new(start))).unwrap_or((name, query));
        let left_to_node = |name: &str| {
            let is_own = loader.module(importer).is_some();
            loader.state().needs_node |= is_own;
            external(name)
        };
        if name.starts_with("node:") {
            return match loader.options.platform {
                Platform::Node => Ok(Some(left_to_node(name))),
                Platform::Browser => fail("Node's modules do not exist in a browser"),
            };
        }
        let suffix = loader::suffix_for(query);

        let site_paths = loader.places(name).into_iter().map(|path| path.display().to_string());
        let mut cause = None;
        for candidate in site_paths.chain(loader::spellings(name)) {
            let options = PluginContextResolveOptions { import_kind: args.kind, ..Default::default() };
            match context.resolve(&candidate, Some(importer), Some(options)).await? {
                Ok(resolved) => {
                    let path = loader.aliased(Path::new(resolved.id.as_str()), Some(importer));
                    let is_for_plugin = |part: &str| part.starts_with(char::is_alphabetic) && !part.contains('=');
                    if suffix.is_empty() && query.split('&').any(is_for_plugin) && !is_script(path) {
                        return fail("only a plugin knows that query; build with Vite and smidge's plugin for it");
                    }
                    let id = format!("{}{suffix}", path.display());
                    let id = if loader.runs_as_module(&id, importer, args.specifier) { id + "?module" } else { id };
                    let id = loader.copy_for(id, query);
                    if self.is_optional(&id, &resolved) {
                        self.optional.lock().insert(id.clone());
                    }
                    if args.kind == ImportKind::DynamicImport {
                        self.loader.state().imported_late.insert(id.clone());
                    }
                    match args.kind {
                        ImportKind::Import => {
                            self.imports.lock().edges.entry(importer.into()).or_default().insert(id.clone())
                        }
                        _ => self.imports.lock().on_demand.insert(id.clone()),
                    };
                    return Ok(Some(HookResolveIdOutput {
                        id: id.into(),
                        ..HookResolveIdOutput::from_resolved_id(resolved)
                    }));
                }
                Err(oxc_resolver::ResolveError::Builtin { .. }) => return Ok(Some(left_to_node(name))),
                Err(oxc_resolver::ResolveError::NotFound(_)) => {}
                Err(oxc_resolver::ResolveError::Json(error)) => {
                    cause = Some(format!("{} is no JSON in UTF-8: {}", error.path.display(), error.message))
                }
                Err(other) => cause = cause.or(Some(other.to_string())),
            }
        }
        match cause {
            // Libraries try `require` for what they can do without.
            None if args.kind == ImportKind::Require
                && !name.starts_with('.')
                && loader.may_lack_packages(importer) =>
            {
                Ok(None)
            }
            None if name.starts_with(['.', '/']) => fail("there is no such file"),
            None => fail(
                "there is no such package in node_modules, and no such path in tsconfig.json; install it, or list it under [imports] or [globals] in smidge.toml",
            ),
            Some(cause) => fail(&cause),
        }
    }

    async fn load(&self, _: SharedLoadPluginContext, args: &HookLoadArgs<'_>) -> HookLoadReturn {
        let loader = &self.loader;
        let module = |code: &str, module_type| {
            Ok(Some(HookLoadOutput { code: code.into(), module_type: Some(module_type), ..Default::default() }))
        };
        if args.id == START {
            let code: String = loader.entries.iter().map(|id| format!("import {};", quoted(id))).collect();
            return module(&code, ModuleType::Js);
        }
        if !Path::new(args.id).is_absolute() {
            return Ok(None);
        }
        let (code, language) = loader.load(args.id)?;
        let module_type = match language {
            Language::JavaScript => ModuleType::Js,
            Language::TypeScript => ModuleType::Ts,
            Language::Jsx => ModuleType::Jsx,
            Language::Tsx => ModuleType::Tsx,
            Language::Json => ModuleType::Json,
        };
        module(&code.text, module_type)
    }
}

/// The id of each module, and where its code stands in the chunk, in order.
fn places_in(chunk: &OutputChunk) -> Vec<(String, Range<usize>)> {
    let (mut places, mut done) = (Vec::new(), 0);
    for (id, rendered) in chunk.modules.keys.iter().zip(&chunk.modules.values) {
        let text = rendered.code().unwrap_or_default();
        let Some(start) = chunk.code[done..].find(text.trim()).map(|offset| done + offset) else { continue };
        done = start + text.trim().len();
        places.push((id.as_str().to_owned(), start..done));
    }
    places
}

/// The chunk's text, mapped through the modules back to their files.
fn mapped(chunk: &OutputChunk, loader: &Loader) -> Mapped {
    let mut code = Mapped::generated(chunk.code.clone());
    let mut marks = Vec::new();
    if let Some(map) = &chunk.map {
        let modules: Vec<_> = map
            .get_sources()
            .map(|name| {
                let module = loader.module(&id_of(name, loader))?;
                Some((code.adopt(module.sources.first()?), Lines::of(&module.text), module))
            })
            .collect();
        let lines = Lines::of(&chunk.code);
        for token in map.get_tokens() {
            let place = token.get_source_id().and_then(|index| {
                let (source, lines, module) = modules.get(index as usize)?.as_ref()?;
                let place = module.place(lines.offset(token.get_src_line(), token.get_src_col()))?;
                Some(RawPlace { source: *source, ..place })
            });
            marks
                .push((chunk.code.floor_char_boundary(lines.offset(token.get_dst_line(), token.get_dst_col())), place));
        }
    }
    // rolldown keeps no positions in JSON, so such a module is found by its text and mapped as a whole.
    for (id, rendered) in chunk.modules.keys.iter().zip(&chunk.modules.values).filter(|(id, _)| id.ends_with(".json")) {
        let start = rendered.code().and_then(|text| chunk.code.find(text.trim()).filter(|_| !text.trim().is_empty()));
        if let (Some(start), Some(module)) = (start, loader.module(id)) {
            marks.push((start, Some(RawPlace { source: code.adopt(&module.sources[0]), offset: 0 })));
        }
    }
    marks.sort_by_key(|&(start, _)| start);
    marks.into_iter().for_each(|(start, place)| code.mark(start, place));
    code
}

/// The id of the module that rolldown calls `name`, which is a path from the root.
fn id_of(name: &str, loader: &Loader) -> String {
    normalise(&loader.root.join(name)).display().to_string()
}

fn first_error(problems: &[BuildDiagnostic], loader: &Loader) -> Error {
    let options = DiagnosticOptions { cwd: loader.root.clone() };
    let errors = problems.iter().map(|problem| {
        let message = problem.to_message_with(&options);
        let located =
            problem.to_diagnostic_with(&options).get_primary_location().and_then(|(file, line, column, _)| {
                let module = loader.module(&id_of(&file, loader))?;
                let offset = Lines::of(&module.text).offset(line as u32 - 1, column as u32);
                Some(module.error(offset, &message))
            });
        located.unwrap_or_else(|| Error::new(message))
    });
    errors.min_by_key(Error::to_string).unwrap_or_else(|| Error::internal("the bundler failed without a reason"))
}
