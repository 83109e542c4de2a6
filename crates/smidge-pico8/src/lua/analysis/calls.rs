//! What calls do to the heap: those of the cart's functions, of metamethods and of built-ins.

use super::heap::*;
use super::values::*;
use crate::lua::builtins::{GIVE_ONE_NUMBER, is_listed};

/// Built-ins may be handed to each other, as in `foreach(list, foreach)`.
const DEEPEST: usize = 4;

/// Where a call is made, and how.
#[derive(Clone, Copy)]
pub struct Site {
    pub at: usize,
    is_handler: bool,
    depth: usize,
}

impl Site {
    pub fn of_call(at: usize) -> Self {
        Self { at, is_handler: false, depth: 0 }
    }

    pub fn of_operation(at: usize) -> Self {
        Self { at, is_handler: true, depth: 0 }
    }
}

impl Heap {
    fn callees(&mut self, site: Site) -> &mut Callees {
        if site.is_handler { &mut self.handlers } else { &mut self.calls }.entry(site.at).or_default()
    }

    pub fn call(&mut self, callee: &Value, arguments: &Values, site: Site) -> Values {
        let (mut results, inner) = (Values::default(), Site { depth: site.depth + 1, ..site });
        if callee.may_be(UNKNOWN | FOREIGN) || site.depth > DEEPEST && !callee.atoms.is_empty() {
            self.callees(site).is_unknown = true;
            self.escape(&arguments.merged().or(callee.clone()), site.at);
            results = Values::any_number_of(UNKNOWN.into());
        }
        self.callees(site).found.add(callee);
        for atom in callee.atoms.iter().filter(|_| site.depth <= DEEPEST) {
            self.steps += 1;
            match atom {
                Atom::Function(id) => {
                    let function = &mut self.functions[id];
                    self.has_grown |=
                        function.arguments.add(arguments) | !std::mem::replace(&mut function.is_called, true);
                    results.add(&function.results);
                }
                Atom::Builtin(name) => {
                    let name = self.words[name].clone();
                    results.add(&self.builtin(&name, arguments, inner));
                    self.callees(site).builtins.insert(name);
                }
                Atom::Iterator(id) => {
                    let lists = self.table(id).items.clone();
                    self.callees(site).builtins.insert(b"inext"[..].into());
                    let items = self.items(&lists, inner);
                    // It compares an item with the last, to see whether that was deleted.
                    self.distinguish(&items);
                    self.operate("__eq", &[&items, &items], inner);
                    results.add(&Values::of([items]));
                }
                Atom::Table(id) => {
                    let mut arguments = arguments.clone();
                    arguments.first.insert(0, atom.into());
                    let handlers = self.metafield(id, "__call");
                    results.add(&self.call(&handlers, &arguments, inner));
                }
                Atom::Literal(_) | Atom::Key(_) => {}
            }
        }
        results
    }

    /// What the metamethods for `event` may give for these operands.
    pub fn operate(&mut self, event: &str, operands: &[&Value], site: Site) -> Values {
        let mut handlers = Value::default();
        for operand in operands {
            handlers.plain |= operand.plain & UNKNOWN;
            operand.tables().for_each(|table| _ = handlers.add(&self.metafield(table, event)));
        }
        if handlers.types() == 0 {
            return Values::default();
        }
        self.call(&handlers, &Values::of(operands.iter().map(|&it| it.clone())), site)
    }

    /// Calls the functions under `__index` or `__newindex`, with the table and then `rest`.
    fn intercept(&mut self, handlers: &Value, chain: &[usize], tables: &Value, rest: &[&Value], site: Site) -> Value {
        if handlers.types() == 0 {
            return Value::default();
        }
        let tables = chain.iter().copied().map(Atom::Table).collect::<Value>().or(tables.plain & UNKNOWN);
        // What such a function gives was found behind the table. It is spared the keys, or it would mix all fields up.
        let has_tables = |id: usize| self.functions[id].forwards.as_ref().is_some_and(|it| it.types() & STRING == 0);
        let forwards = |atom: Atom| matches!(atom, Atom::Function(id) if has_tables(id));
        if rest.len() == 1 && handlers.plain == 0 && handlers.atoms.iter().all(forwards) {
            self.call(handlers, &Values::of([tables, Value::default()]), site);
            return Value::default();
        }
        self.computed.extend(rest[0].atoms.of(Atom::Key));
        self.call(handlers, &Values::of([tables].into_iter().chain(rest.iter().map(|&it| it.clone()))), site)
            .get(0)
            .clone()
    }

    pub fn read(&mut self, tables: &Value, keys: &Value, access: Access, site: Site) -> Value {
        let (found, handlers, chain) = self.look_up(tables, keys, access, site.at);
        found.or(self.intercept(&handlers, &chain, tables, &[keys], site))
    }

    pub fn write(&mut self, tables: &Value, keys: &Value, value: &Value, access: Access, site: Site) {
        let (handlers, chain) = self.store(tables, keys, value, access, site.at);
        self.distinguish(&chain.iter().copied().map(Atom::Table).collect());
        self.intercept(&handlers, &chain, tables, &[keys, value], site);
    }

    fn items(&mut self, lists: &Value, site: Site) -> Value {
        self.operate("__len", &[lists, lists], site);
        self.read(lists, &NUMBER.into(), Access::Computed, site)
    }

    fn new_list(&mut self, items: &Value, at: usize) -> Value {
        let list = Atom::Table(self.number(Maker::Builtin, at)).into();
        self.store(&list, &NUMBER.into(), items, Access::Computed, at);
        list
    }

    fn literals(&mut self, words: &str) -> Value {
        words.split(' ').fold(NIL.into(), |all, word| all.or(Atom::Literal(self.word(word.as_bytes()))))
    }

    /// The pieces of `texts`, which are known if it and its separator are written out.
    fn pieces(&mut self, texts: &Value, separators: &Value) -> Value {
        let literal = |atom: Atom| if let Atom::Literal(word) = atom { Some(self.words[word].clone()) } else { None };
        let cuts: Option<Vec<u8>> =
            separators.atoms.iter().map(|it| literal(it).filter(|it| it.len() == 1).map(|it| it[0])).collect();
        let known = texts.atoms.iter().map(literal).collect::<Option<Vec<_>>>();
        let is_plain = texts.plain & !(NIL | NUMBER) == 0 && separators.plain & !NIL == 0;
        let Some((known, mut cuts)) = known.zip(cuts).filter(|_| is_plain) else { return (NUMBER | ANY_STRING).into() };
        cuts.extend(separators.may_be(NIL).then_some(b','));
        let pieces = known.iter().flat_map(|text| cuts.iter().flat_map(|cut| text.split(move |byte| byte == cut)));
        // Pieces that are numbers may be very many, and are all alike here.
        let (numbers, others): (Vec<_>, Vec<_>) =
            pieces.partition(|it| !it.is_empty() && it.iter().all(u8::is_ascii_digit));
        let words: Value = others.into_iter().map(|piece| Atom::Literal(self.word(piece))).collect();
        let may_be_digits = !numbers.is_empty() || texts.may_be(NUMBER);
        words.or(NUMBER | if may_be_digits { NON_NAME } else { 0 })
    }

    fn builtin(&mut self, name: &[u8], arguments: &Values, site: Site) -> Values {
        let ([first, second, third], at) = ([0, 1, 2].map(|index| arguments.get(index)), site.at);
        let builtin = |heap: &mut Self, name: &[u8]| Value::from(Atom::Builtin(heap.word(name)));
        let one = match name {
            b"add" => {
                self.items(first, site);
                self.write(first, &NUMBER.into(), second, Access::Computed, site);
                second.clone().or(NIL)
            }
            b"del" | b"deli" | b"count" => {
                let items = self.items(first, site);
                self.compare(&items, second, at);
                self.operate("__eq", &[&items, second], site);
                if name == b"count" {
                    return Values::of([(NUMBER | NIL).into()]);
                }
                self.write(first, &NUMBER.into(), &items, Access::Computed, site);
                items
            }
            b"all" => {
                let id = self.number(Maker::Iterator, at);
                self.has_grown |= self.table(id).items.add(first);
                Atom::Iterator(id).into()
            }
            b"foreach" => {
                // PICO-8 writes it in Lua, with whatever `all` is by then.
                let all = Atom::Key(self.word(b"all")).into();
                let all = self.read(&Atom::Table(ROOT).into(), &all, Access::Global, site);
                let iterator = self.call(&all, &Values::of([first.clone()]), site);
                let mut item = self.call(iterator.get(0), &iterator.after(1), site).get(0).clone();
                item.plain &= !NIL;
                self.call(second, &Values::of([item]), site);
                NIL.into()
            }
            b"pairs" | b"ipairs" => {
                let (event, step) = if name == b"pairs" { ("__pairs", "next") } else { ("__ipairs", "inext") };
                let mut results = self.operate(event, &[first], site);
                results.add(&Values::of([builtin(self, step.as_bytes()), first.clone(), (NIL | NUMBER).into()]));
                return results;
            }
            b"next" => {
                self.look_up(first, second, Access::Computed, at);
                let ordered_at = (!self.is_copying).then_some(at);
                first.tables().for_each(|id| self.tables[id].ordered_at = self.tables[id].ordered_at.or(ordered_at));
                return Values::of(self.enumerate(first));
            }
            b"inext" => return Values::of([(NUMBER | NIL).into(), self.items(first, site)]),
            b"unpack" => return Values::any_number_of(self.items(first, site)),
            b"select" => return Values::any_number_of(arguments.after(1).merged().or(NUMBER)),
            b"pack" => {
                let (list, length) = (self.new_list(&arguments.merged(), at), Atom::Literal(self.word(b"n")).into());
                self.store(&list, &length, &NUMBER.into(), Access::Computed, at);
                list
            }
            b"rnd" if first.types() & TABLE != 0 => self.items(first, site).or(NUMBER),
            b"rnd" => NUMBER.into(),
            b"split" => {
                self.observe(&arguments.merged(), at);
                let pieces = self.pieces(first, second);
                self.new_list(&pieces, at).or(NIL)
            }
            b"ls" => self.new_list(&ANY_STRING.into(), at).or(NIL),
            b"setmetatable" => {
                self.distinguish(first);
                first.tables().for_each(|table| self.has_grown |= self.table(table).metatables.add(second));
                if first.may_be(UNKNOWN) || second.may_be(UNKNOWN) {
                    self.escape(&arguments.merged(), at);
                }
                first.clone()
            }
            b"getmetatable" => first.tables().fold(Value::from(NIL | first.plain & UNKNOWN), |all, table| {
                all.or(self.table(table).metatables.clone()).or(self.metafield(table, "__metatable"))
            }),
            b"rawget" => self.read(first, second, Access::Computed, site),
            b"rawset" => {
                self.write(first, second, third, Access::Computed, site);
                first.clone()
            }
            b"rawequal" => {
                self.compare(first, second, at);
                BOOLEAN.into()
            }
            b"cocreate" => {
                self.has_grown |= self.coroutines.add(first);
                CODE.into()
            }
            b"coresume" | b"yield" => {
                self.has_grown |= self.passed.add(&arguments.after(usize::from(name == b"coresume")).merged());
                let passed = Values::any_number_of(self.passed.clone());
                if name == b"yield" {
                    return passed;
                }
                let results = self.call(&self.coroutines.clone(), &passed, site);
                return Values { first: vec![BOOLEAN.into()], rest: results.merged().or(passed.rest).or(ANY_STRING) };
            }
            b"costatus" => self.literals("running suspended dead normal"),
            b"type" => self.literals("nil boolean number string table function thread"),
            b"assert" => {
                self.observe(second, at);
                return arguments.clone();
            }
            b"menuitem" => {
                self.observe(second, at);
                self.call(third, &Values::of([(NUMBER | NIL).into()]), Site { at: NOWHERE, ..site });
                NIL.into()
            }
            _ => return self.plain_builtin(name, arguments, site),
        };
        Values::of([one])
    }

    /// One that keeps nothing of its arguments, and gives no table.
    fn plain_builtin(&mut self, name: &[u8], arguments: &Values, site: Site) -> Values {
        let all = arguments.merged();
        self.observe(&all, site.at);
        if is_listed(name, "tostr tostring print printh stop") {
            self.distinguish(&all);
            let text = self.operate("__tostring", &[&all], site).merged();
            self.observe(&text, site.at);
        }
        match name {
            _ if is_listed(name, GIVE_ONE_NUMBER) => Values::of([NUMBER.into()]),
            b"btn" | b"btnp" | b"fget" if arguments.get(usize::from(name == b"fget")).types() & NIL == 0 => {
                Values::of([BOOLEAN.into()])
            }
            b"peek" | b"peek2" | b"peek4" if arguments.get(1).types() == NIL => Values::of([NUMBER.into()]),
            b"tostr" | b"tostring" if arguments.get(0).types() == NUMBER => Values::of([NON_NAME.into()]),
            _ if is_listed(name, "sub chr tostr tostring stat trace extcmd serial load") => {
                Values::any_number_of((ANY_STRING | NUMBER | BOOLEAN).into())
            }
            _ => Values::any_number_of((NUMBER | BOOLEAN).into()),
        }
    }

    /// Does to what has escaped whatever unknown code could.
    pub fn spread_escapes(&mut self) {
        let (escaped, at) = (self.escaped.clone(), self.first_escape.unwrap_or(NOWHERE));
        for atom in escaped.atoms.iter() {
            let (unknown, site) = (Value::from(UNKNOWN), Site::of_call(NOWHERE));
            let reached = if let Atom::Table(id) = atom {
                let table = self.table(id);
                table.open.get_or_insert(("its table goes to a function that smidge does not know", at));
                let has_grown = table.metatables.add(&unknown) | !std::mem::replace(&mut table.has_escaped, true);
                let metatables = table.metatables.clone();
                self.has_grown |= has_grown;
                self.write(&atom.into(), &unknown, &unknown, Access::Computed, site);
                self.enumerate(&atom.into()).into_iter().fold(metatables, Value::or)
            } else {
                self.call(&atom.into(), &Values::any_number_of(unknown), site).merged()
            };
            self.escape(&reached, at);
        }
    }
}
