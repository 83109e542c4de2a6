//! Gives short names to labels and private members.

use std::collections::BTreeMap;

use oxc::allocator::Allocator;
use oxc::ast::ast::{LabelIdentifier, PrivateIdentifier};
use oxc::ast_visit::VisitMut;
use oxc::syntax::keyword::is_reserved_keyword;

use super::Unit;

/// The name at `index` in the order a, b, ... aa, ba, ...
pub(super) fn nth_name(mut index: usize, alphabet: &str) -> String {
    let mut name = String::new();
    loop {
        name.push(char::from(alphabet.as_bytes()[index % alphabet.len()]));
        if index < alphabet.len() {
            return name;
        }
        index = index / alphabet.len() - 1;
    }
}

pub(super) fn shorten_labels_and_private_names(unit: &mut Unit<'_>) {
    // Code in a direct `eval` can name private members.
    if !unit.scoping().root_scope_flags().contains_direct_eval() {
        let (allocator, alphabet) = (unit.allocator, unit.choices.alphabet.letters());
        let table = || Table { allocator, alphabet, names: BTreeMap::new(), next: 0 };
        Shortener { labels: table(), private_names: table() }.visit_program(&mut unit.tree);
    }
}

/// One new name for each old one, throughout the program.
struct Table<'a> {
    allocator: &'a Allocator,
    alphabet: &'static str,
    names: BTreeMap<&'a str, &'a str>,
    next: usize,
}

impl<'a> Table<'a> {
    fn shorten(&mut self, old: &'a str) -> &'a str {
        self.names.entry(old).or_insert_with(|| {
            loop {
                let name = nth_name(self.next, self.alphabet);
                self.next += 1;
                if !is_reserved_keyword(&name) {
                    break self.allocator.alloc_str(&name);
                }
            }
        })
    }
}

struct Shortener<'a> {
    labels: Table<'a>,
    private_names: Table<'a>,
}

impl<'a> VisitMut<'a> for Shortener<'a> {
    fn visit_label_identifier(&mut self, label: &mut LabelIdentifier<'a>) {
        label.name = self.labels.shorten(label.name.as_str()).into();
    }

    fn visit_private_identifier(&mut self, private: &mut PrivateIdentifier<'a>) {
        private.name = self.private_names.shorten(private.name.as_str()).into();
    }
}
