//! Which machines give a crew its processors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::{Crew, PeerId};

/// Makes each crew the size that it is to have. A crew keeps the machines whose tables know its search, and takes whole
/// machines where it can, since threads share a search better than machines do. Earlier crews choose first.
pub(super) fn place(workers: &BTreeMap<PeerId, usize>, crews: &mut [(Crew, usize)]) {
    let mut free = workers.clone();
    for (crew, size) in crews.iter_mut() {
        let mut held = Vec::from_iter(std::mem::take(crew).iter());
        held.sort_by_key(|&(_, count)| Reverse(count));
        held.into_iter()
            .for_each(|(machine, count)| take(crew, (machine, count.min(*size - crew.processors())), &mut free));
    }
    for (crew, size) in crews {
        let mut lacking = *size - crew.processors();
        let mut offers =
            Vec::from_iter(free.iter().filter(|(_, left)| lacking > 0 && **left > 0).map(|(&it, &left)| (it, left)));
        offers.sort_by_key(|&(machine, left)| (crew.on(machine) == 0, left < workers[&machine]));
        for (machine, left) in offers {
            take(crew, (machine, left.min(lacking)), &mut free);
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
        let workers = crew([4, 4, 4]).iter().collect();
        let mut crews = [(crew([1, 0, 0]), 2), (crew([0, 0, 0]), 4), (crew([3, 0, 4]), 5)];
        place(&workers, &mut crews);
        assert_eq!(crews.map(|it| it.0), [crew([2, 0, 0]), crew([0, 4, 0]), crew([1, 0, 4])]);
    }
}
