//! The stealing policies by name.

use super::policy::Policy;
use crate::{PeerId, StealingPolicy};

type Make = fn(PeerId) -> Box<dyn Policy>;

const POLICIES: &[(StealingPolicy, Make)] =
    &[(StealingPolicy::RANDOM, super::random::Random::boxed), (StealingPolicy("ring"), super::ring::Ring::boxed)];

impl StealingPolicy {
    /// Every policy.
    pub fn all() -> impl Iterator<Item = Self> {
        POLICIES.iter().map(|policy| policy.0)
    }

    /// The one with this name, in either case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|known| known.0.eq_ignore_ascii_case(name))
    }
}

pub(super) fn make(name: StealingPolicy, me: PeerId) -> Box<dyn Policy> {
    POLICIES.iter().find(|policy| policy.0 == name).expect("every name has a policy").1(me)
}
