//! Removes what nothing uses and what never runs.

use crate::builtins::STORAGE;
use crate::effects::Effects;
use crate::tree::{Declaration, Expression, Statement, Tree, rewrite_lists};

pub(crate) fn run(tree: &mut Tree) {
    let mut effects = Effects::of(tree);
    let pinned: Vec<bool> = (0..tree.symbols.len()).map(|symbol| tree.is_pinned(symbol)).collect();
    rewrite_lists(&mut tree.items, &mut |list| {
        drop_unreachable(list);
        // From the end, so that what only dead code used goes in the same sweep.
        list.reverse();
        list.retain_mut(|statement| is_needed(statement, &mut effects, &pinned));
        list.reverse();
    });
}

/// `return; a();` becomes `return;`.
fn drop_unreachable(list: &mut Vec<Statement>) {
    let Some(jump) = list.iter().position(|statement| matches!(statement, Statement::Jump(..))) else { return };
    let may_be_entered = |statement: &Statement| statement.is_indelible() || matches!(statement, Statement::Case(_));
    // A compiler may insist on a `return` after a `discard`.
    if !matches!(list[jump], Statement::Jump("discard", _)) && !list[jump + 1..].iter().any(may_be_entered) {
        let later_return =
            list[jump + 1..].iter().flat_map(Statement::nodes).any(|it| matches!(it, Statement::Jump("return", _)));
        if !later_return || matches!(list[jump], Statement::Jump("return", _)) {
            list.truncate(jump + 1);
        }
    }
}

fn is_needed(statement: &mut Statement, effects: &mut Effects, pinned: &[bool]) -> bool {
    let is_needed = match statement {
        Statement::Function(function) => {
            pinned[function.symbol] || effects.symbols[function.symbol].mentions > 0 || statement.is_indelible()
        }
        Statement::Declaration(declaration) => keeps_some(declaration, effects),
        _ => true,
    };
    if !is_needed {
        statement.symbols().for_each(|symbol| effects.symbols[symbol].mentions -= 1);
    }
    is_needed
}

/// Drops the unused variables, and tells whether the declaration still has a purpose.
fn keeps_some(declaration: &mut Declaration, effects: &mut Effects) -> bool {
    let Declaration { kind, variables } = declaration;
    let is_unused = |name: &Expression, effects: &Effects| {
        name.symbol().is_some_and(|symbol| effects.symbols[symbol].is_private && effects.symbols[symbol].mentions == 1)
    };
    // An input or output that this shader ignores may still be what the other one links to.
    let is_linked = STORAGE.iter().any(|&storage| storage != "uniform" && kind.has(storage));
    if is_linked || kind.name.is_opaque() || kind.members.is_some() || variables.is_empty() {
        return true;
    }
    variables.reverse();
    variables.retain(|variable| {
        let is_dead = is_unused(variable.target.root(), effects)
            && !variable.target.is_opaque()
            && variable.value.as_ref().is_none_or(|value| effects.is_pure(value));
        if is_dead {
            let mentioned = variable.value.iter().chain([&variable.target]).flat_map(Expression::symbols);
            mentioned.for_each(|symbol| effects.symbols[symbol].mentions -= 1);
        }
        !is_dead
    });
    variables.reverse();
    !variables.is_empty()
}
