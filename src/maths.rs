//! One implementation of the C maths functions that libraries call on the way to an artefact.
//!
//! zopfli prices symbols with `log2`, libwebp with `log`, and constants are folded with `pow`, `cbrt` and `log10`.
//! Each system rounds these in its own way. The linker prefers a program's own symbols to the system's.

macro_rules! from_libm {
    ($($name:ident($($argument:ident),*)),*) => {$(
        // SAFETY: the signature and the meaning are those of the C function.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: f64),*) -> f64 {
            libm::$name($($argument),*)
        }
    )*};
}

from_libm!(cbrt(x), log(x), log2(x), log10(x), pow(base, exponent));
