//! PICO-8 carts: finding one, resolving its includes and schemas, and measuring it.

pub mod build;
pub mod report;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use smidge_bits::{Encoding, Language, Lua, LuaOptions, Schema};
use smidge_pack::Effort;
use smidge_pico8::lua::{self, Outline};
use smidge_pico8::{Cart, Listing, MAX_CHARACTERS, MAX_COMPRESSED_BYTES, MAX_TOKENS, pxa};

use crate::config::Target;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::schemas::{is_schema, ranked};

/// Where a custom font is loaded, and the ways in which a cart that has one is likely to say so.
const FONT: std::ops::Range<usize> = 0x5600..0x5e00;
const FONT_MENTIONS: [&[u8]; 2] = [b"5600", b"22016"];

/// The name of a cart without its extensions; `None` for another file.
fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let lower = name.to_ascii_lowercase();
    [".p8.png", ".p8", ".png", ".lua"].iter().find_map(|end| lower.strip_suffix(end)).map(|stem| &name[..stem.len()])
}

/// The project's cart, if it is a PICO-8 project. `target` is the one that the command line named.
pub fn find(project: &Project, target: Option<Target>) -> Result<Option<PathBuf>> {
    let wants_cart = target.unwrap_or(project.config.target) == Target::Pico8;
    let found = match project.entries().as_deref() {
        Ok([entry]) if stem(entry).is_some() => entry.clone(),
        Ok([entry, ..]) if wants_cart && project.names_its_entry() => {
            return Err(Error::file("build", entry, "the pico8 target takes one .p8, .p8.png or .lua file"));
        }
        Ok(_) if !wants_cart => return Ok(None),
        Err(error) if project.names_its_entry() => return Err(error.clone()),
        _ => {
            let files: BTreeSet<PathBuf> =
                project.root.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
            let ending = |end: &str| -> Vec<&PathBuf> {
                files.iter().filter(|path| path.to_string_lossy().to_ascii_lowercase().ends_with(end)).collect()
            };
            let cause = match [".p8", ".p8.png"].map(ending).into_iter().find(|carts| !carts.is_empty()).as_deref() {
                Some([cart]) => Ok((*cart).clone()),
                None if !wants_cart => return Ok(None),
                None => Err("it has no .p8 or .p8.png"),
                Some(_) => Err("it has several carts; name one on the command line, or set `entry` in smidge.toml"),
            };
            cause.map_err(|cause| Error::file("build", &project.root, cause))?
        }
    };
    match target {
        Some(Target::Pico8) | None => Ok(Some(found)),
        Some(_) => Err(Error::file("build", &found, "it is a cart, so its target is pico8")),
    }
}

#[derive(Clone, Copy)]
pub struct Size {
    pub tokens: usize,
    pub characters: usize,
    /// `None` for code with too many characters to compress.
    pub compressed: Option<usize>,
}

impl Size {
    /// With the quickest compression.
    pub fn of(code: &[u8]) -> Self {
        let tokens = lua::count_tokens(code).unwrap_or(0);
        Self { tokens, characters: code.len(), compressed: pxa::compress(code, 1).map(|stream| stream.len()) }
    }

    /// Each figure's name, its value and its limit.
    pub fn against_limits(self, budget: usize) -> Vec<(&'static str, usize, usize)> {
        let counts = [("tokens", self.tokens, MAX_TOKENS), ("characters", self.characters, MAX_CHARACTERS)];
        counts.into_iter().chain(self.compressed.map(|bytes| ("compressed bytes", bytes, budget))).collect()
    }

    pub fn is_over(self, budget: usize) -> bool {
        self.against_limits(budget).iter().any(|(_, used, limit)| used > limit)
    }

    /// What fits comes first. Then tokens and compressed bytes weigh the same, as shares of their limits.
    pub fn rank(self, budget: usize) -> (bool, usize) {
        let compressed = self.compressed.unwrap_or(self.characters);
        (self.is_over(budget), self.tokens * MAX_COMPRESSED_BYTES + compressed * MAX_TOKENS)
    }
}

/// A schema's code, for the names in `used` or else for all.
pub fn generate(schema: &Schema, encodings: &[Encoding], used: Option<&BTreeSet<String>>) -> Result<Option<Lua>> {
    let count_tokens = |code: &str| lua::count_tokens(code.as_bytes()).unwrap_or(usize::MAX);
    Ok(schema.lua(encodings, &LuaOptions { used, count_tokens: &count_tokens })?)
}

/// A cart with nothing left to include.
pub struct Built {
    pub cart: Cart,
    pub listing: Listing,
    pub outline: Outline,
    /// The compressed code.
    pub stream: Option<Vec<u8>>,
    pub budget: usize,
    pub inputs: BTreeSet<PathBuf>,
}

impl Built {
    pub fn new(project: &Project, path: &Path, effort: Effort) -> Result<Self> {
        let budget = project.config.budget.unwrap_or(MAX_COMPRESSED_BYTES).min(MAX_COMPRESSED_BYTES);
        let mut cart = Cart::read(path)?;
        let mut listing = Listing::new(&cart, path, &is_schema)?;
        let mut inputs = listing.files.clone();
        if !listing.foreign().is_empty() {
            let mut schema = Schema::read(&listing.foreign())?;
            let code = listing.code();
            if FONT_MENTIONS.iter().any(|mention| code.windows(mention.len()).any(|window| window == *mention)) {
                schema.keep(FONT);
            }
            let lua = smallest(&schema, &listing, budget)?;
            lua.rom.iter().for_each(|(start, bytes)| cart.rom[*start..][..bytes.len()].copy_from_slice(bytes));
            listing.fill(lua.code);
            inputs.extend(schema.files);
        }
        let outline = listing.outline()?;
        cart.code = listing.code();
        let breadth = match effort {
            Effort::Fast => 4,
            Effort::Default => 12,
            Effort::Max => 48,
        };
        Ok(Self { stream: pxa::compress(&cart.code, breadth), cart, listing, outline, budget, inputs })
    }

    pub fn size(&self) -> Size {
        let compressed = self.stream.as_ref().map(Vec::len);
        Size { tokens: self.outline.tokens.len(), characters: self.cart.code.len(), compressed }
    }
}

/// The schema's code with the encodings that leave the whole cart smallest.
fn smallest(schema: &Schema, listing: &Listing, budget: usize) -> Result<Lua> {
    let used = listing.words()?;
    let tables = schema.table_names();
    let encodings = if tables.iter().any(|&table| used.contains(table)) {
        let measure = |encodings: &[Encoding]| {
            Ok(generate(schema, encodings, Some(&used))?.map(|lua| {
                let mut whole = listing.clone();
                whole.fill(lua.code);
                Size::of(&whole.code())
            }))
        };
        ranked(Language::Lua, tables.len(), measure, |size| size.rank(budget))?.swap_remove(0).0
    } else {
        Vec::new()
    };
    Ok(generate(schema, &encodings, Some(&used))?.unwrap_or_default())
}
