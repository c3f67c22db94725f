//! Numbers that several threads learn at once. A race may lose a change, which costs nothing but that change.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Debug, Default)]
pub(super) struct Weight(AtomicU32);

impl Weight {
    pub fn new(value: f32) -> Self {
        Self(AtomicU32::new(value.to_bits()))
    }

    #[inline(always)]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline(always)]
    pub fn add(&self, change: f32) {
        self.0.store((self.get() + change).to_bits(), Relaxed);
    }
}

impl Clone for Weight {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}
