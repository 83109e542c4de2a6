//! What code reads and writes, and whether it may be dropped or moved.

use std::collections::BTreeSet;

use crate::builtins;
use crate::tree::{Expression, Name, Role, Statement, SymbolId, Tree};

/// What is known of each symbol, in the tree as it was when this was gathered.
pub(crate) struct Effects {
    pub symbols: Vec<SymbolInfo>,
    /// Names of variables that cannot be renamed apart, and so could capture code that is moved.
    capturing_names: BTreeSet<String>,
    /// Default precisions change on the way through the shader.
    mixes_precisions: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct SymbolInfo {
    name: String,
    /// Mentions, of which a variable's declaration is one.
    pub mentions: usize,
    /// It may change after its declaration.
    pub is_written: bool,
    /// Nothing but the tree uses it, and it has one declaration.
    pub is_private: bool,
    pub is_float: bool,
    /// A compiler knows its value.
    pub is_const: bool,
    /// Its precision may differ from the default for floats.
    has_own_precision: bool,
    is_integer: bool,
    /// A function with `out` parameters.
    writes_arguments: bool,
    /// A function with side effects, or one that reads top-level variables that change.
    is_impure: bool,
    /// A function that samples textures or takes derivatives.
    samples: bool,
}

impl Effects {
    pub fn of(tree: &Tree) -> Self {
        let info = tree.symbols.iter().enumerate().map(|(id, symbol)| {
            let value_type = symbol.value_type.as_deref().unwrap_or_default();
            let is_private = !tree.is_pinned(id) && !symbol.is_ambiguous;
            SymbolInfo {
                name: symbol.name.clone(),
                is_written: !symbol.is_function && tree.is_pinned(id),
                is_private,
                is_float: builtins::is_float_type(value_type),
                has_own_precision: symbol.has_own_precision || value_type.is_empty(),
                is_integer: value_type.contains("int") || value_type.starts_with(['i', 'u']),
                // Until its body has been seen.
                is_impure: symbol.is_function,
                ..SymbolInfo::default()
            }
        });
        let pinned = tree.symbols.iter().filter(|symbol| {
            symbol.role == Role::Local && tree.fixed.contains(&symbol.name)
                || symbol.is_ambiguous && !symbol.is_function
        });
        let sets_precision =
            |node: &Statement| matches!(node, Statement::Verbatim(tokens) if tokens.len() > 2 && tokens[2].is("float"));
        let first_function = tree.items.iter().position(|item| matches!(item, Statement::Function(_))).unwrap_or(0);
        let mut effects = Self {
            symbols: info.collect(),
            capturing_names: pinned.map(|symbol| symbol.name.clone()).collect(),
            mixes_precisions: tree.items[first_function..].iter().flat_map(Statement::nodes).any(sets_precision),
        };
        for function in tree.functions() {
            let mut kinds = function.parameters.iter().map(|parameter| &parameter.kind);
            let writes = kinds.any(|kind| kind.has("out") || kind.has("inout") || kind.name.is_opaque());
            effects.symbols[function.symbol].writes_arguments |= writes;
        }
        for statement in tree.statements() {
            let Statement::Declaration(declaration) = statement else { continue };
            declaration.symbols().for_each(|symbol| effects.symbols[symbol].is_const |= declaration.kind.has("const"));
        }
        for expression in tree.statements().flat_map(Statement::expressions) {
            expression.symbols().for_each(|symbol| effects.symbols[symbol].mentions += 1);
            for symbol in effects.written(expression).into_iter().filter_map(Expression::symbol) {
                effects.symbols[symbol].is_written = true;
            }
        }
        effects.study_functions(tree);
        effects
    }

    /// Functions are defined before they are called, but for prototypes, which count as impure.
    fn study_functions(&mut self, tree: &Tree) {
        let mut seen = BTreeSet::new();
        for item in &tree.items {
            let Statement::Function(function) = item else { continue };
            let is_local = |target: &Expression| target.symbol().is_some_and(|id| tree.symbols[id].role == Role::Local);
            let changes = |id: SymbolId| tree.symbols[id].role != Role::Local && self.symbols[id].is_written;
            let is_impure = function.body.is_none()
                || self.symbols[function.symbol].writes_arguments
                || item.nodes().any(|node| matches!(node, Statement::Jump("discard", _) | Statement::Verbatim(_)))
                || item.symbols().any(changes)
                || item.all_expressions().any(|expression| {
                    self.calls_impure(expression)
                        || expression.nodes().any(is_output)
                        || !self.written(expression).into_iter().all(is_local)
                });
            let samples = item.all_expressions().any(|expression| self.samples(expression));
            let info = &mut self.symbols[function.symbol];
            let is_overload = !seen.insert(function.symbol);
            info.is_impure = is_impure || is_overload && info.is_impure;
            info.samples |= samples;
        }
    }

    /// The variables that `expression` may assign, not counting what the functions that it calls do to top-level ones.
    pub fn written<'e>(&self, expression: &'e Expression) -> Vec<&'e Expression> {
        if expression.nodes().any(|node| matches!(node, Expression::Name(Name::Unknown(_)))) {
            return expression.nodes().filter(|node| matches!(node, Expression::Name(_))).collect();
        }
        let writes_arguments = |callee: &Expression| {
            callee.builtin() == Some("modf") || callee.symbol().is_some_and(|id| self.symbols[id].writes_arguments)
        };
        let targets = expression.nodes().flat_map(|node| match node {
            Expression::Binary(_, operands) if node.is_assignment() => &operands[..1],
            Expression::Prefix("++" | "--", _) | Expression::Postfix(..) => node.children(),
            Expression::Call(parts) if writes_arguments(&parts[0]) => &parts[1..],
            _ => &[],
        });
        targets.map(Expression::root).collect()
    }

    pub fn calls_impure(&self, expression: &Expression) -> bool {
        expression.is_opaque() || expression.symbols().any(|symbol| self.symbols[symbol].is_impure)
    }

    pub fn samples(&self, expression: &Expression) -> bool {
        expression.nodes().any(|node| {
            node.builtin().is_some_and(builtins::is_sampling)
                || node.symbol().is_some_and(|id| self.symbols[id].samples)
        })
    }

    /// Whether leaving it out changes nothing but its value.
    pub fn is_pure(&self, expression: &Expression) -> bool {
        !self.calls_impure(expression) && self.written(expression).is_empty()
    }

    /// Whether some part of it may have another precision than a plain `float` variable. An operation takes the
    /// highest precision of its operands, and a literal has none, so inlining near such a part could lower it.
    pub fn has_odd_precision(&self, expression: &Expression) -> bool {
        let has_integer = |part: &Expression| part.symbols().any(|symbol| self.symbols[symbol].is_integer);
        expression.nodes().any(|node| match node {
            Expression::Name(Name::Builtin(name)) => {
                name.starts_with("gl_") && !is_output(node) || builtins::is_sampling(name)
            }
            Expression::Name(Name::Symbol(symbol)) => self.symbols[*symbol].has_own_precision,
            Expression::Call(parts) => {
                parts[0].builtin().is_some_and(builtins::is_float_type) && parts[1..].iter().any(has_integer)
            }
            _ => false,
        })
    }

    /// Whether it gives the same value wherever its variables have the same values, also under a condition.
    pub fn can_move(&self, expression: &Expression) -> bool {
        let could_be_captured = |node: &Expression| {
            let name = node.builtin().or(node.symbol().map(|symbol| self.symbols[symbol].name.as_str()));
            name.is_some_and(|name| self.capturing_names.contains(name))
        };
        self.is_pure(expression)
            && !self.mixes_precisions
            && !self.samples(expression)
            && !self.has_odd_precision(expression)
            && !expression.nodes().any(|node| is_output(node) || could_be_captured(node))
    }
}

/// A built-in variable that a shader writes.
fn is_output(node: &Expression) -> bool {
    let outputs = ["gl_Position", "gl_PointSize", "gl_FragColor", "gl_FragData", "gl_FragDepth", "gl_FragDepthEXT"];
    node.builtin().is_some_and(|name| outputs.contains(&name))
}
