//! Lays the page out for the packer: which text it packs, how that text is launched, and what stays around it.

use std::sync::Arc;

use percent_encoding::utf8_percent_encode;
use smidge_js::Program;
use smidge_pack::{Globals, Job, Launch, MAX_TEXT_BYTES, Measure};

use super::choices::{Layout, PageChoices};
use super::globals::{Scope, strict_directive};
use super::steps::{Minified, Steps};
use crate::artefact::Format;
use crate::page::{self, Kind, Node, Part, Printer};
use crate::quote::{self, BYTE_ORDER_MARK, Charset};
use crate::traced::Traced;
use crate::transformation::Transformation;

#[derive(Default)]
pub struct Draft {
    pub before: Traced,
    /// What is packed; the whole file when nothing is.
    pub text: Traced,
    pub after: Traced,
    /// `None` when nothing is packed.
    pub launch: Option<Launch>,
    /// The letters that a dirty decoder must avoid; `None` for a clean one.
    pub avoid: Option<String>,
    /// Browsers count positions from the start of this script, not of `text`.
    pub counted_from: Option<Arc<Program>>,
}

impl Draft {
    pub fn job(&self) -> Option<Job<'_>> {
        Some(Job {
            text: self.text.text(),
            launch: self.launch?,
            globals: self.avoid.as_deref().map_or(Globals::Clean, |avoid| Globals::Dirty { avoid }),
            measure: Measure::Deflated,
            before: self.before.text(),
            after: self.after.text(),
        })
    }

    /// The whole file, if nothing is packed.
    pub fn file(&self) -> String {
        [self.before.text(), self.text.text(), self.after.text()].concat()
    }
}

pub struct Drafter<'a> {
    pub steps: &'a Steps<'a>,
    pub scripts: &'a [Minified],
    pub urls: &'a [String],
}

impl Drafter<'_> {
    pub fn draft(&self, choices: &PageChoices) -> Option<Draft> {
        let mut draft = match choices.layout {
            Layout::Plain => self.plain(),
            _ if !self.steps.site.restraint.allows(Transformation::Packing) => return None,
            Layout::Script => self.script(choices.wrapped)?,
            Layout::Prelude => self.prelude(choices.wrapped)?,
            Layout::Page if choices.wrapped => return None,
            Layout::Page => self.page()?,
        };
        if self.steps.format == Format::Js {
            // The page that will load it is not known.
            (draft.before, draft.after, draft.avoid) = (Traced::default(), Traced::default(), None);
        }
        let clear =
            [draft.before.text(), draft.after.text(), if draft.launch.is_none() { draft.text.text() } else { "" }];
        if !clear.iter().all(|text| text.is_ascii())
            || (self.steps.format != Format::Js
                && (self.steps.assets.inherit_charset() || self.steps.site.shows_encoding))
        {
            let before = std::mem::take(&mut draft.before);
            draft.before.push(BYTE_ORDER_MARK, None);
            draft.before.append(&before);
        }
        (draft.launch.is_none() || draft.text.text().len() <= MAX_TEXT_BYTES).then_some(draft)
    }

    fn plain(&self) -> Draft {
        let mut text = self.print(&self.steps.nodes);
        if self.steps.format == Format::Js {
            text = match self.script_nodes().collect::<Vec<_>>()[..] {
                [] => Traced::default(),
                [(_, only)] => Traced::from(&self.scripts[only].program),
                _ => written(&text),
            };
        }
        Draft { text, ..Draft::default() }
    }

    fn script(&self, wrapped: bool) -> Option<Draft> {
        let (position, index) = self.largest_script()?;
        let script = &self.steps.site.scripts[index];
        let is_alone = self.script_nodes().count() == 1;
        if script.external || script.tag.get("type").is_some() || (self.steps.format == Format::Js && !is_alone) {
            return None;
        }
        let evaluated = self.scope().may_eval(index);
        // The element that a decoder makes is not the one that the parser is at.
        if !evaluated && (wrapped || self.steps.needs_parser[index]) {
            return None;
        }
        let mut before = self.print(&self.steps.nodes[..position]);
        before.push(&page::start_tag(&script.tag), None);
        let mut after = literal("</script>");
        after.append(&self.print(&self.steps.nodes[position + 1..]));
        Some(Draft {
            before,
            text: self.code(index, wrapped)?,
            after,
            launch: Some(if evaluated { Launch::Eval } else { Launch::Script }),
            avoid: self.scope().letters_in_use(evaluated.then_some((index, wrapped)), is_alone),
            counted_from: None,
        })
    }

    fn prelude(&self, wrapped: bool) -> Option<Draft> {
        let (doctype, rest) = self.split_doctype();
        let (Node { kind: Kind::Script(index), .. }, markup) = rest.split_last()? else { return None };
        let Minified { program, facts, .. } = &self.scripts[*index];
        // The script's element ends up in the head, and its declarations are hoisted above the markup.
        let is_movable = self.script_nodes().count() == 1
            && self.steps.site.scripts[*index].tag.attributes.is_empty()
            && !(self.steps.needs_parser[*index]
                || self.steps.site.observers.sees_scripts().is_some()
                || self.steps.site.outside.unknown)
            && !self.steps.site.outside.libraries
            && !facts.declared.contains_key("document");
        if markup.is_empty() || markup.iter().any(holds_up_scripts) || !is_movable || !self.scope().may_eval(*index) {
            return None;
        }
        let mut text = Traced::default();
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
        // Written scripts run inside the decoder's, so no promise's callback can run between them.
        if (1..self.scripts.len()).any(|next| self.steps.site.analysis.queues_microtask(next - 1)) {
            return None;
        }
        let (doctype, rest) = self.split_doctype();
        if rest.iter().skip_while(|node| !holds_up_scripts(node)).any(|node| matches!(node.kind, Kind::Script(_))) {
            return None;
        }
        Some(Draft {
            avoid: self.scope().letters_in_use(None, true),
            counted_from: self.largest_script().map(|(_, index)| self.scripts[index].program.clone()),
            ..self.behind(doctype, self.print(rest), Launch::Write)
        })
    }

    /// A page of nothing but the doctype and the decoder. A written doctype would come too late to end quirks mode.
    fn behind(&self, doctype: &[Node], text: Traced, launch: Launch) -> Draft {
        let mut before = self.print(doctype);
        before.push("<script>", None);
        Draft { before, text, after: literal("</script>"), launch: Some(launch), ..Draft::default() }
    }

    fn split_doctype(&self) -> (&[Node], &[Node]) {
        let nodes = &self.steps.nodes;
        nodes.split_at(nodes.iter().take_while(|node| matches!(node.kind, Kind::Doctype(_))).count())
    }

    fn scope(&self) -> Scope<'_> {
        Scope { scripts: self.scripts, reach: self.steps.site.analysis.reach() }
    }

    /// The position of each script among the nodes, and its index.
    fn script_nodes(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.steps.nodes.iter().enumerate();
        nodes.filter_map(
            |(position, node)| if let Kind::Script(index) = node.kind { Some((position, index)) } else { None },
        )
    }

    fn largest_script(&self) -> Option<(usize, usize)> {
        self.script_nodes().max_by_key(|&(_, index)| self.scripts[index].program.text().len())
    }

    fn code(&self, index: usize, wrapped: bool) -> Option<Traced> {
        let program = &self.scripts[index].program;
        if !wrapped {
            return Some(Traced::from(program));
        }
        let mut code = literal("(()=>{");
        code.push_program(program);
        code.push("})()", None);
        self.scope().may_wrap(index).then_some(code)
    }

    fn print(&self, nodes: &[Node]) -> Traced {
        let element = |index| self.element(index);
        Printer { urls: self.urls, script: &element }.print(nodes)
    }

    fn element(&self, index: usize) -> Traced {
        let (script, program) = (&self.steps.site.scripts[index], &self.scripts[index].program);
        let mut element = literal(page::start_tag(&script.tag).strip_suffix('>').unwrap_or_default());
        if script.external || !quote::fits_in_script_element(program.text()) {
            element.push(" src=\"data:text/javascript;charset=utf-8,", None);
            let escape = |text: &str| utf8_percent_encode(text, quote::URL_IN_ATTRIBUTE).to_string();
            element.append_escaped(&Traced::from(program), escape);
            element.push("\">", None);
        } else {
            element.push(">", None);
            element.push_program(program);
        }
        element.push("</script>", None);
        element
    }
}

/// A script element waits for the stylesheets above it. Code that has written them itself does not.
fn holds_up_scripts(node: &Node) -> bool {
    match &node.kind {
        Kind::Start(tag) => tag.name == "link" && tag.lists("rel", "stylesheet"),
        Kind::Css(parts) => {
            parts.iter().any(|part| matches!(part, Part::Text(text) if text.to_ascii_lowercase().contains("@import")))
        }
        _ => false,
    }
}

fn literal(text: &str) -> Traced {
    let mut traced = Traced::default();
    traced.push(text, None);
    traced
}

/// A statement that writes `markup`. As a tag, `write` gets an array of the one string, which it reads as that string.
fn written(markup: &Traced) -> Traced {
    let mut statement = literal("document.write`");
    statement.append_escaped(markup, |text| quote::js_escape(text, '`', Charset::Utf8, false));
    statement.push("`", None);
    statement
}
