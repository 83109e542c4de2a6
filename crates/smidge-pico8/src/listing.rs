//! A cart's code with its `#include`s resolved, and the way back to the file and line of each byte.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use smidge_source::{Error, Location, MAX_SOURCE_BYTES, Vfs};

use crate::lua::lex::{LexemeKind, lex};
use crate::lua::{self, Outline, SyntaxError};
use crate::{Cart, p8scii};

const TAB_BREAK: &[u8] = b"\n-->8\n";
const MAX_INCLUDES: usize = 1000;

/// Consecutive code from one file.
#[derive(Clone, Debug)]
struct Piece {
    path: PathBuf,
    first_line: usize,
    code: Vec<u8>,
    /// It stands for a file that another tool turns into code.
    is_foreign: bool,
}

impl Piece {
    fn line_at(&self, offset: usize) -> usize {
        self.first_line + self.code[..offset].iter().filter(|&&byte| byte == b'\n').count()
    }

    fn place(&self, offset: usize) -> Location {
        let start = self.code[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let after = self.code[offset..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        let line = if self.is_foreign { 1 } else { self.line_at(offset) };
        Location::new(&self.path, line, &p8scii::to_text(&self.code[start..offset]), &p8scii::to_text(after))
    }

    fn part(&self, start: usize, end: usize) -> Self {
        let (path, code) = (self.path.clone(), self.code[start..end].to_vec());
        Self { path, first_line: self.line_at(start), code, is_foreign: false }
    }

    fn tab(&self, number: usize) -> Option<Self> {
        let breaks = (0..self.code.len()).filter(|&at| self.code[at..].starts_with(TAB_BREAK));
        let start = std::iter::once(0).chain(breaks.clone().map(|at| at + TAB_BREAK.len())).nth(number)?;
        Some(self.part(start, breaks.chain([self.code.len()]).nth(number)?.max(start)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pieces: Vec<Piece>,
    /// Every file that was read or named.
    pub files: BTreeSet<PathBuf>,
    includes: usize,
    vfs: Vfs,
}

impl Listing {
    /// Resolves the includes of `cart`, which was read from `path`. A file that `is_foreign` is left for [`Self::fill`].
    pub fn new(cart: &Cart, path: &Path, vfs: &Vfs, is_foreign: &dyn Fn(&Path) -> bool) -> Result<Self, Error> {
        let mut listing = Self { files: [path.to_owned()].into(), vfs: vfs.clone(), ..Self::default() };
        let whole =
            Piece { path: path.into(), first_line: cart.first_line, code: cart.code.clone(), is_foreign: false };
        listing.add(&whole, is_foreign, &mut Vec::new())?;
        Ok(listing)
    }

    /// `open` lists the includes that led here.
    fn add(
        &mut self,
        piece: &Piece,
        is_foreign: &dyn Fn(&Path) -> bool,
        open: &mut Vec<Location>,
    ) -> Result<(), Error> {
        let lexemes = lex(&piece.code).map_err(|error| syntax_error(&piece.place(error.offset), &error))?;
        let mut done = 0;
        for directive in lexemes.iter().filter(|lexeme| lexeme.kind == LexemeKind::Include) {
            let indent = piece.code[..directive.offset].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
            self.pieces.push(piece.part(done, directive.offset - indent));
            done = directive.offset + directive.text.len();

            let place = piece.place(directive.offset);
            self.includes += 1;
            if open.contains(&place) {
                return Err(place.error("this file includes itself"));
            }
            if self.includes > MAX_INCLUDES
                || self.pieces.iter().map(|it| it.code.len()).sum::<usize>() > MAX_SOURCE_BYTES as usize
            {
                return Err(place.error("the cart is past the limit of 1,000 includes or 32 MiB of code"));
            }
            let (name, tab) = target(directive.text);
            let path = piece.path.parent().unwrap_or(Path::new("")).join(&name);
            if !self.vfs.is_file(&path) {
                return Err(place.error(format!("cannot find {name} to include")));
            }
            self.files.insert(path.clone());
            if is_foreign(&path) {
                self.pieces.push(Piece { path, first_line: 1, code: Vec::new(), is_foreign: true });
                continue;
            }
            let Cart { code, first_line, .. } = Cart::read_included(&path, &self.vfs)?;
            // One spelling for each file, or a circle through `../` would never be seen to close.
            let seen = open
                .iter()
                .chain([&place])
                .find(|it| self.vfs.real_path(&it.path).ok() == self.vfs.real_path(&path).ok());
            let path = seen.map_or(path.clone(), |it| it.path.clone());
            let mut included = Piece { path, first_line, code, is_foreign: false };
            if let Some(tab) = tab {
                included = included.tab(tab).ok_or_else(|| place.error(format!("{name} has no tab {tab}")))?;
            }
            open.push(place);
            self.add(&included, is_foreign, open)?;
            open.pop();
        }
        self.pieces.push(piece.part(done, piece.code.len()));
        Ok(())
    }

    /// The foreign files, in the order of their includes.
    pub fn foreign(&self) -> Vec<PathBuf> {
        self.pieces.iter().filter(|piece| piece.is_foreign).map(|piece| piece.path.clone()).collect()
    }

    /// Puts `code` in the place of the first foreign file.
    pub fn fill(&mut self, code: Vec<u8>) {
        if let Some(piece) = self.pieces.iter_mut().find(|piece| piece.is_foreign) {
            piece.code = code;
        }
    }

    /// Where in the code the first foreign file stands.
    pub fn foreign_offset(&self) -> usize {
        self.pieces.iter().take_while(|piece| !piece.is_foreign).map(|piece| piece.code.len()).sum()
    }

    pub fn code(&self) -> Vec<u8> {
        self.pieces.iter().flat_map(|piece| &piece.code).copied().collect()
    }

    /// The file and line of each of `offsets`, which are in rising order. A foreign file is all line 1.
    pub fn lines(&self, offsets: impl IntoIterator<Item = usize>) -> Vec<(&Path, usize)> {
        let mut bytes = self.pieces.iter().flat_map(|piece| {
            piece.code.iter().scan(piece.first_line, |line, &byte| {
                let here = *line;
                *line += usize::from(byte == b'\n' && !piece.is_foreign);
                Some((piece.path.as_path(), here))
            })
        });
        let mut next = 0;
        offsets.into_iter().map_while(|offset| bytes.nth(offset - std::mem::replace(&mut next, offset + 1))).collect()
    }

    /// Checks the syntax, and finds the owner of each token.
    pub fn outline(&self) -> Result<Outline, Error> {
        lua::outline(&self.code()).map_err(|error| self.located(&error))
    }

    /// The names that the code may use.
    pub fn words(&self) -> Result<BTreeSet<String>, Error> {
        lua::words(&self.code()).map_err(|error| self.located(&error))
    }

    fn located(&self, error: &SyntaxError) -> Error {
        syntax_error(&self.place(error.offset), error)
    }

    /// Where a byte of [`Self::code`] was written.
    pub fn place(&self, mut offset: usize) -> Location {
        let mut index = 0;
        while index + 1 < self.pieces.len() && offset >= self.pieces[index].code.len() {
            offset -= self.pieces[index].code.len();
            index += 1;
        }
        self.pieces[index].place(offset)
    }
}

fn syntax_error(place: &Location, error: &SyntaxError) -> Error {
    place.error(format!("syntax error: {}", error.message))
}

/// The file that an `#include` line names, and the tab if it names one.
fn target(directive: &[u8]) -> (String, Option<usize>) {
    let written = &directive["#include".len()..];
    // A name's letters that are not glyphs were kept as UTF-8.
    let name = String::from_utf8(written.to_vec()).unwrap_or_else(|_| p8scii::to_text(written)).replace('\\', "/");
    let name = name.split(" --").next().unwrap_or_default().trim();
    match name.rsplit_once(':') {
        Some((file, tab)) if let Ok(tab) = usize::from_str_radix(tab, if tab.len() == 1 { 16 } else { 10 }) => {
            (file.to_owned(), Some(tab))
        }
        _ => (name.to_owned(), None),
    }
}
