//! A tree that lacks only its names.

use super::nodes::*;
use super::passes::environments::{self, Plan};
use super::passes::{Context, names};
use super::print::{Printed, Style, print};

pub struct Draft<'a> {
    pub chunk: Chunk,
    pub context: Context<'a>,
    pub plan: Plan,
    pub head: &'a [u8],
    pub style: Style<'a>,
}

impl Draft<'_> {
    /// A local gets its name in `names` only if that hides nothing.
    pub fn named(&self, names: &names::Names) -> Chunk {
        let mut chunk = self.chunk.clone();
        environments::lower(&mut chunk, &self.plan, names);
        names::for_locals(&mut chunk, self.context.choices, &self.context.facts.seen_by_system, names);
        chunk
    }

    pub fn print(&self, named: &Chunk) -> Printed {
        print(named, self.head, self.style)
    }
}
