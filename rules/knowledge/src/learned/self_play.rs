//! Games against itself, and what a network takes from each: Watkins's Q(λ), from the last move back.

use plywood_game::{Children, Fault, Move, Payoff, Practice, Role, Signature, Signing, State, Word};

use super::network::Network;

/// A game that goes round in circles is broken off.
const MOST_PLIES: usize = 250;
/// One move in so many is random.
const EXPLORING: u64 = 5;
/// How far a position's target follows the rest of the game, and not its best child.
const LAMBDA: f32 = 0.5;
/// A win that is a move later is worth this much, so that quick wins are preferred.
const DISCOUNT: f32 = 0.97;
/// The share of its error that a sum is moved by: in a game that is won or lost, and in one of points.
const RATES: [f32; 2] = [1.0, 0.4];

struct Ply {
    moves: usize,
    /// The value of the best child.
    best: f32,
    is_greedy: bool,
    flips: bool,
}

/// One game at a time, between players who look one move ahead.
pub(super) struct Game {
    dice: u64,
    state_words: usize,
    /// One more than there are plies.
    states: Vec<Word>,
    plies: Vec<Ply>,
    moves: Vec<Move>,
    children: Vec<Word>,
    pub practice: Practice,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        let (states, plies, moves, children, practice) = Default::default();
        Self { dice: Signature(seed).scrambled().0, state_words: 0, states, plies, moves, children, practice }
    }

    fn state(&self, ply: usize) -> State<'_> {
        State::new(&self.states[ply * self.state_words..])
    }

    /// `explores` says of a ply and a random number whether the move is to be random. Gives the first role's payoff, unless
    /// the game was broken off.
    pub fn play(
        &mut self,
        players: [&Network; 2],
        start: State<'_>,
        explores: impl Fn(usize, u64) -> bool,
    ) -> Result<Option<Payoff>, Fault> {
        let rules = &*players[0].game;
        let (words, clock) = (rules.profile().state_words, rules.profile().draws.clock);
        self.state_words = words;
        self.plies.clear();
        start.first_words(words).clone_into(&mut self.states);
        self.practice.games += 1;
        while self.plies.len() < MOST_PLIES {
            plywood_limits::checkpoint();
            let state = State::new(&self.states[self.plies.len() * words..]);
            self.moves.clear();
            rules.expand(state, Signing::Unsigned, &mut self.moves, &mut self.children, 0)?;
            let (count, player) = (self.moves.len(), players[crate::bitboards::mover(state)]);
            if count == 0 {
                return rules.payoff(state, Role(0)).map(Some);
            } else if clock.is_some_and(|limit| state.clock() >= limit) {
                return Ok(Some(Payoff::Draw));
            }
            self.dice = self.dice.wrapping_add(1);
            let roll = Signature(self.dice).scrambled().scrambled().0;
            let (children, random) =
                (Children::new(&self.children[..count * words], words), (roll >> 32) as usize % count);
            let mut best = (f32::MIN, random);
            // Starting anywhere breaks ties at random.
            for place in (random..count).chain(0..random) {
                let child = children.get(place);
                let value = player.value(child, rules.count_moves(child, &mut self.moves)?)?;
                let value = if child.mover() == state.mover() { value } else { -value };
                best = if value > best.0 { (value, place) } else { best };
            }
            let place = if explores(self.plies.len(), roll & u64::from(u32::MAX)) { random } else { best.1 };
            let flips = children.get(place).mover() != state.mover();
            self.plies.push(Ply { moves: count, best: best.0, is_greedy: place == best.1, flips });
            self.states.extend(children.get(place).first_words(words));
            self.practice.plies += 1;
            self.practice.positions += count as u64;
        }
        Ok(None)
    }

    fn teach(&self, network: &Network, pace: f32) -> Result<(), Fault> {
        let (rate, discount) =
            (pace * RATES[usize::from(network.has_points)], if network.has_points { 1.0 } else { DISCOUNT });
        let mut later: Option<f32> = None;
        for (index, ply) in self.plies.iter().enumerate().rev() {
            let seen = later.filter(|_| ply.is_greedy).map(|it| if ply.flips { -it } else { it });
            let target = discount * seen.map_or(ply.best, |seen| LAMBDA * seen + (1.0 - LAMBDA) * ply.best);
            let state = self.state(index);
            network.adjust(state, ply.moves, rate * (target - network.value(state, ply.moves)?));
            later = Some(target);
        }
        Ok(())
    }
}

impl Network {
    /// Learns from whole games, until it has judged about so many positions. `pace` is 1 at first, and lower to settle.
    /// Several threads may do so at once.
    pub fn practise(&self, start: State<'_>, positions: u64, seed: u64, pace: f32) -> Result<Practice, Fault> {
        let mut game = Game::new(seed);
        while game.practice.positions + game.practice.games < positions {
            if let Some(Payoff::Points(points)) =
                game.play([self; 2], start, |_, roll| roll.is_multiple_of(EXPLORING))?
            {
                self.note_score(points);
            }
            game.teach(self, pace)?;
        }
        Ok(game.practice)
    }
}
