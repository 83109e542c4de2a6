//! What code may see of data: parsed JSON, a `dataset` or a message.

use super::graph::{self, Sweep};
use super::{Analysis, Reason};

impl Analysis {
    /// Whether code may get at the value of this key in some data.
    pub fn reads_data(&self, key: &str) -> bool {
        let graph = &self.solver.graph;
        let read = graph.slots.iter().filter(|slot| slot.object == graph::DATA && slot.is_read);
        // Numbers, booleans, and the strings that are no member's name, share one slot.
        let is_piece =
            |text: &String| key.contains(text) && (text.len() > 1 || !text.chars().all(char::is_alphanumeric));
        let may_be_spelt =
            || graph::spells_primitive(key) || key.parse::<f64>().is_ok() || self.shared.strings.iter().any(is_piece);
        read.map(|slot| slot.name).any(|name| graph.may_be(name, key) || name == graph::ELEMENTS && may_be_spelt())
            || self.unseen(key).is_some()
            || self.sweeps_of_data().any(|sweep| match sweep {
                Sweep::ReadMatching(pattern, to) => to != graph::NOTHING && graph.may_be(pattern, key),
                Sweep::Keys(..) | Sweep::AllKeys(_) | Sweep::WriteMatching(..) => false,
                _ => true,
            })
    }

    /// Whether the code's strings may put this name together, in any letter case, or it names a member.
    pub fn may_spell(&self, name: &str) -> bool {
        let lower = name.to_lowercase();
        let is_piece = |word: &str| word.len() > 1 && lower.contains(&word.to_lowercase()) || word == name;
        self.unseen(name).is_some() || self.has_member(name) || self.words_in_strings().any(is_piece)
    }

    /// Whether code may get at the keys of some data.
    pub fn lists_data(&self) -> bool {
        self.reach.unknown_code.is_some()
            || (self.sweeps_of_data())
                .any(|it| !matches!(it, Sweep::ReadMatching(..) | Sweep::WriteMatching(..) | Sweep::Values(_)))
    }

    /// What is done to data as a whole, and may bring a part of it back to the program.
    fn sweeps_of_data(&self) -> impl Iterator<Item = Sweep> {
        let all = self.solver.swept.iter().filter(|(object, _)| *object == graph::DATA).map(|&(_, sweep)| sweep);
        all.filter(|it| !matches!(it, Sweep::Lend | Sweep::Freeze | Sweep::Pin(_)))
            .filter(|it| !matches!(it, Sweep::Keys(_, Reason::Logged) | Sweep::Serialise(Reason::Logged)))
    }
}
