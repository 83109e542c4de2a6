//! The command line: its grammar and its exit codes. Each command has a file.

mod bits;
mod build;
mod cart;
#[cfg(not(target_family = "wasm"))]
mod check;
#[cfg(not(target_family = "wasm"))]
mod dev;
mod init;
mod minify;
mod new;
mod pack;
mod progress;
mod report;
mod roadroller;
mod summary;
mod terminal;
mod wrapper;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use smidge_pack::Effort;
use smidge_source::{Error, Result};

use crate::project::config;
pub use terminal::Messages;
use terminal::print;

/// Readable source in, the smallest working js13k zip out.
#[derive(Parser)]
#[command(name = NAME, bin_name = NAME, version, after_help = format!("{}\n\n{EXIT_CODES}", examples(&[
    ("new moth", "start a game in the folder moth"),
    ("build moth", "write moth/dist/game.zip"),
    ("help build", "show a command's options and examples"),
])))]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const NAME: &str = "smidge";
const EXIT_CODES: &str = "Exit codes: 0 done; 1 written but over budget, or a check failed; 2 an error, or no verdict.";

#[derive(Subcommand)]
enum Command {
    /// Start a project from a template
    #[command(after_help = examples(&[
        ("new moth", "a small TypeScript game"),
        ("new moth --template repair", "a PICO-8 cart"),
    ]))]
    New(new::Arguments),
    /// Write the smidge.toml for a project that another tool has built so far
    #[command(after_help = examples(&[
        ("init", "look through this folder, and write smidge.toml"),
        ("init moth --print", "only show what would be written"),
    ]))]
    Init(init::Arguments),
    /// Build a project into the smallest zip, script or cart
    #[command(after_help = examples(&[
        ("build", "this folder, to dist/game.zip"),
        ("build src/main.ts -o out/moth.zip", "a script with no page"),
        ("build old.zip", "shrink a finished entry, to old-smidge/game.zip"),
        ("build --effort max", "search for long, and save the findings"),
    ]))]
    Build(build::Arguments),
    /// Pack a finished script, without editing it
    #[command(after_help = examples(&[
        ("pack game.min.js -o game.zip", "a page that runs the script, zipped"),
        ("pack demo.min.js -o demo.js --target js1k", "the fewest bytes with no zip"),
    ]))]
    Pack(pack::Arguments),
    /// Optimise one script or shader, without packing it
    #[command(after_help = examples(&[
        ("minify src/main.ts -o game.min.js", "a module and all that it imports"),
        ("minify sky.frag", "a shader, to standard output"),
    ]))]
    Minify(minify::Arguments),
    /// Play a game in real browsers, or a cart, against the rules and against its source
    #[command(after_help = examples(&[
        ("check", "play dist/game.zip, built first unless it is current, against its source"),
        ("check game.zip --browser firefox", "a zip from any tool"),
        ("check new.zip --against old.zip", "a rebuilt entry, against the original"),
        ("check game.p8 --seed 7", "a PICO-8 cart, with other input"),
    ]))]
    #[cfg(not(target_family = "wasm"))]
    Check(check::Arguments),
    /// Serve a project, reload it on save, and show the size of its zip or cart
    #[command(after_help = examples(&[("dev", "this folder"), ("dev moth --port 8000", "another folder and port")]))]
    #[cfg(not(target_family = "wasm"))]
    Dev(dev::Arguments),
    /// Show where the bytes of a zip or the tokens of a cart go
    #[command(after_help = examples(&[
        ("report", "a table, and the page dist/report.html"),
        ("report --effort fast --json", "every part, for a script"),
    ]))]
    Report(report::Arguments),
    /// Show how a schema packs, and write its code
    #[command(after_help = examples(&[
        ("bits levels.bits", "compare the encodings"),
        ("bits levels.bits -o levels.js", "write the smallest"),
    ]))]
    Bits(bits::Arguments),
    /// Pack a script, with Roadroller's flags
    #[command(version, after_help = examples(&[
        ("roadroller game.min.js -O2 -D -o packed.js", "a long search, and the smaller decoder"),
        ("roadroller -t text -a write page.html", "markup for document.write"),
    ]))]
    Roadroller(roadroller::Arguments),
    /// Print the completions for a shell
    #[command(after_help = examples(&[("completions fish > ~/.config/fish/completions/smidge.fish", "for fish")]))]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of smidge.toml, for editors
    #[command(after_help = examples(&[("config-schema > smidge.schema.json", "update a project's copy")]))]
    ConfigSchema,
}

/// The end of a help text: command lines, each with what it is for.
fn examples(rows: &[(&str, &str)]) -> String {
    let width = rows.iter().map(|(line, _)| line.len()).max().unwrap_or(0);
    let rows: String = rows.iter().map(|(line, purpose)| format!("\n  {NAME} {line:width$}  # {purpose}")).collect();
    format!("Examples:{rows}")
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

pub fn run(mut arguments: Vec<OsString>) -> u8 {
    let verdict = if wrapper::attach(&mut arguments) && is_command(&arguments, "packer") {
        roadroller::answer_wrapper()
    } else {
        let arguments = if is_command(&arguments, "roadroller") { roadroller::respell(arguments) } else { arguments };
        match Arguments::try_parse_from(arguments) {
            Ok(arguments) => dispatch(arguments.command),
            Err(error) => {
                let _ = error.print();
                return if error.use_stderr() { 2 } else { 0 };
            }
        }
    };
    match verdict {
        Ok(Verdict::Pass) => 0,
        Ok(Verdict::Fail) => 1,
        Err(error) => {
            log::error!("{}", error.report());
            2
        }
    }
}

fn is_command(arguments: &[OsString], name: &str) -> bool {
    arguments.get(1).is_some_and(|first| first == name)
}

fn dispatch(command: Command) -> Result<Verdict> {
    match command {
        Command::Build(arguments) => build::run(&arguments),
        Command::Minify(arguments) => minify::run(&arguments),
        // This keeps the others out of the playground's download.
        _ if cfg!(target_family = "wasm") => Err(Error::new("the playground only builds and minifies")),
        Command::New(arguments) => new::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Pack(arguments) => pack::run(&arguments),
        #[cfg(not(target_family = "wasm"))]
        Command::Check(arguments) => check::run(&arguments),
        #[cfg(not(target_family = "wasm"))]
        Command::Dev(arguments) => dev::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Bits(arguments) => bits::run(&arguments),
        Command::Roadroller(arguments) => roadroller::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), NAME, &mut script);
            print(String::from_utf8_lossy(&script).trim_end());
            Ok(Verdict::Pass)
        }
        Command::ConfigSchema => {
            print(config::json_schema().trim_end());
            Ok(Verdict::Pass)
        }
    }
}
