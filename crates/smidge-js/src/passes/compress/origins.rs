//! oxc gives an inlined string the span of the name that it replaces. This gives it back its own, and so its source line.

use oxc::ast::ast::{IdentifierReference, Program as Tree, StringLiteral, TemplateElement, VariableDeclarator};
use oxc::ast_visit::{Visit, VisitMut, walk};
use oxc::semantic::{Scoping, SymbolId};
use oxc::span::{GetSpan, Span};
use rustc_hash::FxHashMap;

use crate::syntax::symbol_of;

/// A shorter string is copied to all its uses, and is part of what each of them costs.
const SHORTEST_MOVED: usize = 4;
/// How many constants in a row are followed.
const LONGEST_CHAIN: usize = 4;

/// Of the tree before it is compressed. The lists are by position.
#[derive(Default)]
pub(super) struct Origins {
    /// The length of each string.
    strings: Vec<(u32, usize)>,
    uses: Vec<(u32, SymbolId)>,
    values: FxHashMap<SymbolId, Span>,
}

impl Origins {
    pub fn of(tree: &Tree<'_>, scoping: &Scoping) -> Self {
        let mut reader = Reader { scoping, origins: Self::default() };
        reader.visit_program(tree);
        reader.origins.strings.sort_unstable();
        reader.origins.uses.sort_unstable();
        reader.origins
    }

    /// Of `span` and the values that it names, the one that has written most of a string of `length`, and how much.
    fn chief(&self, span: Span, length: usize, depth: usize) -> (usize, Span) {
        let own = within(&self.strings, span).iter().map(|(_, length)| length).sum();
        // `TEXT[0]` is not `TEXT`.
        if own > 2 * length {
            return (0, span);
        }
        let uses = within(&self.uses, span).iter().filter(|_| depth < LONGEST_CHAIN && own < length / 2);
        let named = uses.filter_map(|(_, symbol)| self.values.get(symbol)).take(LONGEST_CHAIN * 2);
        let others = named.map(|&value| self.chief(value, length, depth + 1));
        others.fold((own, span), |best, other| if other.0 > best.0 { other } else { best })
    }
}

fn within<T>(list: &[(u32, T)], span: Span) -> &[(u32, T)] {
    let [start, end] = [span.start, span.end].map(|edge| list.partition_point(|(at, _)| *at < edge));
    list.get(start..end).unwrap_or_default()
}

impl<'a> VisitMut<'a> for Origins {
    fn visit_string_literal(&mut self, string: &mut StringLiteral<'a>) {
        if string.value.len() >= SHORTEST_MOVED {
            string.span = self.chief(string.span, string.value.len(), 0).1;
        }
    }
}

struct Reader<'s> {
    scoping: &'s Scoping,
    origins: Origins,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        self.origins.strings.push((string.span.start, string.value.len()));
    }

    fn visit_template_element(&mut self, piece: &TemplateElement<'a>) {
        self.origins.strings.push((piece.span.start, piece.value.raw.len()));
    }

    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        self.origins.uses.extend(symbol_of(name, self.scoping).map(|symbol| (name.span.start, symbol)));
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        if let (Some(name), Some(value)) = (variable.id.get_binding_identifier(), &variable.init) {
            self.origins.values.insert(name.symbol_id(), value.span());
        }
        walk::walk_variable_declarator(self, variable);
    }
}
