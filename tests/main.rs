//! Tests of the `smidge` program from outside. They are one binary, so that they link once and share the cores.

mod arena;
mod carts;
mod check;
mod contest;
mod culprit;
mod demos;
mod dev;
mod feats;
mod finished;
mod images;
mod interfaces;
mod js1k;
mod layers;
mod optimiser;
mod pack;
mod pages;
mod playground;
mod projects;
mod properties;
mod report;
mod run_time;
mod schemas;
mod stored;
mod support;
mod traps;
mod webgl;
