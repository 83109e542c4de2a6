//! A type narrowed to its data: only the values and lengths that occur need room, and constants need none.

use super::digits::Digit;
use crate::schema::{Number, Table, Type, Value};

/// A whole number that is `least` plus some digits, the lowest digit first.
pub struct Slot {
    pub least: u64,
    pub radices: Vec<u64>,
}

pub enum Shape<'a> {
    Bool(Slot),
    Number(Slot, Number),
    Record(Vec<(&'a str, Shape<'a>)>),
    List(Slot, Box<Shape<'a>>),
    /// A grid whose width varies: the width, stored once, then the height.
    Grid(Slot, Slot, Box<Shape<'a>>),
}

/// What radices an encoding can store.
#[derive(Clone, Copy)]
pub struct Radices {
    pub most: u64,
    pub powers_of_two: bool,
}

impl Slot {
    fn new(numbers: impl Iterator<Item = u64> + Clone, allowed: Radices) -> Self {
        let least = numbers.clone().min().unwrap_or(0);
        let mut left = numbers.max().unwrap_or(0) - least + 1;
        let mut radices = Vec::new();
        while left > 1 {
            // Even digits waste least.
            let count = (left - 1).ilog(allowed.most) + 1;
            let even = (2..allowed.most).find(|radix| radix.pow(count) >= left).unwrap_or(allowed.most);
            let radix = if allowed.powers_of_two { even.next_power_of_two() } else { even };
            radices.push(radix);
            left = left.div_ceil(radix);
        }
        Self { least, radices }
    }

    fn store(&self, number: u64, digits: &mut Vec<Digit>) {
        let mut left = number - self.least;
        for &radix in &self.radices {
            digits.push(Digit { value: left % radix, radix });
            left /= radix;
        }
    }
}

fn parts_of<'a>(values: &[&'a Value]) -> Vec<&'a Value> {
    values.iter().flat_map(|value| value.parts()).collect()
}

fn width_of(grid: &Value) -> u64 {
    grid.parts().first().map_or(0, Value::number)
}

impl<'a> Shape<'a> {
    fn new(kind: &'a Type, values: &[&Value], allowed: Radices) -> Self {
        let own = Slot::new(values.iter().map(|value| value.number()), allowed);
        match kind {
            Type::Record(fields) => Self::Record(
                (fields.iter().enumerate())
                    .map(|(index, (name, kind))| {
                        let values: Vec<&Value> = values.iter().map(|record| &record.parts()[index]).collect();
                        (name.as_str(), Self::new(kind, &values, allowed))
                    })
                    .collect(),
            ),
            Type::List(_, item) => Self::List(own, Box::new(Self::new(item, &parts_of(values), allowed))),
            Type::Grid(_, cell) => {
                let cell = Box::new(Self::new(cell, &parts_of(&parts_of(values)), allowed));
                let width = Slot::new(values.iter().map(|grid| width_of(grid)), allowed);
                if width.radices.is_empty() {
                    Self::List(own, Box::new(Self::List(width, cell)))
                } else {
                    Self::Grid(width, own, cell)
                }
            }
            Type::Bool | Type::Active => Self::Bool(own),
            Type::Number(number) => Self::Number(own, *number),
            Type::Enum(choices) => Self::Number(own, Number::whole(0, choices.members.len() as i64 - 1)),
        }
    }

    fn store(&self, value: &Value, digits: &mut Vec<Digit>) {
        match self {
            Self::Bool(slot) | Self::Number(slot, _) => slot.store(value.number(), digits),
            Self::Record(fields) => {
                fields.iter().zip(value.parts()).for_each(|((_, shape), value)| shape.store(value, digits));
            }
            Self::List(length, item) => {
                length.store(value.number(), digits);
                value.parts().iter().for_each(|value| item.store(value, digits));
            }
            Self::Grid(width, height, cell) => {
                width.store(width_of(value), digits);
                height.store(value.number(), digits);
                value.parts().iter().flat_map(Value::parts).for_each(|value| cell.store(value, digits));
            }
        }
    }

    /// The radix of each place in the code that reads a digit, and the number of loops.
    fn survey(&self, reads: &mut Vec<u64>, loops: &mut usize) {
        match self {
            Self::Bool(slot) | Self::Number(slot, _) => reads.extend(&slot.radices),
            Self::Record(fields) => fields.iter().for_each(|(_, shape)| shape.survey(reads, loops)),
            Self::List(length, item) => {
                reads.extend(&length.radices);
                *loops += 1;
                item.survey(reads, loops);
            }
            Self::Grid(width, height, cell) => {
                reads.extend(width.radices.iter().chain(&height.radices));
                *loops += 2;
                cell.survey(reads, loops);
            }
        }
    }
}

/// Tables that share a reader.
pub struct Batch<'a> {
    /// Of a stream, the shape is that of one item.
    pub shapes: Vec<(&'a Table, Shape<'a>)>,
    pub digits: Vec<Digit>,
    /// The radix of each place in the code that reads a digit.
    pub reads: Vec<u64>,
    pub loops: usize,
}

impl<'a> Batch<'a> {
    pub fn new(tables: &[&'a Table], allowed: Radices) -> Self {
        let mut batch = Self { shapes: Vec::new(), digits: Vec::new(), reads: Vec::new(), loops: 0 };
        for table in tables {
            let shape = Shape::new(&table.kind, &[&table.value], allowed);
            shape.store(&table.value, &mut batch.digits);
            let shape = match shape {
                Shape::List(_, item) if table.is_stream => *item,
                whole => whole,
            };
            shape.survey(&mut batch.reads, &mut batch.loops);
            batch.shapes.push((table, shape));
        }
        batch
    }
}
