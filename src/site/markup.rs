//! Reads the page: takes in its stylesheets, and notes its scripts, assets, handlers and ids.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use smidge_js::{Library, Script};
use smidge_page::{Node, NodeKind, Part, RawElement, Tag, TokenKind};
use smidge_source::{Place, Result, extension, is_among};

use super::entry::needs_bundling;
use super::files::{Base, is_local, is_remote};
use super::references::{self, References};
use super::{Freedom, Loader};

const CLASSIC_TYPES: &str = "text/javascript application/javascript text/ecmascript application/ecmascript \
    application/x-javascript application/x-ecmascript text/x-javascript text/x-ecmascript text/jscript text/livescript \
    text/javascript1.0 text/javascript1.1 text/javascript1.2 text/javascript1.3 text/javascript1.4 text/javascript1.5";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// A classic script that runs where it stands.
    Blocking,
    /// A classic script that runs after parsing. That is also one of the times at which `async` may run.
    Deferred,
    Module,
}

pub struct ScriptElement {
    pub script: Script,
    pub timing: Timing,
    /// Its `src`, unless it stands in the page.
    pub url: Option<String>,
    /// A deferred script that stays outside the page must run first.
    pub follows_outside_script: bool,
    /// With only the attributes that the page itself may care about.
    pub tag: Tag,
    pub span: Range<usize>,
    /// The text between its tags, if that is not its code.
    pub contents: String,
}

/// The page before its scripts are compiled. Its `Script` nodes count into `scripts`.
#[derive(Default)]
pub struct Markup {
    pub nodes: Vec<Node>,
    pub scripts: Vec<ScriptElement>,
    /// The index of the `<body>` node, and its offset in the page.
    pub body: Option<(usize, usize)>,
    /// How many `<title>` and `<template>` elements are open. What they hold does not start the body.
    head_depth: usize,
    /// A script that stays outside the page is deferred.
    defers_outside_script: bool,
}

impl Markup {
    /// Writes out the `<body>` tag where the parser would imply it, so that later steps need not know the rule.
    pub fn open_body(&mut self, offset: usize) {
        if self.body.is_none() {
            self.body = Some((self.nodes.len(), offset));
            self.nodes.push(Node { kind: NodeKind::Start(Tag::named("body")), place: None });
        }
    }

    fn push(&mut self, node: Node, offset: usize) {
        match &node.kind {
            NodeKind::End { name, .. } if is_among(name, "html head body") => return,
            NodeKind::Start(tag) if tag.name == "body" && self.body.is_none() => {
                self.body = Some((self.nodes.len(), offset))
            }
            NodeKind::Start(tag) if tag.name == "body" && tag.attributes.is_empty() => return,
            NodeKind::Start(tag) if is_among(&tag.name, "title template") => self.head_depth += 1,
            NodeKind::End { name, .. } if is_among(name, "title template") => {
                self.head_depth = self.head_depth.saturating_sub(1)
            }
            kind if self.head_depth == 0 && smidge_page::starts_body(kind) => self.open_body(offset),
            _ => {}
        }
        self.nodes.push(node);
    }
}

impl Loader<'_> {
    pub(super) fn read_markup(&mut self) -> Result<Markup> {
        let source = self.site.page.clone();
        let mut markup = Markup::default();
        let tokens = smidge_page::parse(&source)?;
        let linked = tokens.iter().filter_map(|token| match &token.kind {
            TokenKind::Plain(NodeKind::Start(tag)) if tag.name == "link" && is_always_applied(tag) => tag.get("href"),
            TokenKind::Raw { element: RawElement { tag, .. }, .. } => tag.get("src").filter(|_| tag.name == "script"),
            _ => None,
        });
        let linked: Vec<String> = linked.map(|url| self.base.name_of(url)).collect();
        for smidge_page::Token { kind, span } in tokens {
            let place = (!self.site.page_is_generated).then(|| Place { source: source.clone(), offset: span.start });
            let mut nodes = Vec::new();
            match kind {
                TokenKind::Plain(NodeKind::Start(tag)) => self.read_tag(tag, &span, &linked, &mut nodes)?,
                TokenKind::Plain(kind) => {
                    if let NodeKind::Text { text, .. } = &kind {
                        self.site.outside.texts.extend((!smidge_page::is_blank(text)).then(|| text.trim().to_owned()));
                    }
                    nodes.push(Node { kind, place: None })
                }
                TokenKind::Raw { element, inert } => self.read_raw(element, inert, &span, &mut markup, &mut nodes)?,
            }
            for node in nodes {
                markup.push(Node { place: node.place.or(place.clone()), kind: node.kind }, span.start);
            }
        }
        Ok(markup)
    }

    /// `linked` are the names of the sheets and scripts that the page links.
    fn read_tag(&mut self, tag: Tag, span: &Range<usize>, linked: &[String], nodes: &mut Vec<Node>) -> Result<()> {
        let page = self.site.page.clone();
        let href = tag.get("href").unwrap_or_default().to_owned();
        let is_sought = self.access.keeps_charset || tag.get("id").is_some();
        match tag.name.as_str() {
            // The output is ASCII or starts with a byte order mark.
            "meta" if (tag.get("charset").is_some() || tag.lists("http-equiv", "content-type")) && !is_sought => {}
            "meta" if tag.lists("http-equiv", "content-security-policy") => {
                self.warn(
                    &page,
                    span.start,
                    "dropped the Content-Security-Policy, which would block the packed script",
                );
            }
            "base" if !["", ".", "./", "/"].contains(&href.as_str()) => {
                return Err(page.error(span.start, "<base href> cannot work in a zip; write the paths in full"));
            }
            "base" if !href.is_empty() => {
                nodes.push(Node { kind: NodeKind::Start(tag.without(&["href"])), place: None })
            }
            "link"
                if is_spent_preload(&tag, linked.contains(&self.base.name_of(&href)))
                    || self.files.find(&href, &self.base).is_some_and(|it| self.files.is_excluded(&it.path)) =>
            {
                self.site.originals.edits.push((span.clone(), String::new()));
            }
            "link" if is_local(&href) && is_always_applied(&tag) && !self.access.keeps_links => {
                let missing = || page.error(span.start, format!("cannot find the stylesheet {href}"));
                let found = self.files.find(&href, &self.base).ok_or_else(missing)?;
                let rules = self.read_sheet_file(&found)?;
                let tag = Tag {
                    name: "style".to_owned(),
                    ..tag.without(&["rel", "href", "type", "crossorigin", "integrity"])
                };
                nodes.extend(element_nodes(self.read_attributes(tag, span.start)?, rules));
            }
            _ => nodes.push(Node { kind: NodeKind::Start(self.read_attributes(tag, span.start)?), place: None }),
        }
        Ok(())
    }

    fn read_raw(
        &mut self,
        element: RawElement,
        inert: bool,
        span: &Range<usize>,
        markup: &mut Markup,
        nodes: &mut Vec<Node>,
    ) -> Result<()> {
        let page = self.site.page.clone();
        let RawElement { tag, contents } = element;
        let language = tag.get("language").filter(|it| tag.name == "script" && !it.is_empty());
        let kind = tag.get("type").map(str::to_owned).or(language.map(|it| format!("text/{it}"))).unwrap_or_default();
        let kind = kind.trim_ascii().to_ascii_lowercase();
        let is_code = tag.name == "script" && (kind.is_empty() || kind == "module" || is_among(&kind, CLASSIC_TYPES));
        let is_named = tag.get("id").or(tag.get("class")).is_some();
        let is_unseen_fallback = tag.name == "noscript" && !is_named && !self.access.keeps_noscript;
        // Browsers that run modules skip the one, and browsers that run scripts skip the other.
        if (is_code && kind != "module" && tag.get("nomodule").is_some()) || is_unseen_fallback {
            nodes.push(Node { kind: NodeKind::Vacancy, place: None });
            return Ok(());
        }
        if tag.name == "script" && kind == "importmap" {
            self.site.originals.edits.push((span.clone(), String::new()));
            if is_named || self.access.keeps_import_map {
                let text = Node { kind: NodeKind::Verbatim(page.text()[contents.clone()].to_owned()), place: None };
                nodes.extend(element_nodes(self.read_attributes(tag, span.start)?, vec![text]));
            }
            return self.read_import_map(contents);
        }
        if tag.name == "style" && !tag.foreign && (kind.is_empty() || kind == "text/css") {
            let rules = self.read_sheet(&page, contents, &self.base.clone())?;
            nodes.extend(element_nodes(self.read_attributes(tag.without(&["type"]), span.start)?, rules));
            return Ok(());
        }
        let is_separate = |url| {
            !is_local(url)
                || Library::at(url).is_some()
                || self.project.config.outputs.contains_key(&self.base.name_of(url))
        };
        if is_code && !tag.foreign && !inert && !tag.get("src").is_some_and(is_separate) {
            nodes.extend(
                [NodeKind::Vacancy, NodeKind::Script(markup.scripts.len())].map(|kind| Node { kind, place: None }),
            );
            let element = self.read_script(tag, contents, span, kind == "module")?;
            markup.scripts.push(ScriptElement { follows_outside_script: markup.defers_outside_script, ..element });
            return Ok(());
        }
        let is_library = tag.get("src").is_some_and(|url| Library::at(url).is_some());
        self.site.outside.has_libraries |= is_code && is_library;
        self.site.outside.open |= (is_code && !is_library) || tag.name == "iframe";
        markup.defers_outside_script |=
            is_code && !inert && (kind == "module" || tag.get("defer").and(tag.get("src")).is_some());
        let text = &page.text()[contents];
        self.site.outside.texts.push(text.to_owned());
        let mut found = References::default();
        found.add_contents(&tag, text);
        self.site.outside.texts.extend(found.linked.clone());
        self.add_references(found, &self.base.clone())?;
        let text = Node { kind: NodeKind::Verbatim(text.replace("\r\n", "\n")), place: None };
        nodes.extend(element_nodes(self.read_attributes(tag, span.start)?, vec![text]));
        Ok(())
    }

    fn read_import_map(&mut self, contents: Range<usize>) -> Result<()> {
        let page = &self.site.page;
        let map: serde_json::Value = serde_json::from_str(&page.text()[contents.clone()])
            .map_err(|error| page.error(contents.start, format!("bad JSON in the import map: {error}")))?;
        if map["scopes"].as_object().is_some_and(|scopes| !scopes.is_empty()) {
            return Err(page.error(contents.start, "`scopes` in an import map is not supported; use `imports`"));
        }
        for (specifier, url) in map["imports"].as_object().into_iter().flatten() {
            let url = url.as_str().unwrap_or_default();
            let found = self
                .files
                .places(url, &self.base)
                .find(|place| self.project.vfs.exists(&place.path) && Library::at(url).is_none());
            let slash = if url.ends_with('/') { "/" } else { "" };
            let target = found.map_or_else(|| url.to_owned(), |found| format!("{}{slash}", found.path.display()));
            self.imports.push((specifier.clone(), target));
        }
        Ok(())
    }

    fn read_script(
        &mut self,
        tag: Tag,
        contents: Range<usize>,
        span: &Range<usize>,
        module: bool,
    ) -> Result<ScriptElement> {
        let page = self.site.page.clone();
        let between = tag.get("src").map_or("", |_| &page.text()[contents.clone()]).to_owned();
        if !smidge_page::is_blank(&between) {
            self.site.outside.texts.push(between.clone());
            let found = References { data: vec![(None, between.clone())], ..References::default() };
            self.add_references(found, &self.base.clone())?;
        }
        let (script, unchecked) = match tag.get("src") {
            None => (Script { source: page, range: contents }, false),
            Some(url) => {
                let missing = || page.error(span.start, format!("cannot find the script {url}"));
                let found = self.files.find_source(url, &self.base).ok_or_else(missing)?;
                let is_typescript = extension(&found.path).contains("ts");
                let source = if module || is_typescript {
                    self.files.text(&found.path)
                } else {
                    self.files.script(&found.path, tag.get("charset"))
                };
                (Script::whole(source?), found.aliased || is_typescript)
            }
        };
        let url = tag.get("src").map(str::to_owned);
        // The tag was written for a file that another tool makes out of this one, so it may be a module after all.
        // So may one with `import` or `export`, as Parcel allows: no browser would run that as it is.
        let marked = || self.project.config.markers().apply(&script);
        let timing =
            if module || (unchecked && needs_bundling(&marked()?)?) || (url.is_some() && has_module_syntax(&marked()?))
            {
                Timing::Module
            } else if url.is_some() && (tag.get("defer").is_some() || tag.get("async").is_some()) {
                Timing::Deferred
            } else {
                Timing::Blocking
            };
        let spent =
            ["src", "type", "defer", "async", "charset", "language", "crossorigin", "integrity", "nomodule", "onerror"];
        let tag = self.read_attributes(tag.without(&spent), span.start)?;
        Ok(ScriptElement {
            script,
            timing,
            url,
            follows_outside_script: false,
            tag,
            span: span.clone(),
            contents: between,
        })
    }

    fn read_attributes(&mut self, mut tag: Tag, offset: usize) -> Result<Tag> {
        let (page, base) = (self.site.page.clone(), self.base.clone());
        let written = tag.clone();
        for attribute in &mut tag.attributes {
            let (name, value) = (attribute.name.as_str(), attribute.value.as_str());
            let script_url =
                value.trim_ascii().split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("javascript"));
            self.site.outside.texts.extend((!name.starts_with("on")).then(|| value.to_owned()));
            if name == "id" || (name == "name" && is_among(&tag.name, "form img iframe embed object")) {
                self.site.outside.ids.insert(value.to_owned());
            } else if name.starts_with("on") {
                self.site.outside.handlers.push(value.to_owned());
            } else if let Some((_, code)) = script_url {
                self.site.outside.handlers.push(percent_decode_str(code).decode_utf8_lossy().into_owned());
            } else if name == "style" {
                attribute.rewritten = Some(self.read_style_attribute(value, offset)?);
            } else if references::is_loaded(&written, name) {
                let freedom = if references::needs_file(&written) { Freedom::Fixed } else { Freedom::Inline };
                let link = self.link(value, &base, freedom, &page, offset)?.map(Part::Url);
                if let Some(Part::Url(link)) = link.as_ref().filter(|_| written.lists("rel", "manifest")) {
                    let manifest = self.site.assets[link.asset].clone();
                    let urls = references::in_manifest(&String::from_utf8_lossy(&manifest.data));
                    self.add_urls(urls, &Base::of(&manifest.path, &manifest.name))?;
                }
                attribute.rewritten = link.map(|link| vec![link]);
                if let Some(url) = self.output_url(value) {
                    attribute.value = url;
                }
            } else if name == "srcset" && !value.contains("data:") && !is_remote(value) {
                attribute.rewritten = Some(self.link_srcset(value, offset)?);
            } else {
                let mut found = References::default();
                found.add_attribute(&written, name, value);
                self.add_references(found, &base)?;
            }
        }
        Ok(tag)
    }

    fn link_srcset(&mut self, list: &str, offset: usize) -> Result<Vec<Part>> {
        let (page, base) = (self.site.page.clone(), self.base.clone());
        let mut parts = Vec::new();
        for candidate in list.split(',').map(str::trim_ascii) {
            let (url, size) = candidate.split_at(candidate.find([' ', '\t', '\n']).unwrap_or(candidate.len()));
            let link = self.link(url, &base, Freedom::Rename, &page, offset)?;
            parts.extend((!parts.is_empty()).then(|| Part::Text(", ".to_owned())));
            parts.extend([link.map_or_else(|| Part::Text(url.to_owned()), Part::Url), Part::Text(size.to_owned())]);
        }
        Ok(parts)
    }

    /// Notes a script that may join the page at any time, with top-level names of its own.
    pub(super) fn add_late_script(&mut self, code: &str) {
        match smidge_js::classic_text(code) {
            Ok(program) => self.site.outside.scripts.push(program),
            Err(_) => self.site.outside.open = true,
        }
    }
}

fn has_module_syntax(script: &Script) -> bool {
    smidge_js::check_syntax(script, smidge_js::Goal::Classic).is_err()
        && smidge_js::check_syntax(script, smidge_js::Goal::Module).is_ok()
}

/// Whether a link only fetches ahead what the page now holds. Code may find one that has a name, and make use of it.
fn is_spent_preload(link: &Tag, is_linked_too: bool) -> bool {
    (link.lists("rel", "modulepreload")
        || link.lists("as", "script")
        || (link.lists("as", "style") || link.lists("rel", "prefetch")) && is_linked_too)
        && !link.lists("rel", "stylesheet")
        && ["onload", "id", "class"].iter().all(|name| link.get(name).is_none())
}

fn is_always_applied(link: &Tag) -> bool {
    let kind = link.get("type").unwrap_or_default().split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    link.lists("rel", "stylesheet")
        && !link.lists("rel", "alternate")
        && link.get("disabled").is_none()
        && (kind.is_empty() || is_among(&kind, "text/css text/scss"))
}

pub fn element_nodes(tag: Tag, contents: Vec<Node>) -> Vec<Node> {
    let end = Node { kind: NodeKind::End { name: tag.name.clone(), tidy: false }, place: None };
    [Node { kind: NodeKind::Start(tag), place: None }].into_iter().chain(contents).chain([end]).collect()
}
