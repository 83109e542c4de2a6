//! Which elements a selector may match. What is not understood narrows nothing, so the answer errs towards yes.

use super::token::{Class, Gap, Token};
use crate::Tag;

/// What one compound selector demands of an element. The default demands nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    name: Option<String>,
    ids: Vec<String>,
    classes: Vec<String>,
    /// What it demands of one of the element's ancestors.
    ancestor: Option<Box<Subject>>,
}

/// Whether code may give elements other ids and classes than the markup does.
#[derive(Clone, Copy)]
pub struct Mutable {
    pub ids: bool,
    pub classes: bool,
}

/// One compound selector, such as the `b.c:hover` of `a > b.c:hover`.
pub struct Compound<'a> {
    pub tokens: &'a [Token],
    pub subject: Subject,
    /// It follows a `+`.
    pub is_adjacent: bool,
}

impl Subject {
    fn of(tokens: &[Token]) -> Self {
        let mut subject = Self::default();
        // After a `|` comes the real name; and these select other elements than the one before them.
        if tokens.iter().any(|token| token.is("|") || token.is_named(Class::Function, "slotted part")) {
            return subject;
        }
        for (index, token) in tokens.iter().enumerate() {
            let name = token.value.to_ascii_lowercase();
            match (token.class, index.checked_sub(1).map(|before| tokens[before].text.as_str())) {
                (Class::Ident, None) => subject.name = Some(name),
                (Class::Ident, Some(".")) => subject.classes.push(name),
                (Class::Ident, Some(":")) if name == "root" => subject.name = Some("html".to_owned()),
                (Class::Hash, _) => subject.ids.push(name),
                _ => {}
            }
        }
        subject
    }

    /// Elements that have this one's name and id, as the subject of its `style` attribute.
    pub fn like(tag: &Tag) -> Self {
        let ids = tag.get("id").map(str::to_owned).into_iter().collect();
        Self { name: Some(tag.name.clone()), ids, ..Self::default() }
    }

    /// Letter case is ignored, as it is in quirks mode. Ancestors are too, since code may move an element.
    pub fn may_match(&self, tag: &Tag, mutable: Mutable) -> bool {
        self.name.as_ref().is_none_or(|name| *name == tag.name)
            && (mutable.ids || self.ids.iter().all(|id| tag.get("id").is_some_and(|it| it.eq_ignore_ascii_case(id))))
            && (mutable.classes || self.classes.iter().all(|class| tag.lists("class", class)))
    }

    /// The same, for a child of `parent`, the head or the body, that code leaves alone.
    pub fn may_match_in(&self, parent: &str, tag: &Tag) -> bool {
        self.may_match(tag, Mutable { ids: false, classes: false })
            && self.ancestor.as_ref().is_none_or(|it| it.name.is_none() || it.names("html") || it.names(parent))
    }

    pub fn names(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }
}

/// The compounds of a selector without commas, from left to right.
pub fn compounds(selector: &[Token]) -> Vec<Compound<'_>> {
    let is_combinator = |token: &Token| token.is("> + ~");
    let pieces =
        selector.chunk_by(|before, after| after.gap != Gap::Space && !is_combinator(before) && !is_combinator(after));
    let (mut found, mut combinator) = (Vec::<Compound>::new(), " ");
    for tokens in pieces {
        if is_combinator(&tokens[0]) {
            combinator = &tokens[0].text;
            continue;
        }
        let ancestor = found.last().filter(|_| matches!(combinator, " " | ">"));
        let ancestor = ancestor.map(|compound| Box::new(Subject::of(compound.tokens)));
        found.push(Compound {
            tokens,
            subject: Subject { ancestor, ..Subject::of(tokens) },
            is_adjacent: combinator == "+",
        });
        combinator = " ";
    }
    found
}
