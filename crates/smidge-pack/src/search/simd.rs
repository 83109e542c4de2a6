//! Eight floats at once, four ways. Each does the same IEEE operations, never fused, so all give the same bits.

pub const WIDTH: usize = 8;

pub type Quad = [f32; 4];

pub trait Lanes: Copy {
    fn load(values: &[f32; WIDTH]) -> Self;
    fn values(self) -> [f32; WIDTH];
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::load(&[value; WIDTH])
    }

    /// The sum of the lanes of each.
    #[inline(always)]
    fn sums(all: [Self; 4]) -> Quad {
        all.map(Self::values).map(|[a, b, c, d, e, f, g, h]| ((a + b) + (c + d)) + ((e + f) + (g + h)))
    }

    /// `then` in the lanes that equal `other`'s, and `otherwise` in the rest.
    #[inline(always)]
    fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
        let [one, other, then, otherwise] = [self.values(), other.values(), then.values(), otherwise.values()];
        Self::load(&std::array::from_fn(|lane| if one[lane] == other[lane] { then[lane] } else { otherwise[lane] }))
    }

    /// The four fields of the quads at these indices.
    #[inline(always)]
    fn gather(quads: &[Quad], indices: &[u32; WIDTH]) -> [Self; 4] {
        let picked = indices.map(|index| quads[index as usize]);
        std::array::from_fn(|field| Self::load(&std::array::from_fn(|lane| picked[lane][field])))
    }

    #[inline(always)]
    fn scatter(fields: [Self; 4], quads: &mut [Quad], indices: &[u32; WIDTH]) {
        let fields = fields.map(Self::values);
        for (lane, &index) in indices.iter().enumerate() {
            quads[index as usize] = std::array::from_fn(|field| fields[field][lane]);
        }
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
    #[cfg(target_feature = "simd128")]
    if *ALLOWED {
        return simd128::run(kernel);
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
        sub: std::array::from_fn(|lane| one[lane] - other[lane]),
        mul: std::array::from_fn(|lane| one[lane] * other[lane]),
        div: std::array::from_fn(|lane| one[lane] / other[lane])
    );
}

// SAFETY, for each module: the type is private and reaches a kernel only through `run`, which needs the feature.
// The casts are between plain floats of the same size.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Kernel, Lanes, Quad, WIDTH};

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
            sub: unsafe { _mm256_sub_ps(one, other) },
            mul: unsafe { _mm256_mul_ps(one, other) },
            div: unsafe { _mm256_div_ps(one, other) }
        );

        #[inline(always)]
        fn sums(all: [Self; 4]) -> Quad {
            let [a, b, c, d] = transposed(all);
            let Self(halves) = a.add(b).add(c.add(d));
            unsafe {
                std::mem::transmute(_mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps::<1>(halves)))
            }
        }

        #[inline(always)]
        fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
            Self(unsafe { _mm256_blendv_ps(otherwise.0, then.0, _mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)) })
        }

        #[inline(always)]
        fn gather(quads: &[Quad], indices: &[u32; WIDTH]) -> [Self; 4] {
            let mut pairs = [Self::splat(0.0); 4];
            for (lane, pair) in pairs.iter_mut().enumerate() {
                let (low, high) = (&quads[indices[lane] as usize], &quads[indices[lane + 4] as usize]);
                *pair = Self(unsafe { _mm256_loadu2_m128(high.as_ptr(), low.as_ptr()) });
            }
            transposed(pairs)
        }

        #[inline(always)]
        fn scatter(fields: [Self; 4], quads: &mut [Quad], indices: &[u32; WIDTH]) {
            for (lane, Self(pair)) in transposed(fields).into_iter().enumerate() {
                let [low, high] = unsafe { std::mem::transmute::<__m256, [Quad; 2]>(pair) };
                quads[indices[lane] as usize] = low;
                quads[indices[lane + 4] as usize] = high;
            }
        }
    }

    /// Transposes the four low halves, and the four high ones.
    #[inline(always)]
    fn transposed([Avx2(a), Avx2(b), Avx2(c), Avx2(d)]: [Avx2; 4]) -> [Avx2; 4] {
        unsafe {
            let (low_ab, low_cd) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let (high_ab, high_cd) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            [
                Avx2(_mm256_shuffle_ps::<0x44>(low_ab, low_cd)),
                Avx2(_mm256_shuffle_ps::<0xee>(low_ab, low_cd)),
                Avx2(_mm256_shuffle_ps::<0x44>(high_ab, high_cd)),
                Avx2(_mm256_shuffle_ps::<0xee>(high_ab, high_cd)),
            ]
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::{float32x4_t, vaddq_f32, vdivq_f32, vmulq_f32, vsubq_f32};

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
            sub: unsafe { [vsubq_f32(one[0], other[0]), vsubq_f32(one[1], other[1])] },
            mul: unsafe { [vmulq_f32(one[0], other[0]), vmulq_f32(one[1], other[1])] },
            div: unsafe { [vdivq_f32(one[0], other[0]), vdivq_f32(one[1], other[1])] }
        );
    }
}

#[cfg(target_feature = "simd128")]
mod simd128 {
    use std::arch::wasm32::*;

    use super::{Kernel, Lanes, Quad, WIDTH};

    #[derive(Clone, Copy)]
    struct Simd128([v128; 2]);

    pub fn run<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Simd128>()
    }

    impl Lanes for Simd128 {
        #[inline(always)]
        fn load(values: &[f32; WIDTH]) -> Self {
            Self(unsafe { std::mem::transmute::<[f32; WIDTH], [v128; 2]>(*values) })
        }

        #[inline(always)]
        fn values(self) -> [f32; WIDTH] {
            unsafe { std::mem::transmute::<[v128; 2], [f32; WIDTH]>(self.0) }
        }

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self([f32x4_splat(value); 2])
        }

        operations!(|one, other|
            add: [f32x4_add(one[0], other[0]), f32x4_add(one[1], other[1])],
            sub: [f32x4_sub(one[0], other[0]), f32x4_sub(one[1], other[1])],
            mul: [f32x4_mul(one[0], other[0]), f32x4_mul(one[1], other[1])],
            div: [f32x4_div(one[0], other[0]), f32x4_div(one[1], other[1])]
        );

        #[inline(always)]
        fn sums(all: [Self; 4]) -> Quad {
            let [a, b, c, d] = transposed(all);
            let Self([low, high]) = a.add(b).add(c.add(d));
            unsafe { std::mem::transmute(f32x4_add(low, high)) }
        }

        #[inline(always)]
        fn if_equal(self, other: Self, then: Self, otherwise: Self) -> Self {
            let half = |at: usize| v128_bitselect(then.0[at], otherwise.0[at], f32x4_eq(self.0[at], other.0[at]));
            Self([half(0), half(1)])
        }

        #[inline(always)]
        fn gather(quads: &[Quad], indices: &[u32; WIDTH]) -> [Self; 4] {
            let quad = |lane: usize| unsafe { std::mem::transmute::<Quad, v128>(quads[indices[lane] as usize]) };
            let pair = |lane: usize| Self([quad(lane), quad(lane + 4)]);
            transposed([pair(0), pair(1), pair(2), pair(3)])
        }

        #[inline(always)]
        fn scatter(fields: [Self; 4], quads: &mut [Quad], indices: &[u32; WIDTH]) {
            for (lane, Self(pair)) in transposed(fields).into_iter().enumerate() {
                let [low, high] = unsafe { std::mem::transmute::<[v128; 2], [Quad; 2]>(pair) };
                quads[indices[lane] as usize] = low;
                quads[indices[lane + 4] as usize] = high;
            }
        }
    }

    /// Transposes the four low halves, and the four high ones.
    #[inline(always)]
    fn transposed([Simd128(a), Simd128(b), Simd128(c), Simd128(d)]: [Simd128; 4]) -> [Simd128; 4] {
        let mut rows = [Simd128(a); 4];
        for half in 0..2 {
            let [a, b, c, d] = [a[half], b[half], c[half], d[half]];
            let (low_ab, low_cd) = (i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<0, 4, 1, 5>(c, d));
            let (high_ab, high_cd) = (i32x4_shuffle::<2, 6, 3, 7>(a, b), i32x4_shuffle::<2, 6, 3, 7>(c, d));
            rows[0].0[half] = i64x2_shuffle::<0, 2>(low_ab, low_cd);
            rows[1].0[half] = i64x2_shuffle::<1, 3>(low_ab, low_cd);
            rows[2].0[half] = i64x2_shuffle::<0, 2>(high_ab, high_cd);
            rows[3].0[half] = i64x2_shuffle::<1, 3>(high_ab, high_cd);
        }
        rows
    }
}
