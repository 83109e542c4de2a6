//! Text that remembers where each of its tokens came from, through edits, joins and printing.

use std::ops::Range;
use std::sync::Arc;

use crate::lines::Lines;
use crate::{Error, ErrorKind, Origin, Script, Source};

/// A byte of one of [`Mapped::sources`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub source: u32,
    pub offset: u32,
}

/// The text from `start` to the next mark came from `place`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mark {
    pub start: u32,
    pub place: Option<Place>,
}

/// New text for a range of the old.
pub(crate) type Edit = (Range<usize>, String);

#[derive(Debug, Clone, Default)]
pub(crate) struct Mapped {
    pub text: String,
    pub sources: Vec<Arc<Source>>,
    /// In rising order of `start`.
    pub marks: Vec<Mark>,
}

impl Mapped {
    pub fn generated(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Generated text that stands for the whole of `source`.
    pub fn standing_for(source: Arc<Source>, text: String) -> Self {
        Self {
            text,
            sources: vec![source],
            marks: vec![Mark { start: 0, place: Some(Place { source: 0, offset: 0 }) }],
        }
    }

    /// The script's own text, with line feeds for line ends, as JavaScript reads it anyway.
    pub fn of_script(script: &Script) -> Self {
        let mut mapped = Self { sources: vec![script.source.clone()], ..Self::default() };
        let (text, mut in_word) = (script.text(), false);
        for (offset, character) in text.char_indices() {
            if character == '\r' && text[offset + 1..].starts_with('\n') || offset == 0 && character == '\u{feff}' {
                continue;
            }
            let is_word = character.is_alphanumeric() || matches!(character, '_' | '$');
            if !(character.is_whitespace() || is_word && in_word) {
                let place = Place { source: 0, offset: (script.range.start + offset) as u32 };
                mapped.mark(mapped.text.len(), Some(place));
            }
            in_word = is_word;
            mapped.text.push(character);
        }
        mapped
    }

    /// Says that the text from `start` on came from `place`. Marks are made from left to right.
    pub fn mark(&mut self, start: usize, place: Option<Place>) {
        let start = start as u32;
        match self.marks.last_mut() {
            Some(last) if last.start >= start => last.place = place,
            Some(last) if last.place == place => {}
            _ => self.marks.push(Mark { start, place }),
        }
    }

    pub fn place(&self, offset: usize) -> Option<Place> {
        let after = self.marks.partition_point(|mark| mark.start as usize <= offset);
        self.marks[..after].last()?.place
    }

    pub fn resolve(&self, place: Place) -> Origin<'_> {
        Origin { source: &self.sources[place.source as usize], offset: place.offset as usize }
    }

    pub fn error(&self, kind: ErrorKind, message: impl Into<String>, offset: usize) -> Error {
        let origin = self.place(offset).map(|place| self.resolve(place));
        Error::new(kind, message).at(origin.map(|origin| origin.source.location(origin.offset)))
    }

    /// The index of `source` in [`Self::sources`], which gains it if it is new.
    pub fn adopt(&mut self, source: &Arc<Source>) -> u32 {
        let index = self.sources.iter().position(|known| Arc::ptr_eq(known, source)).unwrap_or_else(|| {
            self.sources.push(source.clone());
            self.sources.len() - 1
        });
        index as u32
    }

    pub fn push_generated(&mut self, text: &str) {
        self.mark(self.text.len(), None);
        self.text.push_str(text);
    }

    pub fn append(&mut self, other: &Self) {
        let indices: Vec<u32> = other.sources.iter().map(|source| self.adopt(source)).collect();
        let base = self.text.len();
        self.push_generated(&other.text);
        for mark in &other.marks {
            let place = mark.place.map(|place| Place { source: indices[place.source as usize], ..place });
            self.mark(base + mark.start as usize, place);
        }
    }

    /// Adds a part of `other`, which has the same sources.
    pub fn copy(&mut self, other: &Self, part: Range<usize>) {
        let base = self.text.len();
        let first = other.marks.partition_point(|mark| mark.start as usize <= part.start);
        self.mark(base, other.marks[..first].last().and_then(|mark| mark.place));
        for mark in other.marks[first..].iter().take_while(|mark| (mark.start as usize) < part.end) {
            self.mark(base + mark.start as usize - part.start, mark.place);
        }
        self.text.push_str(&other.text[part]);
    }

    /// New text takes the place of what it replaces. An edit inside an earlier one is dropped.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|(range, _)| range.start);
        edits.push((self.text.len()..self.text.len(), String::new()));
        let mut result = Self { sources: self.sources.clone(), ..Self::default() };
        let mut done = 0;
        for (range, replacement) in edits {
            if range.start < done {
                continue;
            }
            let base = result.text.len();
            result.mark(base, self.place(done));
            let first = self.marks.partition_point(|mark| mark.start as usize <= done);
            for mark in self.marks[first..].iter().take_while(|mark| mark.start as usize <= range.start) {
                result.mark(base + mark.start as usize - done, mark.place);
            }
            result.text.push_str(&self.text[done..range.start]);
            result.text.push_str(&replacement);
            done = range.end;
        }
        result
    }

    /// As [`Self::edited`], and moves `places`, which are in order and begin and end outside the edits, along.
    pub fn edited_with<T>(&self, mut edits: Vec<Edit>, places: &mut [(T, Range<usize>)]) -> Self {
        edits.sort_by_key(|(range, _)| range.start);
        let (mut pending, mut done, mut growth) = (edits.iter().peekable(), 0, 0);
        for offset in places.iter_mut().flat_map(|(_, place)| [&mut place.start, &mut place.end]) {
            while let Some((range, text)) = pending.next_if(|(range, _)| range.start < *offset) {
                if range.start >= done {
                    (done, growth) = (range.end, growth + text.len() as isize - range.len() as isize);
                }
            }
            *offset = done.max(*offset).saturating_add_signed(growth);
        }
        self.edited(edits)
    }

    /// `text`, which was printed from this one with the source map `map`.
    pub fn printed(&self, text: String, map: &oxc_sourcemap::SourceMap<'_>) -> Self {
        let (old_lines, new_lines) = (Lines::of(&self.text), Lines::of(&text));
        let mut result = Self { text, sources: self.sources.clone(), marks: Vec::new() };
        for token in map.get_tokens() {
            let start = result.text.floor_char_boundary(new_lines.offset(token.get_dst_line(), token.get_dst_col()));
            result.mark(start, self.place(old_lines.offset(token.get_src_line(), token.get_src_col())));
        }
        result
    }
}
