//! Quick powers and logarithms from plain arithmetic, for the search and the estimate.

/// Within 1e-4, and the same on every machine.
#[inline(always)]
pub fn exp2(power: f32) -> f32 {
    let power = if power > -20.0 { power } else { -20.0 };
    let power = if power < 20.0 { power } else { 20.0 } + 127.0;
    // SAFETY: it is from 107 to 147, even for NaN. A checked cast would keep callers' loops from being vectorised.
    let whole = unsafe { power.to_int_unchecked::<i32>() };
    let part = power - whole as f32;
    f32::from_bits((whole as u32) << 23) * ((1.0 + part * 0.695_837) + part * part * (0.225_157 + part * 0.079_006))
}

/// `ln(1 + value)` within 2e-4, and the same on every machine.
#[inline(always)]
pub fn ln_1p(value: f32) -> f32 {
    let bits = (1.0 + value).to_bits();
    let mantissa = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    ((bits >> 23) - 127) as f32 * std::f32::consts::LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.43))
}
