//! Eight floats at once, three ways. Each does the same IEEE operations, never fused, so all give the same bits.

pub const WIDTH: usize = 8;

pub trait Lanes: Copy {
    fn load(values: &[f32; WIDTH]) -> Self;
    fn values(self) -> [f32; WIDTH];
    fn add(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::load(&[value; WIDTH])
    }

    #[inline(always)]
    fn sum(self) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.values();
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}

/// Work that can be done with any kind of lanes. `run` must be `#[inline(always)]`, to be compiled for each.
pub trait Kernel {
    type Output;
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Runs the kernel on the widest lanes that this processor has, unless `SMIDGE_SIMD` is `off`.
pub fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    static ALLOWED: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("SMIDGE_SIMD").is_none_or(|value| value != "off"));
    #[cfg(target_arch = "x86_64")]
    if *ALLOWED && is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::run(kernel) };
    }
    #[cfg(target_arch = "aarch64")]
    if *ALLOWED && std::arch::is_aarch64_feature_detected!("neon") {
        // SAFETY: the processor has NEON.
        return unsafe { neon::run(kernel) };
    }
    kernel.run::<Portable>()
}

#[derive(Clone, Copy)]
pub struct Portable([f32; WIDTH]);

macro_rules! operations {
    (|$one:ident, $other:ident| $($name:ident: $body:expr),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            let ($one, $other) = (self.0, other.0);
            Self($body)
        }
    )*};
}

impl Lanes for Portable {
    fn load(values: &[f32; WIDTH]) -> Self {
        Self(*values)
    }

    fn values(self) -> [f32; WIDTH] {
        self.0
    }

    operations!(|one, other|
        add: std::array::from_fn(|lane| one[lane] + other[lane]),
        mul: std::array::from_fn(|lane| one[lane] * other[lane]),
        div: std::array::from_fn(|lane| one[lane] / other[lane])
    );
}

// SAFETY, for both modules: the type is private and reaches a kernel only through `run`, which needs the feature.
// The casts are between plain floats of the same size.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _mm256_add_ps, _mm256_div_ps, _mm256_mul_ps};

    use super::{Kernel, Lanes, WIDTH};

    #[derive(Clone, Copy)]
    struct Avx2(__m256);

    #[target_feature(enable = "avx2")]
    pub fn run<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx2>()
    }

    impl Lanes for Avx2 {
        #[inline(always)]
        fn load(values: &[f32; WIDTH]) -> Self {
            Self(unsafe { std::mem::transmute::<[f32; WIDTH], __m256>(*values) })
        }

        #[inline(always)]
        fn values(self) -> [f32; WIDTH] {
            unsafe { std::mem::transmute::<__m256, [f32; WIDTH]>(self.0) }
        }

        operations!(|one, other|
            add: unsafe { _mm256_add_ps(one, other) },
            mul: unsafe { _mm256_mul_ps(one, other) },
            div: unsafe { _mm256_div_ps(one, other) }
        );
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::{float32x4_t, vaddq_f32, vdivq_f32, vmulq_f32};

    use super::{Kernel, Lanes, WIDTH};

    #[derive(Clone, Copy)]
    struct Neon([float32x4_t; 2]);

    #[target_feature(enable = "neon")]
    pub fn run<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Neon>()
    }

    impl Lanes for Neon {
        #[inline(always)]
        fn load(values: &[f32; WIDTH]) -> Self {
            Self(unsafe { std::mem::transmute::<[f32; WIDTH], [float32x4_t; 2]>(*values) })
        }

        #[inline(always)]
        fn values(self) -> [f32; WIDTH] {
            unsafe { std::mem::transmute::<[float32x4_t; 2], [f32; WIDTH]>(self.0) }
        }

        operations!(|one, other|
            add: unsafe { [vaddq_f32(one[0], other[0]), vaddq_f32(one[1], other[1])] },
            mul: unsafe { [vmulq_f32(one[0], other[0]), vmulq_f32(one[1], other[1])] },
            div: unsafe { [vdivq_f32(one[0], other[0]), vdivq_f32(one[1], other[1])] }
        );
    }
}
