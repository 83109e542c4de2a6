//! Gives each compiled script its element in the built page, and joins those that run one after the other.

use std::sync::Arc;

use smidge_js::{Analysis, EMPTIERS, Goal, Part, Program, Sink};
use smidge_page::{Node, NodeKind, Tag, is_blank};
use smidge_source::{Result, is_among};

use super::markup::{ScriptElement, Timing};
use super::members::selects;
use super::words::is_made_of;
use super::{Loader, PageScript};

/// The members that give the text of a script element.
const TEXT_READERS: &str = "text textContent innerText innerHTML outerHTML firstChild childNodes";
/// The members that may put a node where the parser is.
const APPENDERS: &str = "after append appendChild innerHTML insertAdjacentElement insertAdjacentHTML insertAdjacentText \
    insertBefore insertNode replaceChildren write writeln";

/// A script, and its place among the programs of the analysis.
pub struct Placed {
    pub script: PageScript,
    pub index: usize,
}

/// Whether code may look up the page's script elements as such.
pub fn finds_scripts(analysis: &Analysis) -> bool {
    // One that asks for a type is after a data block.
    let asks_for_scripts = |compound: &str| {
        let rest = compound.strip_prefix("script");
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
            || rest.unwrap_or(compound).starts_with("[src")
    };
    analysis.reads_by_name("scripts").or_else(|| selects(analysis, asks_for_scripts)).is_some()
}

/// Whether code may get hold of this script's element and read its text.
pub fn is_read_as_text(element: &ScriptElement, index: usize, analysis: &Analysis) -> bool {
    TEXT_READERS.split(' ').any(|member| analysis.reads_by_name(member).is_some())
        && (is_looked_up(element, analysis)
            || analysis
                .reads_by_name("currentScript")
                .and(analysis.reads_while_loading(index, "currentScript"))
                .is_some())
}

/// Whether code may find this script's element in the page.
pub fn is_looked_up(element: &ScriptElement, analysis: &Analysis) -> bool {
    let names = element.tag.attributes.iter().flat_map(|it| it.value.split_whitespace().chain([&*it.name]));
    let names: Vec<&str> = names.filter(|name| !["id", "class"].contains(name)).collect();
    let selectors = analysis.texts(Sink::Selector);
    let rows = selectors.rows.iter().filter(|row| row.is_certain).map(|row| &row.parts);
    let has_name =
        |text: &str| text.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it)).any(|it| names.contains(&it));
    let is_named = |part: &Part| matches!(part, Part::Known(text) if has_name(text));
    let pieces: Vec<&str> = selectors.fillers.iter().flatten().filter_map(Part::known).collect();
    finds_scripts(analysis)
        || names.iter().any(|name| is_made_of(name, &pieces))
        || rows.chain(&selectors.fillers).chain(&selectors.stored).flatten().any(is_named)
        || element.tag.get("id").is_some_and(|name| analysis.reads_by_name(name).is_some())
}

pub fn page_script(element: &ScriptElement, index: usize, analysis: &Analysis, stays: bool) -> PageScript {
    // At the end of the page a script still sees the parser at work, which these would notice.
    let sees_parser = || {
        analysis.needs_parser(index).or_else(|| analysis.reads_while_loading(index, "readyState")).is_some()
            || analysis.hears_document_state()
            || analysis.programs().len() > 1 && may_replace_body(analysis)
    };
    let may_be_heard = || {
        element.timing != Timing::Blocking
            && (analysis.writes_by_name("onload") || analysis.reads_by_name("addEventListener").is_some())
            && analysis.programs().len() > 1
            && is_looked_up(element, analysis)
    };
    // The element of a file has no text, and only it gets a `load` event.
    let has_data = !element.tag.attributes.is_empty() || !is_blank(&element.contents);
    let is_read = element.url.is_some() && has_data && is_read_as_text(element, index, analysis);
    let external = is_read || element.url.is_some() && (element.tag.get("onload").is_some() || may_be_heard());
    let contents = if is_read { element.contents.clone() } else { String::new() };
    let mut script =
        PageScript { program: analysis.programs()[index].clone(), tag: element.tag.clone(), external, contents };
    if element.timing != Timing::Blocking && (stays || sees_parser()) {
        hold(&mut script);
    }
    script
}

/// The parser would put the scripts that follow into the old one, where they never run.
fn may_replace_body(analysis: &Analysis) -> bool {
    let writes = |member| analysis.writes_by_name(member);
    let reads = |members: &str| members.split(' ').any(|member| analysis.reads_by_name(member).is_some());
    let finds_root = || reads("documentElement") || selects(analysis, |it| is_among(it, "html :root")).is_some();
    writes("body")
        || writes("outerHTML")
        || reads("replaceWith") && reads("body")
        || analysis
            .texts(Sink::Tag)
            .rows
            .iter()
            .any(|row| matches!(&row.parts[..], [Part::Known(tag)] if tag == "body"))
        || (EMPTIERS.split(' ').any(writes) || reads("removeChild replaceChild replaceChildren")) && finds_root()
}

/// Makes a script wait for the end of parsing, as its source did.
fn hold(script: &mut PageScript) {
    let tag = script.tag.clone();
    if script.program.goal() == Goal::Module {
        script.tag = tag.with("type", "module");
    } else {
        (script.tag, script.external) = (tag.with("defer", ""), true);
    }
}

/// Scripts with nothing between them but white space and comments.
#[derive(Default)]
struct Run {
    scripts: std::ops::Range<usize>,
    /// The white space among them, before and after the first that adds to the page as it loads.
    spaces: [Vec<Node>; 2],
    appends: bool,
}

impl Loader<'_> {
    /// Fills in the site's nodes and scripts. The `Script` nodes count into `placed`.
    pub(super) fn join_runs(
        &mut self,
        nodes: Vec<Node>,
        mut placed: Vec<Option<Placed>>,
        analysis: Arc<Analysis>,
    ) -> Result<()> {
        let is_held = |script: &PageScript| script.tag.get("defer").or(script.tag.get("type")).is_some();
        let (mut run, mut held, mut in_body) = (Run::default(), false, false);
        for node in nodes {
            in_body |= node.starts("body");
            match &node.kind {
                NodeKind::Script(element) => {
                    let Some(Placed { mut script, index }) = placed[*element].take() else { continue };
                    // What follows a script that waits for the parser must wait too.
                    if held && !is_held(&script) && !self.access.keeps_script_places {
                        hold(&mut script);
                    }
                    held |= is_held(&script);
                    let loads = |member| {
                        analysis.reads_by_name(member).and_then(|_| analysis.reads_while_loading(index, member))
                    };
                    let fills_body = || loads("body").is_some() && analysis.fills_while_loading(index);
                    let appends = in_body && (APPENDERS.split(' ').find_map(loads).is_some() || fills_body());
                    // White space parts what one script adds from what the next does.
                    let is_parted = appends && !run.spaces[1].is_empty();
                    let is_plain = script.tag.attributes.is_empty() && !script.external;
                    if !is_plain || run.scripts.end != index || is_parted {
                        self.end_run(std::mem::take(&mut run), &analysis)?;
                        run.scripts = index..index;
                    }
                    if is_plain {
                        (run.scripts.end, run.appends) = (index + 1, run.appends || appends);
                    } else {
                        self.push_script(script);
                    }
                }
                NodeKind::Vacancy => self.site.nodes.push(node),
                NodeKind::Comment(_) if !run.scripts.is_empty() => {}
                NodeKind::Text { text, preformatted: false } if !run.scripts.is_empty() && is_blank(text) => {
                    run.spaces[usize::from(run.appends)].push(node);
                }
                _ => {
                    self.end_run(std::mem::take(&mut run), &analysis)?;
                    self.site.nodes.push(node);
                }
            }
        }
        self.end_run(run, &analysis)?;
        if self.site.scripts.len() == analysis.programs().len() && !self.access.keeps_script_places {
            self.site.analysis = analysis;
            return Ok(());
        }
        self.site.analyse()
    }

    fn end_run(&mut self, Run { scripts, spaces: [before, after], .. }: Run, analysis: &Analysis) -> Result<()> {
        self.site.nodes.extend(before);
        for joined in smidge_js::join(analysis, scripts)? {
            self.site.left_alone.extend(joined.apart);
            self.push_script(PageScript {
                program: joined.program,
                tag: Tag::named("script"),
                external: false,
                contents: String::new(),
            });
        }
        self.site.nodes.extend(after);
        Ok(())
    }

    fn push_script(&mut self, script: PageScript) {
        self.site.nodes.push(Node { kind: NodeKind::Script(self.site.scripts.len()), place: None });
        self.site.scripts.push(script);
    }

    /// Analyses scripts as those of the page.
    pub(super) fn analysis_of(&self, programs: &[Program]) -> Result<Arc<Analysis>> {
        Ok(Arc::new(Analysis::of(programs, &self.site.outside)?))
    }
}
