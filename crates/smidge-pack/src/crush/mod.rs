//! A crusher of the JSCrush family, for budgets with no zip: repeated strings give way to unused characters.
//! Such a string is a *rule*, and the character that stands for it is its *token*.

mod grammar;
mod printer;
mod sketch;
mod tokens;

use rayon::prelude::*;

use crate::{Effort, Error, Job, Monitor};
use grammar::{Grammar, Problem};
use printer::Printer;
pub(crate) use sketch::Sketch;

/// The longest text that is crushed, in bytes: several times what any 1k entry unpacks to.
pub const MAX_CRUSH_BYTES: usize = 16 << 10;
const LONGEST_RULE: usize = 200;

/// Independent searches. Fixed, so that the result does not depend on the number of cores.
const CHAINS: u64 = 2;

/// The script that gives back the job's text, without `before` and `after`. It is safe inside a `<script>` element,
/// and ASCII unless the job measures raw bytes. None if the text is too long, or leaves no character unused.
pub fn crush(job: &Job, effort: Effort, monitor: &dyn Monitor) -> Result<Option<String>, Error> {
    Ok(crush_from(job, &[], Some(effort), monitor)?.map(|crushed| crushed.script))
}

#[derive(Clone, Debug)]
pub struct Crushed {
    pub script: String,
    /// The strings that gave way to tokens.
    pub rules: Vec<String>,
    /// What each byte of the text costs, with each rule shared among its uses. The rest is the unpacker.
    pub costs: Vec<f64>,
}

/// As [`crush`], but it starts from `rules`, the most useful first, if that is better. With no effort it does not search.
pub fn crush_from(
    job: &Job,
    rules: &[String],
    effort: Option<Effort>,
    monitor: &dyn Monitor,
) -> Result<Option<Crushed>, Error> {
    if job.text.len() > MAX_CRUSH_BYTES || job.text.is_empty() {
        return Ok(None);
    }
    let text: Vec<char> = job.text.chars().collect();
    let printer = |quote| Printer::new(job, &text, quote);
    // An unused quote is one token fewer, but an escaped one costs a byte only where no rule holds it.
    let printers = ['\'', '"', '`'].map(printer);
    let problems = printers
        .each_ref()
        .map(|printer| Problem::new(&text, |char| printer.escaped(char).len(), printer.unpacker_bytes()));
    let span = |rule: &String| {
        let at = job.text.find(rule).filter(|_| !rule.is_empty())?;
        Some((job.text[..at].chars().count(), rule.chars().count()))
    };
    let start = |problem| {
        let (hinted, greedy) = (Grammar::of_spans(problem, rules.iter().filter_map(span)), Grammar::greedy(problem));
        if !rules.is_empty() && hinted.bytes <= greedy.bytes { hinted } else { greedy }
    };
    let starts: Vec<_> = problems.par_iter().map(start).collect();
    let (start, printer) =
        starts.into_iter().zip(&printers).min_by_key(|(grammar, _)| grammar.bytes).expect("there are three");

    let work = match effort {
        None => 0,
        Some(Effort::Fast) => 10_000_000,
        Some(Effort::Default) => 150_000_000,
        Some(Effort::Max) => 2_000_000_000,
    };
    let anneal = |seed| start.clone().annealed(work / (text.len() + 500), seed, monitor);
    let grammars: Vec<_> = (0..CHAINS).into_par_iter().map(anneal).collect();
    let best = grammars.into_iter().min_by_key(|grammar| grammar.bytes).expect("there are chains");
    let spellings = best.spellings();
    Ok(printer.script(&spellings)?.map(|script| printer.account(script, &spellings)))
}
