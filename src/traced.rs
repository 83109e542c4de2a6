//! Text that remembers where each part of it came from.

use std::ops::Range;
use std::sync::Arc;

use smidge_js::{Location, Program, Source};

/// A place in an original file.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub offset: usize,
}

#[derive(Clone, Debug)]
enum Trace {
    /// All of the stretch comes from one place, or from none.
    Place(Option<Place>),
    /// The stretch is this program's text, which has places of its own.
    Program(Arc<Program>),
}

#[derive(Clone, Debug, Default)]
pub struct Traced {
    text: String,
    stretches: Vec<(Range<usize>, Trace)>,
}

impl Traced {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, text: &str, place: Option<Place>) {
        self.push_trace(text, Trace::Place(place));
    }

    pub fn push_program(&mut self, program: &Arc<Program>) {
        self.push_trace(program.text(), Trace::Program(program.clone()));
    }

    fn push_trace(&mut self, text: &str, trace: Trace) {
        let start = self.text.len();
        self.text.push_str(text);
        self.stretches.push((start..self.text.len(), trace));
    }

    pub fn append(&mut self, other: &Self) {
        for (range, trace) in &other.stretches {
            self.push_trace(&other.text[range.clone()], trace.clone());
        }
    }

    /// Appends `other` with `escape` applied to each piece of it.
    pub fn append_escaped(&mut self, other: &Self, escape: impl Fn(&str) -> String) {
        for (range, place) in other.pieces() {
            self.push(&escape(&other.text[range]), place);
        }
    }

    /// The whole text, cut into consecutive ranges that have one origin each.
    pub fn pieces(&self) -> Vec<(Range<usize>, Option<Place>)> {
        let mut pieces = Vec::new();
        for (range, trace) in &self.stretches {
            match trace {
                Trace::Place(place) => pieces.push((range.clone(), place.clone())),
                Trace::Program(program) => pieces.extend(program.pieces().into_iter().map(|(piece, origin)| {
                    let place = origin.map(|origin| Place { source: origin.source.clone(), offset: origin.offset });
                    (range.start + piece.start..range.start + piece.end, place)
                })),
            }
        }
        pieces
    }

    /// The original of a position as browsers give it: from 1, with columns in UTF-16 units.
    pub fn locate(&self, line: usize, column: usize) -> Option<Location> {
        let offset = offset_of(&self.text, line, column)?;
        let (range, trace) = self.stretches.iter().find(|(range, _)| range.contains(&offset))?;
        match trace {
            Trace::Place(place) => place.as_ref().map(|place| place.source.location(place.offset)),
            Trace::Program(program) => {
                program.origin(offset - range.start).map(|origin| origin.source.location(origin.offset))
            }
        }
    }
}

impl From<&Arc<Program>> for Traced {
    fn from(program: &Arc<Program>) -> Self {
        let mut traced = Self::default();
        traced.push_program(program);
        traced
    }
}

fn offset_of(text: &str, line: usize, column: usize) -> Option<usize> {
    let start: usize = text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    let mut units = 0;
    let (offset, _) = text[start..].char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units >= column
    })?;
    Some(start + offset)
}
