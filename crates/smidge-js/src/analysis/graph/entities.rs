//! What the graph knows of each object, property, function and stretch of code.

use std::ops::Range;

use super::*;

pub(crate) struct Object {
    pub kind: ValueKind,
    /// Holds slots, not values: all that any code has asked for.
    pub slots: Var,
    /// Holds the slots that are written or defined on the object itself.
    pub own: Var,
    /// Holds the own slots that `for`-`in` lists.
    pub enumerable: Var,
    pub prototypes: Var,
    /// The object and all that inherit from it.
    pub heirs: Var,
}

/// One property of one object.
#[derive(Default)]
pub(crate) struct Slot {
    pub object: Value,
    pub name: Name,
    pub values: Var,
    /// The language or the browser provides it.
    pub is_builtin: bool,
    pub is_own: bool,
    pub is_read: bool,
    /// Its object is frozen, or it may be read-only, so a write may throw.
    pub is_guarded: bool,
    /// Code may use it without naming it in the text.
    pub is_keyed: bool,
    /// The same, where that code may also be the language itself.
    pub is_unnamed: bool,
    /// A key that is not known, or unknown code, may have set it.
    pub is_written_blindly: bool,
    pub first_used: At,
    pub pin: Option<Blame>,
    /// The slots that a read of this one may get its value from, through inheritance or a copy.
    pub sources: Vec<SlotId>,
}

/// How a name is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Bare,
    Quoted,
    /// `{speed}`, which also names a variable.
    Shorthand,
}

impl Form {
    /// The text that puts `name` in the place of `old`.
    pub fn spell(self, name: &str, old: &str) -> String {
        match self {
            Self::Bare => name.to_owned(),
            Self::Quoted => format!("\"{name}\""),
            Self::Shorthand => format!("{name}:{old}"),
        }
    }
}

/// One place in a script that names a property.
#[derive(Default)]
pub(crate) struct Site {
    pub name: Name,
    pub script: usize,
    pub range: Range<usize>,
    pub form: Form,
    pub slots: Vec<SlotId>,
    /// The objects that it is looked up on, and the code that does so. There are none if that code never runs.
    pub subjects: Vec<(Var, RegionId)>,
    /// The text to replace, and with what, if nothing reads the property.
    pub removal: Option<(Range<usize>, &'static str)>,
    pub is_accessor: bool,
    /// It is the target of an assignment.
    pub is_assigned: bool,
    /// It gives a new object the member before other code can see that object.
    pub is_initial: bool,
}

impl Site {
    pub fn at(&self) -> At {
        At { script: self.script, offset: self.range.start, region: 0 }
    }
}

/// Where a function takes its arguments and leaves its result.
#[derive(Debug, Clone, Default)]
pub(crate) struct Frame {
    pub this: Var,
    pub parameters: Vec<Var>,
    /// The arguments after the parameters.
    pub rest: Var,
    pub result: Var,
}

#[derive(Default)]
pub(crate) struct Function {
    /// Holds the function itself.
    pub value: Var,
    pub frame: Frame,
    /// They come into force with the first call.
    pub rules: Vec<Rule>,
    /// They come into force with the first `new`.
    pub rules_for_new: Vec<Rule>,
    pub is_live: bool,
    pub is_sloppy: bool,
    pub is_class: bool,
    pub is_constructor: bool,
    pub instance: Option<Var>,
    pub script: usize,
    pub range: Range<usize>,
    /// The text to replace, and with what, if it is never called.
    pub body: Option<(Range<usize>, &'static str)>,
    /// The key that gives it its `name`.
    pub named_by: Option<SiteId>,
    /// Its own name, or that of the variable which gives it one.
    pub variable: Option<String>,
    /// For what `bind` gives, the functions that it calls. Their names are part of its own.
    pub bound: Var,
    pub name_is_read: Option<At>,
    /// The program itself reads it.
    pub is_named_in_text: bool,
    /// It is used with `new`, or its `prototype` is looked at.
    pub is_constructed: bool,
    pub region: RegionId,
    /// Where it uses `this`, and where it does so other than to reach a member.
    pub uses_this: Option<At>,
    pub shows_this: Option<At>,
    /// A call may give it no `this`.
    pub may_lack_this: bool,
}

/// A node of the call graph: the top level of a script, the body of a function, or a `try` block.
#[derive(Default)]
pub(crate) struct Region {
    pub script: usize,
    /// The function that must be called for it to run.
    pub function: Option<FunctionId>,
    /// What it may run before it ends, or straight after.
    pub callees: Vec<RegionId>,
    /// It is a `try` block whose errors are caught.
    pub is_tried: bool,
    /// An error in it rejects a promise, or is thrown where a generator is resumed.
    pub defers_errors: bool,
    pub is_generator: bool,
    /// It changes something that outlives it, or may throw.
    pub has_effects: bool,
    pub queues_microtask: Option<At>,
    pub writes_document: Option<At>,
    /// It may run handlers, or what unknown code was given.
    pub dispatches: bool,
    /// A write or `delete` that strict mode could turn into an error.
    pub writes_member: Option<At>,
    /// What surely tells strict mode from sloppy.
    pub shows_mode: Option<At>,
    /// Its uses of globals that its script does not declare.
    pub globals: Vec<GlobalUse>,
}

#[derive(Clone, Copy)]
pub(crate) struct GlobalUse {
    pub name: Name,
    pub at: At,
    pub manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    Read,
    Written,
    /// With `typeof` or `delete`, which take a name that is not there.
    Tested,
}

/// A short array literal. Its elements are told apart unless something writes to it or moves them.
pub(crate) struct Tuple {
    pub places: Vec<Var>,
    /// What the literal itself stores in the array.
    pub all: Var,
}

/// `gl.TRIANGLES`, where nothing is lost if `gl` is not evaluated.
pub(crate) struct ConstantRead {
    pub site: SiteId,
    pub range: Range<usize>,
    /// The names on the way, such as the `gl` of `this.gl`.
    pub path: Vec<Name>,
    /// It is an argument of a method of the same object, which fails first if that is no context.
    pub follows_method: bool,
}

/// A getter or setter, which runs only if its property is used.
pub(crate) struct Accessor {
    pub site: SiteId,
    pub rules: Vec<Rule>,
}
