//! Lays the page out for the packer: which text it packs, how that text is launched, and what stays around it.

use percent_encoding::utf8_percent_encode;
use smidge_js::Program;
use smidge_pack::{Globals, Job, Launch, MAX_TEXT_BYTES, Measure};
use smidge_page::quote::{self, BYTE_ORDER_MARK, Charset};
use smidge_page::{Node, NodeKind, Part, Printer};
use smidge_source::{Mapped, fits_inline};

use super::artefact::Format;
use super::choices::{Layout, PageChoices};
use super::globals::{Scope, strict_directive};
use super::scripts::Minified;
use crate::project::transformation::Transformation;
use crate::site::Site;

/// The output file under given choices, before any of it is packed.
#[derive(Default)]
pub struct Draft {
    pub before: Mapped,
    /// What is packed; the whole file when nothing is.
    pub text: Mapped,
    pub after: Mapped,
    /// `None` when nothing is packed.
    pub launch: Option<Launch>,
    /// The letters that a dirty decoder must avoid; `None` for a clean one.
    pub avoid: Option<String>,
    /// Browsers count positions from the start of this script, not of `text`.
    pub counted_from: Option<Program>,
}

impl Draft {
    pub fn job(&self) -> Option<Job<'_>> {
        Some(Job {
            text: &self.text.text,
            launch: self.launch?,
            globals: Globals::avoiding(self.avoid.as_deref()),
            measure: Measure::Deflated,
            before: &self.before.text,
            after: &self.after.text,
        })
    }

    /// The whole file, if nothing is packed.
    pub fn file(&self) -> String {
        [&*self.before.text, &self.text.text, &self.after.text].concat()
    }
}

pub struct Drafter<'a> {
    pub site: &'a Site,
    pub nodes: &'a [Node],
    pub needs_parser: &'a [bool],
    pub format: Format,
    /// The page must be read as UTF-8 even where it is all ASCII.
    pub must_mark: bool,
    pub scripts: &'a [Minified],
    pub urls: &'a [String],
}

impl Drafter<'_> {
    pub fn draft(&self, choices: &PageChoices) -> Option<Draft> {
        let mut draft = match choices.layout {
            Layout::Plain => self.plain(),
            _ if !self.site.project.config.allows(Transformation::Packing) => return None,
            Layout::Script => {
                self.script(choices.wrapped).or_else(|| self.script_element().filter(|_| !choices.wrapped))?
            }
            Layout::Prelude | Layout::Page if self.site.shows_decoder => return None,
            Layout::Prelude => self.prelude(choices.wrapped)?,
            Layout::Page if choices.wrapped => return None,
            Layout::Page => self.page()?,
        };
        if self.format == Format::Js {
            // The page that will load it is not known.
            (draft.before, draft.after, draft.avoid) = (Mapped::default(), Mapped::default(), None);
        }
        let clear =
            [&*draft.before.text, &draft.after.text, if draft.launch.is_none() { &draft.text.text } else { "" }];
        if !clear.iter().all(|text| text.is_ascii()) || (self.format != Format::Js && self.must_mark) {
            let before = std::mem::take(&mut draft.before);
            draft.before.push(BYTE_ORDER_MARK, None);
            draft.before.append(&before);
        }
        (draft.launch.is_none() || draft.text.text.len() <= MAX_TEXT_BYTES).then_some(draft)
    }

    fn plain(&self) -> Draft {
        let mut text = self.print(self.nodes);
        if self.format == Format::Js {
            text = match self.script_nodes().collect::<Vec<_>>()[..] {
                [] => Mapped::default(),
                [(_, only)] => self.scripts[only].program.mapped().clone(),
                _ => written(&text),
            };
        }
        Draft { text, ..Draft::default() }
    }

    fn script(&self, wrapped: bool) -> Option<Draft> {
        let (position, index) = self.largest_script()?;
        let script = &self.site.scripts[index];
        let is_alone = self.script_nodes().count() == 1;
        if script.external || script.tag.get("type").is_some() || (self.format == Format::Js && !is_alone) {
            return None;
        }
        let evaluated = self.scope().may_eval(index);
        // The element that a decoder makes is not the one that the parser is at.
        if !evaluated && (wrapped || self.needs_parser[index]) {
            return None;
        }
        let mut before = self.print(&self.nodes[..position]);
        before.push(&smidge_page::start_tag(&script.tag), None);
        let mut after = Mapped::generated("</script>");
        after.append(&self.print(&self.nodes[position + 1..]));
        Some(Draft {
            before,
            text: self.code(index, wrapped)?,
            after,
            launch: Some(if evaluated { Launch::Eval } else { Launch::Script }),
            avoid: self.scope().letters_in_use(evaluated.then_some((index, wrapped)), is_alone),
            counted_from: None,
        })
    }

    /// For a script that needs the parser or its own kind of element: the decoder's element gives way to it.
    fn script_element(&self) -> Option<Draft> {
        let (position, index) = self.largest_script().filter(|_| self.format != Format::Js)?;
        let mut before = self.print(&self.nodes[..position]);
        before.push("<script>document.currentScript.remove();", None);
        let mut after = Mapped::generated("</script>");
        after.append(&self.print(&self.nodes[position + 1..]));
        let is_alone = self.script_nodes().count() == 1;
        Some(Draft {
            before,
            text: self.element(index),
            after,
            launch: Some(Launch::Write),
            avoid: self.scope().letters_in_use(None, is_alone),
            counted_from: Some(self.scripts[index].program.clone()),
        })
    }

    fn prelude(&self, wrapped: bool) -> Option<Draft> {
        let (doctype, rest) = self.split_doctype();
        let (Node { kind: NodeKind::Script(index), .. }, markup) = rest.split_last()? else { return None };
        let Minified { program, global_names, .. } = &self.scripts[*index];
        // The script's element ends up in the head, and its declarations are hoisted above the markup.
        let is_movable = self.script_nodes().count() == 1
            && self.site.scripts[*index].tag.attributes.is_empty()
            && !(self.needs_parser[*index] || self.site.observers.sees_scripts().is_some() || self.site.outside.open)
            && !self.site.outside.has_libraries
            && !global_names.declared.contains_key("document");
        if markup.is_empty() || markup.iter().any(holds_up_scripts) || !is_movable || !self.scope().may_eval(*index) {
            return None;
        }
        let mut text = Mapped::default();
        if let Some(directive) = strict_directive(program.text()) {
            text.push(&format!("{directive};"), None);
        }
        text.append(&written(&self.print(markup)));
        text.push(";", None);
        text.append(&self.code(*index, wrapped)?);
        let avoid = self.scope().letters_in_use(Some((*index, wrapped)), true);
        Some(Draft { avoid, ..self.behind(doctype, text, Launch::Eval) })
    }

    fn page(&self) -> Option<Draft> {
        // Written scripts run inside the decoder's, so no promise's callback can run until all is written. A module waits
        // for that anyway.
        let last = self.nodes.iter().rposition(|node| !matches!(node.kind, NodeKind::End { .. })).unwrap_or(0);
        let holds_up_callback = |(position, index): (usize, usize)| {
            position < last
                && self.site.scripts[index].tag.get("type") != Some("module")
                && self.site.analysis.queues_microtask(index)
        };
        let verbatim_holds_up = self.nodes.iter().position(is_verbatim_script).is_some_and(|position| {
            let (compiled, others) = (self.site.scripts.len(), self.site.outside.scripts.len());
            position + 1 < last && (compiled..compiled + others).any(|index| self.site.analysis.queues_microtask(index))
        });
        // An empty frame loads at once, and its handler may leave a callback too.
        let frame = self
            .nodes
            .iter()
            .position(|node| node.starts("iframe") && node.tag().is_some_and(|it| it.get("onload").is_some()));
        if self.script_nodes().any(holds_up_callback)
            || verbatim_holds_up
            || frame.is_some_and(|position| position < last)
        {
            return None;
        }
        let (doctype, rest) = self.split_doctype();
        let is_script = |node: &Node| matches!(node.kind, NodeKind::Script(_)) || is_verbatim_script(node);
        let writes_sheet =
            |node: &Node| matches!(node.kind, NodeKind::Script(it) if self.site.writes_sheets && self.needs_parser[it]);
        if rest.iter().skip_while(|node| !holds_up_scripts(node) && !writes_sheet(node)).skip(1).any(is_script) {
            return None;
        }
        Some(Draft {
            avoid: self.scope().letters_in_use(None, true),
            counted_from: self.largest_script().map(|(_, index)| self.scripts[index].program.clone()),
            ..self.behind(doctype, self.print(rest), Launch::Write)
        })
    }

    /// A page of nothing but the doctype and the decoder. A written doctype would come too late to end quirks mode.
    fn behind(&self, doctype: &[Node], text: Mapped, launch: Launch) -> Draft {
        let mut before = self.print(doctype);
        before.push("<script>", None);
        Draft { before, text, after: Mapped::generated("</script>"), launch: Some(launch), ..Draft::default() }
    }

    fn split_doctype(&self) -> (&[Node], &[Node]) {
        self.nodes.split_at(self.nodes.iter().take_while(|node| matches!(node.kind, NodeKind::Doctype(_))).count())
    }

    fn scope(&self) -> Scope<'_> {
        Scope { scripts: self.scripts, reach: self.site.analysis.reach() }
    }

    /// The position of each script among the nodes, and its index.
    fn script_nodes(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.filter_map(
            |(position, node)| if let NodeKind::Script(index) = node.kind { Some((position, index)) } else { None },
        )
    }

    fn largest_script(&self) -> Option<(usize, usize)> {
        self.script_nodes().max_by_key(|&(_, index)| self.scripts[index].program.text().len())
    }

    fn code(&self, index: usize, wrapped: bool) -> Option<Mapped> {
        let program = &self.scripts[index].program;
        if !wrapped {
            return Some(program.mapped().clone());
        }
        let mut code = Mapped::generated("(()=>{");
        code.append(program.mapped());
        code.push("})()", None);
        self.scope().may_wrap(index).then_some(code)
    }

    fn print(&self, nodes: &[Node]) -> Mapped {
        let element = |index| self.element(index);
        Printer { urls: self.urls, script: &element }.print(nodes)
    }

    fn element(&self, index: usize) -> Mapped {
        let (script, program) = (&self.site.scripts[index], &self.scripts[index].program);
        let mut element = Mapped::generated(smidge_page::start_tag(&script.tag).strip_suffix('>').unwrap_or_default());
        if script.external || !fits_inline(program.text()) {
            element.push(" src=\"data:text/javascript;charset=utf-8,", None);
            let escape = |text: &str| utf8_percent_encode(text, quote::URL_IN_ATTRIBUTE).to_string();
            element.append_escaped(program.mapped(), escape);
            element.push("\">", None);
            element.push(&script.contents, None);
        } else {
            element.push(">", None);
            element.append(program.mapped());
        }
        element.push("</script>", None);
        element
    }
}

/// The start of an inline script that ships as it was written.
fn is_verbatim_script(node: &Node) -> bool {
    node.tag().is_some_and(|tag| tag.name == "script" && tag.get("src").or(tag.get("type")).is_none())
}

/// A script element waits for the stylesheets above it. Code that has written them itself does not.
fn holds_up_scripts(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Start(tag) => tag.name == "link" && tag.lists("rel", "stylesheet"),
        NodeKind::Css(parts) => {
            parts.iter().any(|part| matches!(part, Part::Text(text) if text.to_ascii_lowercase().contains("@import")))
        }
        _ => false,
    }
}

/// A statement that writes `markup`. As a tag, `write` gets an array of the one string, which it reads as that string.
fn written(markup: &Mapped) -> Mapped {
    let mut statement = Mapped::generated("document.write`");
    statement.append_escaped(markup, |text| quote::js_escape(text, '`', Charset::Utf8, false));
    statement.push("`", None);
    statement
}
