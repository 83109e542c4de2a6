mod containers;
mod engines;
mod round_trips;
mod searching;
mod texts;
