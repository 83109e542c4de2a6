//! The command line: its grammar, its exit codes and its two output streams.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::path::MAIN_SEPARATOR;

use clap::{Parser, Subcommand, ValueEnum};
use smidge_pack::Effort;

use crate::commands::{bits, build, minify, pack, report};
use crate::{check, dev};

/// Readable source in, the smallest working js13k zip out.
#[derive(Parser)]
#[command(name = "smidge", version, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str = "Exit codes: 0 done; 1 written but over budget, or a check failed; 2 an error.";

#[derive(Subcommand)]
enum Command {
    /// Build a project into the smallest zip or cart
    Build(build::Arguments),
    /// Pack a finished script, without editing it
    Pack(pack::Arguments),
    /// Optimise one script or shader, without packing it
    Minify(minify::Arguments),
    /// Play a project or a zip in real browsers, against the rules and against its source
    Check(check::Arguments),
    /// Serve a project, reload it on save, and show the zip's size
    Dev(dev::Arguments),
    /// Show where the bytes of a zip or the tokens of a cart go
    Report(report::Arguments),
    /// Show how a schema packs, and write its code
    Bits(bits::Arguments),
}

/// How a command that ran to its end turned out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    /// Over budget, or a failed check.
    Fail,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum EffortArg {
    /// Hardly any search, for every save
    Fast,
    /// A search of some seconds
    Default,
    /// A long search
    Max,
}

impl From<EffortArg> for Effort {
    fn from(effort: EffortArg) -> Self {
        match effort {
            EffortArg::Fast => Self::Fast,
            EffortArg::Default => Self::Default,
            EffortArg::Max => Self::Max,
        }
    }
}

pub fn run(arguments: Vec<OsString>) -> u8 {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let verdict = match command {
        Command::Build(arguments) => build::run(&arguments),
        Command::Pack(arguments) => pack::run(&arguments),
        Command::Minify(arguments) => minify::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Dev(arguments) => dev::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Bits(arguments) => bits::run(&arguments),
    };
    match verdict {
        Ok(Verdict::Pass) => 0,
        Ok(Verdict::Fail) => 1,
        Err(error) => {
            tell(format!("error: {error}"));
            2
        }
    }
}

/// Writes a result to standard output. A closed pipe is not an error: the reader has seen enough.
pub fn print(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Writes a message to standard error.
pub fn tell(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", shorten_paths(&message.to_string()));
}

/// Makes the paths in `text` relative to the current folder, where they lie in it.
pub fn shorten_paths(text: &str) -> String {
    match dunce::canonicalize(".") {
        Ok(folder) if folder.parent().is_some() => text.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), ""),
        _ => text.to_owned(),
    }
}

/// `13312` as `13,312`.
pub fn grouped(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// A change in size, with its sign.
pub fn signed(change: i64) -> String {
    format!("{}{}", if change < 0 { '-' } else { '+' }, grouped(change.unsigned_abs() as usize))
}
