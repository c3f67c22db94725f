//! Who sits where.

/// Every group of players that fills the seats, in each rotation. With too few players there are none.
pub fn seatings(players: usize, seats: usize) -> impl Iterator<Item = Vec<usize>> {
    let first = (seats > 0 && seats <= players).then(|| (0..seats).collect::<Vec<_>>());
    let groups = std::iter::successors(first, move |group| {
        let raised = (0..seats).rfind(|&at| group[at] < players - seats + at)?;
        Some(group[..raised].iter().copied().chain(group[raised] + 1..).take(seats).collect())
    });
    groups.flat_map(move |group| (0..seats).map(move |turn| [&group[turn..], &group[..turn]].concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everybody_meets_everybody_in_every_role() {
        assert_eq!(seatings(3, 2).collect::<Vec<_>>(), [[0, 1], [1, 0], [0, 2], [2, 0], [1, 2], [2, 1]]);
        assert_eq!([seatings(5, 3).count(), seatings(2, 1).count(), seatings(2, 3).count()], [30, 2, 0]);
    }
}
