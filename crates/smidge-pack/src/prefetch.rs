//! A hint to the processor's cache.

/// Starts to load an item that will soon be needed.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(items: &[T], index: u32) {
    #[cfg(target_arch = "x86_64")]
    for end in [0, size_of::<T>() - 1] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch is a hint, and reads nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index as usize).cast::<i8>().wrapping_add(end))
        };
    }
}
