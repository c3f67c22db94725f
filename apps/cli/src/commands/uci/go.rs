//! The arguments of `go`, and the time that a move gets.

use std::time::Duration;

use plywood_search::Depth;

/// The moves that a clock is shared out over, unless the other program says.
const MOVES_AHEAD: u64 = 30;

#[derive(Debug, Default)]
pub struct Go {
    /// White's and then Black's, in milliseconds.
    clocks: [Option<u64>; 2],
    increments: [u64; 2],
    moves_to_go: Option<u64>,
    move_time: Option<u64>,
    pub depth: Option<Depth>,
    pub nodes: Option<u64>,
    /// The word after `perft`, if a count is wanted and no search.
    pub perft: Option<String>,
    pub is_infinite: bool,
    pub ponders: bool,
    /// The moves to choose among. Without them, all.
    pub candidates: Vec<String>,
}

impl Go {
    pub fn read(words: &[&str]) -> Self {
        // A clock that has run out can be negative.
        let number = |name: &str| {
            Some(words.get(words.iter().position(|&it| it == name)? + 1)?.parse::<i64>().ok()?.max(0) as u64)
        };
        let plies = number("depth").or(number("mate").map(|moves| moves.saturating_mul(2)));
        let is_move = |word: &&&str| word.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        Self {
            clocks: ["wtime", "btime"].map(number),
            increments: ["winc", "binc"].map(|name| number(name).unwrap_or(0)),
            moves_to_go: number("movestogo"),
            move_time: number("movetime"),
            depth: plies.map(|plies| Depth::new(plies.clamp(1, Depth::MAX.plies().into()) as u32)),
            nodes: number("nodes").map(|nodes| nodes.max(1)),
            perft: words.iter().position(|&it| it == "perft").map(|at| words.get(at + 1).unwrap_or(&"").to_string()),
            is_infinite: words.contains(&"infinite"),
            ponders: words.contains(&"ponder"),
            candidates: words
                .iter()
                .skip_while(|&&it| it != "searchmoves")
                .skip(1)
                .take_while(is_move)
                .map(|&it| it.into())
                .collect(),
        }
    }

    pub fn has_limit(&self) -> bool {
        self.clocks.iter().chain([&self.move_time, &self.nodes]).any(Option::is_some)
            || self.depth.is_some()
            || self.perft.is_some()
    }

    /// `overhead` is what a move takes beyond its search.
    pub fn time(&self, is_white: bool, overhead: Duration) -> Option<Duration> {
        let side = usize::from(!is_white);
        let share = self.clocks[side].map(|clock| {
            let even = clock / self.moves_to_go.unwrap_or(MOVES_AHEAD).clamp(1, MOVES_AHEAD);
            Duration::from_millis(even.saturating_add(self.increments[side] / 4 * 3).min(clock / 2))
                .saturating_sub(overhead)
        });
        let time =
            self.move_time.map(Duration::from_millis).into_iter().chain(share).min().filter(|_| !self.is_infinite);
        time.map(|time| time.clamp(Duration::from_millis(1), Duration::from_secs(u32::MAX.into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_gets_its_share_of_its_own_clock_and_never_more_than_half() {
        let time = |text: &str| Go::read(&text.split(' ').collect::<Vec<_>>()).time(false, Duration::from_millis(30));
        let cases = ["wtime 1 btime 60000 binc 1000", "btime 1000 movestogo 1", "btime -5", "movetime 70", "depth 3"];
        assert_eq!(
            cases.map(|text| time(text).map(|time| time.as_millis())),
            [Some(2720), Some(470), Some(1), Some(70), None]
        );
    }
}
