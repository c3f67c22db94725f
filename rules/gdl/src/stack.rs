//! Room for deep recursion.

/// Runs one level of a recursion whose depth the rules decide, on a new stretch of stack if this one is nearly used up.
#[inline]
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
