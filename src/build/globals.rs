//! Proves when the decoder's short cuts cannot be noticed: an `eval` for a script, and globals for its variables.

use std::collections::BTreeSet;

use smidge_js::{Declaration, GlobalNames, Reach};

use super::scripts::Minified;

pub struct Scope<'a> {
    pub scripts: &'a [Minified],
    pub reach: &'a Reach,
}

/// The directive that makes a minified script strict, if it starts with one.
pub fn strict_directive(text: &str) -> Option<&str> {
    ["\"use strict\"", "'use strict'"].into_iter().find(|directive| text.starts_with(directive))
}

impl Scope<'_> {
    fn all(&self) -> impl Iterator<Item = &GlobalNames> {
        self.scripts.iter().map(|script| &script.global_names)
    }

    /// Whether nothing but the plain uses in script `index` itself can reach its top-level `name`.
    fn is_private(&self, index: usize, name: &str) -> bool {
        let reaches = |(other, global_names): (usize, &GlobalNames)| {
            other != index && (global_names.free.contains(name) || global_names.declared.contains_key(name))
        };
        !self.reach.is_open() && !self.reach.has(name) && !self.all().enumerate().any(reaches)
    }

    /// Whether an `eval` of the script would keep this declaration to itself.
    fn eval_hides(&self, index: usize, declaration: Declaration) -> bool {
        declaration == Declaration::Lexical || strict_directive(self.scripts[index].program.text()).is_some()
    }

    pub fn may_eval(&self, index: usize) -> bool {
        let mut declared = self.scripts[index].global_names.declared.iter();
        declared.all(|(name, &declaration)| match self.eval_hides(index, declaration) {
            true => self.may_hide(index, name, declaration),
            // Unlike a script's, the globals of an `eval` can be deleted.
            false => !self.reach.may_delete(name),
        })
    }

    /// Whether it is both safe and useful to put the script in a function.
    pub fn may_wrap(&self, index: usize) -> bool {
        let declared = &self.scripts[index].global_names.declared;
        declared.iter().any(|(name, &it)| name.len() == 1 && it == Declaration::Var && !self.eval_hides(index, it))
            && declared.iter().all(|(name, &declaration)| self.may_hide(index, name, declaration))
    }

    /// A global `var name` or `var top` is the window's own property. None of those has a name of two letters.
    fn may_hide(&self, index: usize, name: &str, declaration: Declaration) -> bool {
        self.is_private(index, name) && (declaration != Declaration::Var || name.len() <= 2)
    }

    /// The one-letter globals that a decoder must leave alone, or `None` if it must leave all of them alone.
    ///
    /// `evaluated` is the script that the decoder hands to `eval`, and whether it is wrapped in a function.
    /// `runs_first` says that the decoder runs ahead of every script.
    pub fn letters_in_use(&self, evaluated: Option<(usize, bool)>, runs_first: bool) -> Option<String> {
        let mut letters: BTreeSet<String> = self.reach.names().filter(|name| name.len() == 1).cloned().collect();
        for (index, global_names) in self.all().enumerate() {
            let own = evaluated.filter(|&(script, _)| script == index);
            // Any declaration but `var` starts afresh, so it does not see what an earlier decoder left.
            let sees_decoder = |declaration| match own {
                Some((_, wrapped)) => {
                    declaration == Declaration::Var && !wrapped && !self.eval_hides(index, declaration)
                }
                None => declaration == Declaration::Var || !runs_first,
            };
            let declared = global_names.declared.iter().filter(|&(_, &it)| sees_decoder(it)).map(|(name, _)| name);
            letters.extend(declared.chain(&global_names.free).filter(|name| name.len() == 1).cloned());
        }
        (!self.reach.is_open()).then(|| letters.into_iter().collect())
    }
}
