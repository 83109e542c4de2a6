//! How much code that has not run lies behind each gauged comparison.

use std::collections::HashMap;

use crate::coverage::{Coverage, Text};
use crate::harness::GAUGE;

/// Characters from a comparison to the code that it guards.
const LONGEST_TEST: usize = 150;

#[derive(Default)]
pub struct Prizes {
    /// In UTF-16, as coverage counts, and in its order.
    scripts: Vec<Vec<u16>>,
    /// The script and the place of each comparison, by its id.
    places: HashMap<u32, (usize, usize)>,
}

impl Prizes {
    pub fn read(&mut self, Text { code, .. }: &Text) {
        let mut start = 0;
        for piece in code.split(GAUGE) {
            let id = piece.strip_prefix('(').and_then(|it| it.split_once(',')?.0.parse().ok());
            self.places.extend(id.map(|id: u32| (id, (self.scripts.len(), start))));
            start += piece.encode_utf16().count() + GAUGE.len();
        }
        self.scripts.push(code.encode_utf16().collect());
    }

    /// The characters that have not run, from the comparison to the next long stretch that has. A block that was entered
    /// is the outcome that it has had, so what that holds does not count.
    pub fn of(&self, id: u32, coverage: &Coverage) -> usize {
        let Some(&(script, start)) = self.places.get(&id) else { return 0 };
        let (mut prize, mut stretch, mut depth) = (0, 0, 0usize);
        for (&unit, &ran) in self.scripts[script].iter().zip(coverage.ran(script)).skip(start) {
            if unit == u16::from(b'{') && (ran == 1 || depth > 0) {
                depth += 1;
            } else if depth > 0 {
                depth -= usize::from(unit == u16::from(b'}'));
            } else if ran == 0 {
                (prize, stretch) = (prize + 1, 0);
            } else if stretch == LONGEST_TEST {
                break;
            } else {
                stretch += 1;
            }
        }
        prize
    }
}
