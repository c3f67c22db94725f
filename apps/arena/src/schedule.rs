//! Who plays which role.

/// Every group of players that fills the roles, in each rotation. With too few players there are none.
pub fn role_assignments(players: usize, roles: usize) -> impl Iterator<Item = Vec<usize>> {
    let first = (roles > 0 && roles <= players).then(|| (0..roles).collect::<Vec<_>>());
    let groups = std::iter::successors(first, move |group| {
        let raised = (0..roles).rfind(|&at| group[at] < players - roles + at)?;
        Some(group[..raised].iter().copied().chain(group[raised] + 1..).take(roles).collect())
    });
    groups.flat_map(move |group| (0..roles).map(move |turn| [&group[turn..], &group[..turn]].concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everybody_meets_everybody_in_every_role() {
        assert_eq!(role_assignments(3, 2).collect::<Vec<_>>(), [[0, 1], [1, 0], [0, 2], [2, 0], [1, 2], [2, 1]]);
        assert_eq!(
            [role_assignments(5, 3).count(), role_assignments(2, 1).count(), role_assignments(2, 3).count()],
            [30, 2, 0]
        );
    }
}
