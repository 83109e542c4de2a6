mod containers;
mod crushing;
mod engines;
mod round_trips;
mod searching;
mod texts;
