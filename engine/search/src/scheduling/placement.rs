//! Which machines give a crew its processors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::{Crew, PeerId};

/// A crew, the size that it is to have, and the machines that it cannot use.
pub(super) type Claim<'a> = (Crew, usize, &'a BTreeSet<PeerId>);

/// Makes each crew the size that it is to have. A crew keeps the machines whose tables know its search, and takes whole
/// machines where it can, since threads share a search better than machines do. Those that cannot use every machine
/// choose first, and then the earlier ones.
pub(super) fn place(workers: &BTreeMap<PeerId, usize>, claims: &mut [Claim<'_>]) {
    let (mut free, (choosy, others)) = (workers.clone(), claims.iter_mut().partition(|claim| !claim.2.is_empty()));
    fill(workers, choosy, &mut free);
    fill(workers, others, &mut free);
}

fn fill(workers: &BTreeMap<PeerId, usize>, mut claims: Vec<&mut Claim<'_>>, free: &mut BTreeMap<PeerId, usize>) {
    for (crew, size, absent) in &mut claims {
        let mut held = Vec::from_iter(std::mem::take(crew).iter().filter(|(machine, _)| !absent.contains(machine)));
        held.sort_by_key(|&(_, count)| Reverse(count));
        held.into_iter().for_each(|(machine, count)| take(crew, (machine, count.min(*size - crew.processors())), free));
    }
    for (crew, size, absent) in claims {
        let mut lacking = *size - crew.processors();
        let offers = free.iter().filter(|(machine, left)| lacking > 0 && **left > 0 && !absent.contains(machine));
        let mut offers = Vec::from_iter(offers.map(|(&machine, &left)| (machine, left)));
        offers.sort_by_key(|&(machine, left)| (crew.on(machine) == 0, left < workers[&machine]));
        for (machine, left) in offers {
            take(crew, (machine, left.min(lacking)), free);
            lacking -= left.min(lacking);
        }
    }
}

fn take(crew: &mut Crew, (machine, count): (PeerId, usize), free: &mut BTreeMap<PeerId, usize>) {
    let Some(left) = free.get_mut(&machine) else { return };
    let taken = count.min(*left);
    crew.set(machine, crew.on(machine) + taken);
    *left -= taken;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crew(counts: [usize; 3]) -> Crew {
        (1..).map(PeerId).zip(counts).collect()
    }

    #[test]
    fn crews_keep_their_machines_and_newcomers_get_whole_ones() {
        let (workers, none) = (crew([4, 4, 4]).iter().collect(), &BTreeSet::new());
        let mut crews = [(crew([1, 0, 0]), 2, none), (crew([0, 0, 0]), 4, none), (crew([3, 0, 4]), 5, none)];
        place(&workers, &mut crews);
        assert_eq!(crews.map(|it| it.0), [crew([2, 0, 0]), crew([0, 4, 0]), crew([1, 0, 4])]);
    }

    #[test]
    fn a_crew_that_cannot_use_a_machine_displaces_one_that_can() {
        let (workers, none, second) = (crew([4, 4, 0]).iter().collect(), BTreeSet::new(), BTreeSet::from([PeerId(2)]));
        let mut crews = [(crew([4, 0, 0]), 4, &none), (crew([0, 4, 0]), 4, &second)];
        place(&workers, &mut crews);
        assert_eq!(crews.map(|it| it.0), [crew([0, 4, 0]), crew([4, 0, 0])]);
    }
}
