//! What a view remembers about the code's reads and writes. `accesses` and `members` find it out.
//!
//! Each variable and private member has a bit, which it may share with others. One more stands for all other state:
//! elements, members that others may reach, and the browser.

use std::collections::BTreeMap;
use std::ops::BitOr;

use oxc::semantic::NodeId;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Places {
    pub shared: u128,
    /// Variables as their own function sees them. No call gets at these.
    pub local: u64,
}

impl Places {
    pub const NONE: Self = Self { shared: 0, local: 0 };
    pub const PUBLIC: Self = Self { shared: 1, local: 0 };
    pub const SHARED: Self = Self { shared: u128::MAX, local: 0 };

    pub fn shared(index: usize) -> Self {
        Self { shared: 2 << (index % 127), local: 0 }
    }

    fn meets(self, other: Self) -> bool {
        self.shared & other.shared != 0 || self.local & other.local != 0
    }
}

impl BitOr for Places {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { shared: self.shared | other.shared, local: self.local | other.local }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Access {
    pub reads: Places,
    pub writes: Places,
    pub may_throw: bool,
    /// It may be there only to make the browser lay out the page, or to fail where a name has no value.
    pub is_probe: bool,
    /// What follows may not run.
    pub jumps: bool,
}

impl Access {
    pub const NONE: Self =
        Self { reads: Places::NONE, writes: Places::NONE, may_throw: false, is_probe: false, jumps: false };
    pub const THROWING: Self = Self { may_throw: true, ..Self::NONE };
    pub const READING: Self = Self { reads: Places::PUBLIC, ..Self::THROWING };
    pub const WRITING: Self = Self { writes: Places::PUBLIC, ..Self::READING };
    pub const READING_ALL: Self = Self { reads: Places::SHARED, ..Self::THROWING };
    pub const ANYTHING: Self = Self { writes: Places::SHARED, ..Self::READING_ALL };

    /// Whether something would be lost if it did not run, apart from an error.
    pub fn has_effects(self) -> bool {
        self.writes != Places::NONE || self.is_probe
    }

    /// Whether the order of the two matters, apart from errors and jumps.
    pub fn clashes(self, other: Self) -> bool {
        self.writes.meets(other.reads | other.writes) || other.writes.meets(self.reads)
    }

    /// As the caller of the function sees it.
    pub fn outside(self) -> Self {
        Self {
            reads: Places { local: 0, ..self.reads },
            writes: Places { local: 0, ..self.writes },
            jumps: false,
            ..self
        }
    }
}

impl BitOr for Access {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            may_throw: self.may_throw || other.may_throw,
            is_probe: self.is_probe || other.is_probe,
            jumps: self.jumps || other.jumps,
        }
    }
}

pub(super) struct Accesses {
    /// What each node does once its children are done.
    pub own: Vec<Access>,
    /// For each node, the function or class that runs it.
    pub owners: Vec<NodeId>,
}

#[derive(Default)]
pub(super) struct Member {
    /// Properties of literals, methods and fields.
    pub definitions: Vec<NodeId>,
    /// The `a.b` that are not assigned to, and those that are.
    pub reads: Vec<NodeId>,
    pub writes: Vec<NodeId>,
    /// It is also in a pattern or a string.
    pub has_other_uses: bool,
    /// All the functions that it may hold, if it can hold nothing else.
    pub functions: Option<Vec<NodeId>>,
}

pub(super) type Members<'a> = BTreeMap<&'a str, Member>;
