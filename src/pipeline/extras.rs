//! Packs a further program, where its decoder repays itself and cannot be noticed.

use smidge_js::{Analysis, Declaration, Goal, Platform, Program, Script, Source};
use smidge_pack::zip::Entry;
use smidge_pack::{Effort, Globals, Job, Launch, MAX_TEXT_BYTES, Measure};

use super::globals::strict_directive;
use crate::artefact::Member;
use crate::error::Result;
use crate::quote::BYTE_ORDER_MARK;
use crate::site::Extra;

/// A program that deflates to less than this never gains as much as a decoder costs.
const MIN_DEFLATED_BYTES: usize = 1500;
/// What Node gives to a file, and not to a global `eval`.
const COMMON_JS: [&str; 5] = ["require", "module", "exports", "__dirname", "__filename"];

/// The smallest file that runs `program`, which is `extra` minified.
pub fn member(extra: &Extra, program: &Program, effort: Effort, may_pack: bool) -> Result<Member> {
    let text = program.text();
    // A page that loads it may take it for another charset.
    let mark = if text.is_ascii() { "" } else { BYTE_ORDER_MARK };
    let data = [mark, text].concat().into_bytes();
    let plain = Member { entry: Entry::new(&extra.name, &data, effort), data: data.into() };
    if !may_pack || plain.entry.body_bytes() < MIN_DEFLATED_BYTES || text.len() > MAX_TEXT_BYTES {
        return Ok(plain);
    }

    let (facts, is_node) = (program.facts()?, extra.program.platform() == Platform::Node);
    let lent: Vec<&str> = COMMON_JS.into_iter().filter(|&name| facts.free.contains(name)).collect();
    let is_hidden = |&kind: &Declaration| kind == Declaration::Lexical || strict_directive(text).is_some();
    let hides_names = extra.open && facts.declared.values().any(is_hidden);
    // `import()` goes by the file that it stands in, and a worklet lacks what a decoder may use.
    let analysis = Analysis::of(std::slice::from_ref(program), &Default::default())?;
    let needs_own_file = analysis.imports_at_run_time() || analysis.reads_by_name("registerProcessor").is_some();
    if hides_names || needs_own_file || !(is_node || lent.is_empty()) {
        return Ok(plain);
    }
    let before: String = lent.iter().map(|name| format!("global.{name}={name};")).collect();
    // No bar shows this search, and no lock file keeps it.
    let effort = effort.min(Effort::Default);
    let (launch, globals, measure) = (Launch::Eval, Globals::Clean, Measure::Deflated);
    let packed =
        smidge_pack::pack(&Job { text, launch, globals, measure, before: &before, after: "" }, None, effort, &())?;

    // A program that was written as a module may be loaded as one.
    let script = Script::whole(Source::new("packed.js", packed.file.as_str()));
    let runs = extra.open || is_node || smidge_js::check_syntax(&script, Goal::Module).is_ok();
    let entry = Entry::with_deflated(&extra.name, packed.file.as_bytes(), packed.deflated);
    let is_better = runs && entry.body_bytes() < plain.entry.body_bytes();
    Ok(if is_better { Member { entry, data: packed.file.into_bytes().into() } } else { plain })
}
