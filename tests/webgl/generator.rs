//! Seeded fragment shaders that are full of shadowing, side effects and needless parentheses.
//! They compute with small whole numbers, so every correct spelling gives exactly the same pixels.

const NAMES: [&str; 5] = ["alpha", "beta", "gamma", "a", "i"];

pub struct Generator {
    seed: u64,
    /// Variables in scope, and whether each may be assigned.
    variables: Vec<(&'static str, bool)>,
    /// Where the innermost scope begins in `variables`.
    scope: usize,
    functions: usize,
}

impl Generator {
    pub fn shader(seed: u64) -> String {
        let variables = vec![("alpha", true), ("beta", false), ("place.x", false), ("place.y", false)];
        let mut generator = Self { seed, variables, scope: 0, functions: 0 };
        let functions: String = (0..4).map(|_| generator.function()).collect();
        let result = generator.body(2, |generator| {
            let [red, green] = [(); 2].map(|()| generator.value(2));
            format!("gl_FragColor = vec4(mod(vec3({red}, {green}, alpha), 251.0) / 255.0, 1.0);")
        });
        format!(
            "precision highp float;\n#define SUM 1.0 + 2.0\n#define ON\nvec2 place; float alpha = 2.0; const float beta = 3.0;
             float bump(inout float value) {{ value += 1.0; return value; }}
             {functions} void main() {{ place = floor(gl_FragCoord.xy / 4.0); {result} }}"
        )
    }

    fn below(&mut self, limit: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % limit
    }

    fn function(&mut self) -> String {
        let (outer, parameter) = (self.variables.len(), NAMES[self.below(NAMES.len())]);
        self.variables.push((parameter, true));
        self.scope = outer;
        let count = self.below(2) * 3;
        let statements: String = (0..count).map(|_| self.statement(1)).collect();
        let result = self.value(2);
        self.variables.truncate(outer);
        self.functions += 1;
        format!("float function{}(float {parameter}) {{ {statements} return mod({result}, 7.0); }}\n", self.functions)
    }

    fn body(&mut self, depth: usize, last: impl FnOnce(&mut Self) -> String) -> String {
        let (outer, scope) = (self.variables.len(), self.scope);
        self.scope = outer;
        let count = self.below(3 + 3 * depth);
        let statements = (0..count).map(|_| self.statement(depth)).collect::<String>() + &last(self);
        self.variables.truncate(outer);
        self.scope = scope;
        format!("{{ {statements} }}")
    }

    fn variable(&mut self) -> (&'static str, bool) {
        let index = self.below(self.variables.len());
        let name = self.variables[index].0;
        *self.variables.iter().rfind(|(other, _)| *other == name).unwrap()
    }

    /// Calls stand alone, because compilers differ in when they read the other operands.
    fn effect(&mut self) -> String {
        match (self.below(5), self.variable()) {
            (0, (name, true)) => format!("bump({name})"),
            (1, (name, true)) => format!("{name}++"),
            (2 | 3, _) if self.functions > 0 => {
                format!("function{}({})", 1 + self.below(self.functions), self.value(1))
            }
            _ => format!("mod({}, 9.0)", self.value(2)),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let (name, (target, is_writable)) = (NAMES[self.below(NAMES.len())], self.variable());
        let is_new = !self.variables[self.scope..].iter().any(|(other, _)| *other == name);
        let block = |generator: &mut Self| generator.body(depth - 1, |_| String::new());
        match self.below(10) {
            0..4 if is_new => {
                let value = self.effect();
                self.variables.push((name, true));
                format!("float {name} = {value};\n")
            }
            4 if depth > 0 => format!("if ({} < {}) {}", self.value(1), self.value(1), block(self)),
            5 if depth > 0 => format!("if ({} < 4.0) {} else {}", self.value(1), block(self), block(self)),
            6 if depth > 0 => format!("for (int turn = 0; turn < 2; turn++) {}", block(self)),
            7 if depth > 0 => format!("\n#if{}def ON\n{}\n#endif\n", ["", "n"][self.below(2)], block(self)),
            8 if is_writable => format!("{target} = {target} - mod({}, 5.0);", self.value(1)),
            _ if is_writable => format!("{target} = {};", self.effect()),
            _ => format!("{};", self.effect()),
        }
    }

    fn value(&mut self, depth: usize) -> String {
        if depth == 0 {
            return match self.below(24) {
                0 => "(SUM)".to_owned(),
                1..5 => format!("{}.0", self.below(4)),
                _ => self.variable().0.to_owned(),
            };
        }
        let [left, right] = [(); 2].map(|()| {
            let depth = self.below(depth);
            self.value(depth)
        });
        match self.below(6) {
            0 => format!("({left} + {right})"),
            1 => format!("({left} - -{right})"),
            2 => format!("({left} - {right})"),
            3 => format!("{left} * {right}"),
            4 => format!("({left} < 3.0 ? {right} : 1.0)"),
            _ => format!("max({left}, {right})"),
        }
    }
}
