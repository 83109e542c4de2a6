//! The words that GLSL ES owns.

use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Functions whose result depends on nothing but their arguments, and has their precision.
const ARITHMETIC: &str = "abs acos acosh all any asin asinh atan atanh ceil clamp cos cosh cross degrees determinant \
    distance dot equal exp exp2 faceforward floor fract greaterThan greaterThanEqual inverse inversesqrt isinf isnan \
    length lessThan lessThanEqual log log2 matrixCompMult max min mix mod normalize not notEqual outerProduct pow \
    radians reflect refract round roundEven sign sin sinh smoothstep sqrt step tan tanh transpose trunc";

/// Functions without side effects that have a precision of their own, or look at neighbouring pixels.
const SAMPLING: &str = "dFdx dFdy floatBitsToInt floatBitsToUint fwidth intBitsToFloat packHalf2x16 packSnorm2x16 \
    packUnorm2x16 texelFetch texelFetchOffset texture texture2D texture2DGradEXT texture2DLod texture2DLodEXT \
    texture2DProj texture2DProjGradEXT texture2DProjLod texture2DProjLodEXT textureCube textureCubeGradEXT \
    textureCubeLod textureCubeLodEXT textureGrad textureGradOffset textureLod textureLodOffset textureOffset \
    textureProj textureProjGrad textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset \
    textureSize uintBitsToFloat unpackHalf2x16 unpackSnorm2x16 unpackUnorm2x16";

pub(crate) const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];
/// Qualifiers that make a top-level variable visible outside its shader.
pub(crate) const STORAGE: [&str; 5] = ["uniform", "attribute", "varying", "in", "out"];

pub(crate) fn is_qualifier(word: &str) -> bool {
    PRECISIONS.contains(&word)
        || STORAGE.contains(&word)
        || matches!(word, "const" | "inout" | "invariant" | "flat" | "smooth" | "centroid" | "layout")
}

fn is_arithmetic(name: &str) -> bool {
    static NAMES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| ARITHMETIC.split(' ').collect());
    NAMES.contains(name)
}

pub(crate) fn is_sampling(name: &str) -> bool {
    static NAMES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| SAMPLING.split(' ').collect());
    NAMES.contains(name)
}

pub(crate) fn is_function(name: &str) -> bool {
    is_arithmetic(name) || is_sampling(name) || name == "modf"
}

/// `float`, or a vector or matrix of it.
pub(crate) fn is_float_type(name: &str) -> bool {
    let size = name.strip_prefix("vec").or(name.strip_prefix("mat"));
    name == "float"
        || size.is_some_and(|size| matches!(size.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']))
}

/// A scalar, vector or matrix.
pub(crate) fn is_value_type(name: &str) -> bool {
    is_float_type(name)
        || matches!(name, "int" | "uint" | "bool")
        || matches!(name.as_bytes(), [b'i' | b'u' | b'b', b'v', b'e', b'c', b'2'..=b'4'])
}

pub(crate) fn is_known(name: &str) -> bool {
    is_value_type(name) || name.starts_with("gl_") || matches!(name, "true" | "false") || is_function(name)
}

/// Whether a made-up name would clash with the language. No shader has enough names to reach the longer keywords.
pub(crate) fn is_reserved(name: &str) -> bool {
    matches!(name, "do" | "if" | "in" | "es" | "asm" | "for" | "out") || name.len() > 2 && is_known(name)
}

/// `rgb` or `stp` as `xyz`.
pub(crate) fn as_position_swizzle(field: &str) -> Option<String> {
    let in_set = |set: &str| field.chars().map(|c| set.find(c).map(|index| char::from(b"xyzw"[index]))).collect();
    ["xyzw", "rgba", "stpq"].into_iter().filter(|_| field.len() <= 4).find_map(in_set)
}
