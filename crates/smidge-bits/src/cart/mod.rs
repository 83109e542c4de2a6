//! Fits a schema to the cart that includes it: the names that the cart uses, and the memory that it leaves alone.

mod addresses;
mod bounds;
mod names;
mod survey;

use std::collections::BTreeSet;

use smidge_pico8::{Listing, lua};
use smidge_source::{Error, Result};

use crate::{Encoding, Language, Lua, LuaOptions, Schema, state};
use addresses::{Touch, UPPER};
use survey::Survey;

/// The first version of a cart that has upper memory by default: PICO-8 0.2.4.
const UPPER_SINCE: u8 = 34;

/// A schema, cut down to what one cart uses and kept out of that cart's memory.
pub struct CartSchema {
    schema: Schema,
    used: BTreeSet<String>,
    /// The globals that the cart names, which generated code must not take for itself, and an error for each.
    private: Vec<(String, Error)>,
    /// The built-ins that the cart replaces, with an error for each that it does too early for them to be saved.
    replaced: Vec<(String, Option<Error>)>,
    plain_choices: Vec<Vec<String>>,
}

impl CartSchema {
    /// `listing` has nothing yet in the schema's place. `version` is the cart's.
    pub fn new(schema: &Schema, listing: &Listing, version: u8) -> Result<Self> {
        listing.outline()?;
        let chunk = lua::parse(&listing.code()).map_err(|error| listing.place(error.offset).error(error.message))?;
        let survey = Survey::of(&chunk);
        let used = names::used(schema, &survey, listing)?;
        let options = LuaOptions { used: Some(&used), count_tokens: &str::len };
        let mut schema = schema.clone();
        schema.tables.retain(|table| table.is_in(&options));
        let mut used_states: BTreeSet<String> = BTreeSet::new();
        used_states
            .extend(state::functions(&schema)?.iter().filter(|it| used.contains(&it.0)).map(|it| it.1.name.clone()));
        schema.states.retain(|state| state.in_sheet.is_some() || used_states.contains(&state.name));

        let touches = addresses::touches(&survey, &used);
        let plain_choices = make_room(&mut schema, &touches, version, listing)?;
        let clash = |(name, at): (String, usize)| {
            let error = listing.place(at).error(format!("the schema's code needs the name `{name}`; choose another"));
            (name, error)
        };
        let too_early = |(name, at): (String, usize)| {
            let cause = format!("the schema's code needs PICO-8's `{name}`; move the `#include` above this line");
            (name, (at < listing.foreign_offset()).then(|| listing.place(at).error(cause)))
        };
        let replaced = names::replaced(&survey).map(too_early).collect();
        Ok(Self { schema, used, private: names::private(&survey).map(clash).collect(), replaced, plain_choices })
    }

    /// How many tables the cart uses.
    pub fn tables(&self) -> usize {
        self.schema.tables.len()
    }

    /// The sets of states that may be plain. With each, the rest find room in memory. There is at least one.
    pub fn plain_choices(&self) -> &[Vec<String>] {
        &self.plain_choices
    }

    /// The code, with one of `encodings` for each table; `None` if one does not suit its table.
    pub fn lua(&self, encodings: &[Encoding], plain: &[String]) -> Result<Option<Lua>> {
        let count_tokens = |code: &str| lua::count_tokens(code.as_bytes()).unwrap_or(usize::MAX);
        let options = LuaOptions { used: Some(&self.used), count_tokens: &count_tokens };
        let mut code = self.schema.with_plain(plain).lua(encodings, &options)?;
        if let Some(code) = code.as_mut().filter(|_| !self.private.is_empty() || !self.replaced.is_empty()) {
            self.keep_apart(code)?;
        }
        Ok(code)
    }

    /// Neither the cart nor the generated code may get the other's meaning of a name.
    fn keep_apart(&self, generated: &mut Lua) -> Result<()> {
        let chunk = lua::parse(&generated.code).map_err(|error| Error::internal(error.message))?;
        let survey = Survey::of(&chunk);
        if let Some((_, error)) = self.private.iter().find(|(name, _)| survey.definitions.contains_key(name)) {
            return Err(error.clone());
        }
        let needed = self.replaced.iter().filter(|(name, _)| survey.reads.contains_key(name));
        let names = needed.map(|(name, error)| error.clone().map_or(Ok(name.as_str()), Err));
        let names = names.collect::<Result<Vec<_>>>()?.join(",");
        if !names.is_empty() {
            generated.code = [format!("do local {names}={names}\n").as_bytes(), &generated.code, b"\nend"].concat();
        }
        Ok(())
    }
}

/// Keeps state out of what the cart `touches`, and gives the sets of plain states with which the rest then fit.
fn make_room(schema: &mut Schema, touches: &[Touch], version: u8, listing: &Listing) -> Result<Vec<Vec<String>>> {
    let fits = |schema: &Schema, plain: &[String]| state::place(&schema.with_plain(plain), Language::Lua).map(drop);
    let as_written = fits(schema, &[]);
    let unbounded = touches.iter().find(|touch| touch.addresses.is_none());
    schema.is_confined = unbounded.is_some();
    schema.touched.extend(touches.iter().flat_map(|touch| touch.addresses.iter().flatten()).cloned());
    if !schema.is_confined && version >= UPPER_SINCE && fits(schema, &[]).is_err() {
        schema.given_up.push(UPPER);
    }
    for mut choices in [schema.plain_choices(Language::Lua, |_| true)?, schema.last_resorts()?] {
        choices.retain(|plain| fits(schema, plain).is_ok());
        if !choices.is_empty() {
            return Ok(choices);
        }
    }
    // What would not fit in any cart is the schema's own fault.
    as_written?;
    let shortage = fits(schema, &[]).err().unwrap_or_else(|| Error::internal("packed state was not tried"));
    let size = |touch: &&Touch| touch.addresses.iter().flatten().map(ExactSizeIterator::len).sum::<usize>();
    let Some(touch) = unbounded.or(touches.iter().max_by_key(size)) else { return Err(shortage) };
    Err(listing.place(touch.at).error(match &touch.addresses {
        None => {
            "smidge cannot tell which memory this touches, and the schema's state is too large for plain tables. In \
            the schema, `use` memory that the cart leaves alone, such as `use general` or `use upper`, and `keep` any \
            part of it that is the cart's own"
                .to_owned()
        }
        Some(ranges) => {
            let ranges: Vec<String> =
                ranges.iter().map(|it| format!("{:#06x}..{:#06x}", it.start, it.end - 1)).collect();
            format!("this may touch {}, which leaves too little for the schema: {shortage}", ranges.join(" and "))
        }
    }))
}
