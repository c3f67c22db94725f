//! A cache for each thread. It is left to a later thread, since filling it takes time, unless it has grown large: a
//! cluster's processes keep their games for weeks, and start threads for every analysis.

use std::cell::RefCell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use thread_local::ThreadLocal;

const LARGE_BYTES: usize = 16 << 20;
static THREADS: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static TENANT: Tenant = Tenant { number: THREADS.fetch_add(1, Relaxed), slots: RefCell::default() };
}

pub(crate) trait Cache: Send + 'static {
    fn bytes(&self) -> usize;
}

pub(crate) struct PerThread<T: Cache> {
    slots: ThreadLocal<Arc<Slot<T>>>,
    make: Arc<dyn Fn() -> T + Send + Sync>,
}

struct Slot<T> {
    cache: Mutex<T>,
    /// It changes only under the lock.
    tenant: AtomicU64,
    make: Arc<dyn Fn() -> T + Send + Sync>,
}

/// A thread, and the slots that it has used.
struct Tenant {
    number: u64,
    slots: RefCell<Vec<Weak<dyn Vacate>>>,
}

trait Vacate {
    fn vacate(&self, tenant: u64);
}

impl<T: Cache> PerThread<T> {
    pub fn new(make: impl Fn() -> T + Send + Sync + 'static) -> Self {
        Self { slots: ThreadLocal::new(), make: Arc::new(make) }
    }

    pub fn get(&self) -> MutexGuard<'_, T> {
        let empty = || Slot { cache: Mutex::new((self.make)()), tenant: AtomicU64::new(0), make: self.make.clone() };
        let slot = self.slots.get_or(|| Arc::new(empty()));
        let cache = slot.cache.lock().unwrap_or_else(PoisonError::into_inner);
        TENANT.with(|me| {
            if slot.tenant.load(Relaxed) != me.number {
                slot.tenant.store(me.number, Relaxed);
                let mut slots = me.slots.borrow_mut();
                slots.retain(|slot| slot.strong_count() > 0);
                slots.push(Arc::downgrade(slot) as _);
            }
        });
        cache
    }
}

impl<T: Cache> Vacate for Slot<T> {
    fn vacate(&self, tenant: u64) {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        // Another thread may have moved in while this one was ending.
        if self.tenant.load(Relaxed) == tenant && cache.bytes() > LARGE_BYTES {
            *cache = (self.make)();
        }
    }
}

impl Drop for Tenant {
    fn drop(&mut self) {
        self.slots.get_mut().iter().filter_map(Weak::upgrade).for_each(|slot| slot.vacate(self.number));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Cache for usize {
        fn bytes(&self) -> usize {
            *self
        }
    }

    #[test]
    fn only_a_small_cache_outlasts_its_thread() {
        for (bytes, left) in [(LARGE_BYTES, LARGE_BYTES), (LARGE_BYTES + 1, 0)] {
            let caches = PerThread::new(|| 0);
            std::thread::scope(|scope| scope.spawn(|| *caches.get() = bytes).join().unwrap());
            assert_eq!(Vec::from_iter(caches.slots.iter().map(|slot| *slot.cache.lock().unwrap())), [left]);
        }
    }
}
