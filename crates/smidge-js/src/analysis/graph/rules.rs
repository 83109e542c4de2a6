//! The rules that the code of a program, and the model of a built-in function, are written in.

use super::*;

/// When a call happens, compared with the code that it stems from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Timing {
    #[default]
    Now,
    /// As soon as that code has ended. An error rejects a promise.
    Microtask,
    /// On an event or a timer.
    Later,
    /// Wherever the language calls it with no call in the text: an accessor, a conversion, an iterator.
    Implicit,
    /// Wherever unknown code runs.
    Foreign,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Call {
    /// `None` in a plain call, and where the receiver is bound one value at a time.
    pub this: Option<Var>,
    pub arguments: Vec<Var>,
    /// Any number of further arguments.
    pub spread: Var,
    pub result: Var,
    pub is_new: bool,
    /// `this` is shown not to be `null` or `undefined`.
    pub has_this: bool,
    /// The same for the first arguments, one of which a built-in function may make the `this` of another.
    pub has_argument: [bool; 3],
    pub timing: Timing,
    /// The code that makes the call.
    pub region: RegionId,
    /// A copy of the function that the callee seems to be, which keeps this call's values apart from those of others.
    pub copy: Option<FunctionId>,
    /// The call in the text that this one stems from. A built-in function is modelled afresh for each.
    pub origin: CallId,
}

impl Call {
    /// A call without arguments, on an object that is surely there.
    pub fn on(this: Var, timing: Timing) -> Self {
        Self { this: Some(this), has_this: true, timing, ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Read(Var),
    Write(Var),
    /// Writes a property that is not enumerable.
    Define(Var),
    /// Gives it a getter and a setter, as far as these variables hold functions.
    Attach(Var, Var),
    Invoke(CallId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Written(SiteId),
    /// A name that the language or a built-in function uses, and that must therefore stay.
    Implied(Name),
    Computed(Var),
}

/// `result = to[key] = from[key]`
#[derive(Debug, Clone, Copy)]
pub(crate) struct KeyCopy {
    pub from: Var,
    pub to: Var,
    pub result: Var,
}

/// Something that is done to all properties of an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sweep {
    /// The browser reads the names that it knows, and calls functions.
    Lend,
    /// The same, where it calls them only later.
    Schedule,
    /// Unknown code does anything.
    Expose,
    Freeze,
    Pin(Reason),
    Keys(Var, Reason),
    /// Also those that are not enumerable.
    AllKeys(Var),
    Values(Var),
    /// Lists the keys, also those of all that it holds.
    Serialise(Reason),
    CopyTo(Value),
    CopyMatching(usize, Name),
    ReadMatching(Name, Var),
    WriteMatching(Name, Var),
}

/// What happens for each value of the variable that a rule watches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    FlowTo(Var),
    Member(Key, Access),
    /// The value is a key of the objects in this variable.
    KeyOf(Var, Access),
    /// The value is the key of this one of [`Graph::key_copies`].
    CopyKey(usize),
    /// The value is its source, and the key is known by a pattern alone.
    CopyMatching(usize, Name),
    /// A member whose name was a value.
    Keyed(Name, Access),
    Call(CallId),
    CallOn(CallId, Value),
    Sweep(Sweep),
    /// The value is a slot.
    EachSlot(Sweep),
    /// The value is a prototype of this slot's object.
    Provide(SlotId),
    InheritFrom(Var),
    PrototypeOf(Value),
    Prototypes(Var),
    Heirs(Var),
    CopyFrom(Var),
    Iterate(Var),
    /// What an array pattern gets in this place.
    Item(usize, Var),
    /// `list[2]`
    Index(usize, Var),
    /// The elements of an array, or any other value itself.
    Flatten(Var),
    Await(Var),
    /// The value is an operand of a sum with no literal in it, whose result may be this text.
    Sum(Value, Var),
    /// The left side of `&&`, of which only a number or an empty string gets through.
    Falsy(Var),
    /// Only objects get through.
    Objects(Var),
    /// Only the program's own functions get through, and unknown code.
    OwnFunctions(Var),
    /// If the value is a typed array, or the constructor of one, the first variable flows to the second.
    Typed(Var, Var),
    /// If the value is a string of the program's, the second variable gets a copy of the objects in the first.
    Boxed(Var, Var),
    /// The value flows to the variable if it is a promise.
    Promises(Var),
    /// The value is the name of an element that is made.
    Element(Var),
    /// The value is an argument of `getContext`.
    Context(Var),
    /// The value is an argument of `getAttribute`.
    Attribute(Var),
    /// The value is the receiver of `toString`, whose result may be this text.
    ToString(Value, Var),
    /// The value is a function that is called with the browser's arguments. Other values are left alone.
    CallBack,
    LendUnlessFunction,
    /// Unknown code finds the value in an object that it was given. That counts unless the value is a built-in.
    /// One that runs text counts all the same if the program has put it there, which the flag says.
    ExposeInherited(bool),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule {
    pub subject: Var,
    pub action: Action,
    pub at: At,
}
