//! The 1k demos of `examples/`: each fits its budget, passes `check`, and is played against an oracle.

mod support;
