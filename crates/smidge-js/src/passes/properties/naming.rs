//! Gives out the new names. Which way packs best depends on the program, so the caller's tuner chooses.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::verdict::{Property, Verdict};
use crate::analysis::LONGEST_NAME;
use crate::analysis::graph::Value;
use crate::passes::choices::Alphabet;
use crate::passes::rename::nth_name;
use crate::platform::Traits;

const LETTERS: &str = Alphabet::Abc.letters();
/// The short names that strings, arrays and promises have, and the keywords.
const TAKEN_EVERYWHERE: [&str; 5] = ["at", "do", "if", "in", "of"];

/// Equivalent ways to name properties. The default suits deflate, and [`Self::for_packing`] the model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct PropertyChoices {
    rename: Rename,
    letters: Letters,
    /// Gives each property a name of its own. Otherwise those of objects that never meet may share one.
    unique: bool,
    /// Leaves in what is never used, which shows what removing it saves.
    #[serde(skip)]
    keep_unused: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Rename {
    /// Only names that then vanish from the text.
    #[default]
    Vanishing,
    All,
    None,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Letters {
    /// The most used properties get the first letters.
    Use,
    /// Properties get letters in the order of the text.
    #[default]
    Order,
    /// A property gets a letter of its old name if it can.
    Initials,
}

impl PropertyChoices {
    /// How many independent choices there are.
    pub const COUNT: usize = 3;

    pub fn for_packing() -> Self {
        Self { rename: Rename::All, ..Self::default() }
    }

    /// As [`Choices::long_shots`](crate::Choices::long_shots).
    pub fn long_shots(&self) -> usize {
        [self.unique, self.letters == Letters::Initials, self.rename == Rename::None].map(usize::from).iter().sum()
    }

    /// These choices with the one at `index` changed in each possible way, for a tuner to try in turn.
    pub fn alternatives(&self, index: usize) -> Vec<Self> {
        let mut all = match index {
            0 => vec![Self { unique: !self.unique, ..*self }],
            1 => [Letters::Use, Letters::Order, Letters::Initials].map(|letters| Self { letters, ..*self }).to_vec(),
            2 => [Rename::Vanishing, Rename::All, Rename::None].map(|rename| Self { rename, ..*self }).to_vec(),
            _ => Vec::new(),
        };
        all.retain(|choices| choices != self);
        all
    }

    /// These choices, with what `changed` has changed against `base`.
    pub fn with_change(self, base: Self, changed: Self) -> Self {
        Self {
            rename: if changed.rename == base.rename { self.rename } else { changed.rename },
            letters: if changed.letters == base.letters { self.letters } else { changed.letters },
            unique: if changed.unique == base.unique { self.unique } else { changed.unique },
            ..self
        }
    }

    pub fn without_renaming(self) -> Self {
        Self { rename: Rename::None, ..self }
    }

    /// Changes nothing at all. Unused code is not renamed, so it cannot stay while the rest is.
    pub fn untouched() -> Self {
        Self { rename: Rename::None, keep_unused: true, ..Self::default() }
    }

    pub fn removes_unused(&self) -> bool {
        !self.keep_unused
    }

    fn renames(&self, property: &Property) -> bool {
        property.name.len() > 1
            && match self.rename {
                Rename::Vanishing => !property.is_also_kept,
                Rename::All => true,
                Rename::None => false,
            }
    }
}

/// The new name of each of the verdict's properties.
pub(super) fn assign(verdict: &Verdict, choices: &PropertyChoices) -> Vec<Option<String>> {
    let properties = &verdict.properties;
    let mut order: Vec<usize> = (0..properties.len()).filter(|&index| choices.renames(&properties[index])).collect();
    order.sort_by_key(|&index| {
        let uses = if choices.letters == Letters::Order { 0 } else { properties[index].places.len() };
        (!properties[index].is_forced, std::cmp::Reverse(uses))
    });
    let short_names = (0..).map(|index| nth_name(index, LETTERS)).take_while(|name| name.len() <= LONGEST_NAME);
    let mut unused: Vec<String> = short_names.filter(|name| !TAKEN_EVERYWHERE.contains(&&**name)).collect();

    let mut taken: FxHashMap<Value, BTreeSet<String>> = verdict.taken.clone();
    let mut names = vec![None; properties.len()];
    for index in order {
        let property = &properties[index];
        let is_free = |name: &String| {
            let is_known = || verdict.short_words.contains(name) || Traits::of(name).is_some();
            !((property.is_forced || property.meets_browser) && is_known())
                && !property.objects.iter().any(|object| taken.get(object).is_some_and(|names| names.contains(name)))
        };
        let initials = property.name.chars().filter(|_| choices.letters == Letters::Initials).filter(char::is_ascii);
        let initials = initials.flat_map(|letter| [letter.to_ascii_lowercase(), letter.to_ascii_uppercase()]);
        let mut preferred = initials.filter_map(|letter| {
            unused.iter().take(LETTERS.len()).position(|name| name.len() == 1 && name.starts_with(letter))
        });
        let place = preferred.find(|&place| is_free(&unused[place])).or_else(|| unused.iter().position(is_free));
        let Some(place) = place.filter(|&place| unused[place].len() < property.name.len()) else { continue };
        let name = if !choices.unique && !property.is_forced { unused[place].clone() } else { unused.remove(place) };
        for &object in &property.objects {
            taken.entry(object).or_default().insert(name.clone());
        }
        names[index] = Some(name);
    }
    names
}
