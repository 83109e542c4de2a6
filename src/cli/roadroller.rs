//! `smidge roadroller`: Roadroller's command line, and the work behind the npm package's `Packer`.

mod packer;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use log::info;
use smidge_pack::{Effort, Monitor};
use smidge_source::{Error, Result, Vfs, grouped, read_limited};

use super::Verdict;
use super::pack::exact_text;
use super::progress::Progress;
use super::terminal::print;
use crate::project::writing;
use packer::{Action, Input, InputType, MEMORY_MB, Packer};

const STANDARD_STREAM: &str = "-";
const IGNORED: &str = "Accepted with no effect, since smidge finds its own model";
/// The flags that clap cannot spell, each with its long form.
const TUNING_FLAGS: [(&str, &str); 7] = [
    ("-Zab", "num-abbreviations"),
    ("-Zco", "context-bits"),
    ("-Zdy", "dynamic-models"),
    ("-Zlr", "learning-rate"),
    ("-Zmc", "model-max-count"),
    ("-Zmd", "model-base-divisor"),
    ("-Zpr", "precision"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to pack, or - for standard input
    input: PathBuf,
    /// What the input is
    #[arg(short = 't', long = "type", value_name = "TYPE", value_enum, default_value = "js")]
    kind: InputType,
    /// What the decoder does with it [default: eval, for js]
    #[arg(short, long, value_enum, required_if_eq("kind", "text"))]
    action: Option<Action>,
    /// The script to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = STANDARD_STREAM)]
    output_file: PathBuf,
    /// How long to search: 0, 1 and 2 are the efforts fast, default and max; O repeats max until Ctrl-C
    #[arg(short = 'O', long, value_name = "LEVEL", default_value = "1", value_parser = ["0", "1", "2", "O"])]
    optimize: String,
    /// Save bytes: let the decoder use one-letter globals
    #[arg(short = 'D', long)]
    dirty: bool,
    /// Print nothing but errors; -qq is the same
    #[arg(short = 'q', long, action = clap::ArgAction::Count, conflicts_with = "verbose")]
    silent: u8,
    /// Also print what the decoder needs
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(clap::Args)]
#[command(next_help_heading = IGNORED)]
struct Tuning {
    #[arg(short = 'M', long, value_name = "MEGABYTES")]
    max_memory: Option<u64>,
    #[arg(short = 'S', long, value_name = "xN|LIST")]
    selectors: Option<String>,
    /// Or -Zab
    #[arg(long, value_name = "N")]
    num_abbreviations: Option<u64>,
    /// Or -Zco
    #[arg(long, value_name = "N")]
    context_bits: Option<u64>,
    /// Or -Zdy
    #[arg(long, value_name = "N")]
    dynamic_models: Option<u64>,
    /// Or -Zlr
    #[arg(long, value_name = "N")]
    learning_rate: Option<u64>,
    /// Or -Zmc
    #[arg(long, value_name = "N")]
    model_max_count: Option<u64>,
    /// Or -Zmd
    #[arg(long, value_name = "N")]
    model_base_divisor: Option<u64>,
    /// Or -Zpr
    #[arg(long, value_name = "N")]
    precision: Option<u64>,
}

impl Tuning {
    fn given(&self) -> Vec<&'static str> {
        let flags = [
            self.max_memory.and(Some("-M")),
            self.selectors.as_ref().and(Some("-S")),
            self.num_abbreviations.and(Some("-Zab")),
            self.context_bits.and(Some("-Zco")),
            self.dynamic_models.and(Some("-Zdy")),
            self.learning_rate.and(Some("-Zlr")),
            self.model_max_count.and(Some("-Zmc")),
            self.model_base_divisor.and(Some("-Zmd")),
            self.precision.and(Some("-Zpr")),
        ];
        flags.into_iter().flatten().collect()
    }
}

/// Rewrites what clap would read differently: `-Zab8` is one flag, and `--` protects only the next argument.
pub fn respell(arguments: Vec<OsString>) -> Vec<OsString> {
    let mut arguments = arguments.into_iter();
    let next = || {
        let argument = arguments.next()?;
        if argument == "--" {
            return arguments
                .next()
                .map(|path| if path == STANDARD_STREAM { path } else { Path::new(".").join(path).into() });
        }
        let long = TUNING_FLAGS.iter().find_map(|(short, long)| {
            Some(match argument.to_str()?.strip_prefix(short)?.trim_start_matches('=') {
                "" => format!("--{long}"),
                value => format!("--{long}={value}"),
            })
        });
        Some(long.map_or(argument, OsString::from))
    };
    std::iter::from_fn(next).collect()
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let Arguments { input: path, output_file, .. } = arguments;
    let note = |message: String| {
        if arguments.silent == 0 {
            info!("{message}");
        }
    };
    let name = if path == STANDARD_STREAM { Path::new("standard input") } else { path };
    let bytes = if path == STANDARD_STREAM {
        read_limited(std::io::stdin(), name)?.into()
    } else {
        Vfs::default().bytes(path)?
    };
    let data = exact_text(&bytes, name)?;
    let source_bytes = data.len();
    let input = Input { data, kind: arguments.kind, action: arguments.action.unwrap_or(Action::Eval) };
    let packer = Packer::new(input, name, arguments.dirty)?;
    if output_file != STANDARD_STREAM {
        writing::probe(output_file, &BTreeSet::new())?;
    }
    let ignored = arguments.tuning.given();
    if !ignored.is_empty() {
        note(format!("note: smidge finds its own model, so these have no effect: {}", ignored.join(" ")));
    }
    if let Some(warning) = packer.warning() {
        note(format!("warning: {warning}"));
    }

    let effort = match arguments.optimize.as_str() {
        "0" => Effort::Fast,
        "1" => Effort::Default,
        _ => Effort::Max,
    };
    let progress = if arguments.silent > 0 { Progress::hidden() } else { Progress::start() };
    let mut best = packer.pack(None, effort, &progress)?;
    let mut plan = best.plan.clone();
    while arguments.optimize == "O" && plan.is_some() && !progress.stopped() {
        note(format!("{} bytes so far; Ctrl-C ends the search", grouped(best.deflated_bytes)));
        let next = packer.pack(plan.as_ref(), effort, &progress)?;
        plan = next.plan.clone();
        best = std::cmp::min_by_key(best, next, |packed| packed.deflated_bytes);
    }
    drop(progress);

    let script = [best.first_line, best.second_line].concat();
    if output_file == STANDARD_STREAM {
        print(script);
    } else {
        writing::write(output_file, script.as_bytes())?;
    }
    note(format!("packed {} bytes into about {} deflated", grouped(source_bytes), grouped(best.deflated_bytes)));
    if arguments.verbose > 0 && best.plan.is_some() {
        let globals = if best.free_vars.is_empty() { "none".to_owned() } else { best.free_vars.join(" ") };
        note(format!("the decoder takes up to {MEMORY_MB} MB; the globals that it sets: {globals}"));
    }
    Ok(Verdict::Pass)
}

/// One call of the npm package's `Packer`.
#[derive(serde::Deserialize)]
struct Request {
    input: Input,
    dirty: bool,
    level: u8,
    /// From the answer to an earlier call, whose search this one goes on with.
    plan: Option<smidge_pack::Plan>,
}

/// Reads a request from the first line of standard input, and prints the packed script as JSON.
pub fn answer_wrapper() -> Result<Verdict> {
    let unreadable = |error: &dyn std::error::Error| Error::new(format!("cannot read the input: {error}"));
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).map_err(|error| unreadable(&error))?;
    let Request { input, dirty, level, plan } = serde_json::from_str(&line).map_err(|error| unreadable(&error))?;
    let packer = Packer::new(input, Path::new("input"), dirty)?;
    let packed = match level {
        0 => packer.pack(plan.as_ref(), Effort::Fast, &())?,
        1 => packer.pack(plan.as_ref(), Effort::Default, &Progress::start())?,
        _ => packer.pack(plan.as_ref(), Effort::Max, &Progress::start())?,
    };
    print(serde_json::json!(packed));
    Ok(Verdict::Pass)
}
