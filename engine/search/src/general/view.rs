//! A general game as the kernels see it: one role chooses at a time, and the state says what is asked.
//!
//! Roles with a single move do not choose, so where roles take turns a move of the view is a step of the game. Where
//! several have a choice, each takes a move of the view, in the order that the [`Question`] gives.
//!
//! | Words | Meaning |
//! |---|---|
//! | 0, 1 | the header |
//! | 2 | the question |
//! | 3 | a bit for each role that has yet to choose |
//! | 4 | the step so far |
//! | 5 | the number of moves |
//! | 6 on | the game's own state, and then the place of each choice so far in its role's list |

use std::cell::RefCell;
use std::sync::Arc;

use plywood_game::{
    Fault, Fingerprint, Folded, Game, Goal, InputError, Kind, Knowledge, MAX_MOVES, Move, Payoff, Profile, Role,
    RoleMoves, Signature, State, StateBuf, Status, Word,
};

use super::question::{Question, Side, puzzle_score};

const QUESTION: usize = 2;
const WAITING: usize = 3;
const STEP: usize = 4;
const COUNT: usize = 5;
const POSITION: usize = 6;

thread_local! {
    static LISTS: RefCell<RoleMoves> = RefCell::default();
}

pub(crate) struct View {
    pub rules: Arc<dyn Game>,
    knowledge: Arc<dyn Knowledge>,
    profile: Profile,
}

/// The game's own state.
pub(crate) fn position(state: State<'_>) -> State<'_> {
    State::new(&state.words()[POSITION..])
}

/// Whether more than one role has yet to choose.
pub(crate) fn is_simultaneous(state: State<'_>) -> bool {
    state.word(WAITING).count_ones() > 1
}

/// A role's goal where the game is over.
pub(crate) fn goal(rules: &dyn Game, position: State<'_>, role: Role) -> Result<Goal, Fault> {
    Ok(rules.goal(position, role)?.unwrap_or(Goal::WORST))
}

/// Every role's goal where the game is over.
pub(crate) fn goals(rules: &dyn Game, position: State<'_>) -> Result<Vec<Goal>, Fault> {
    (0..rules.profile().roles.len() as u8).map(|role| goal(rules, position, Role(role))).collect()
}

/// Writes the count of moves and the status of a state that is otherwise complete.
fn seal(words: &mut [Word], length: usize, question: Question, lists: &RoleMoves) -> Result<(), Fault> {
    let chooser = (words[WAITING] != 0).then(|| question.chooser(words[WAITING]));
    let count = chooser.map_or(0, |role| lists.of(role).len());
    let mover = chooser.map_or(Role(0), |role| question.player(role));
    (words[1], words[COUNT]) = (Status::new(length as u16, Some(mover), 0, (count == 0).then_some(0)).0, count as Word);
    if count > MAX_MOVES { Err(Fault::TooManyMoves) } else { Ok(()) }
}

impl View {
    pub fn new(rules: Arc<dyn Game>, knowledge: Arc<dyn Knowledge>) -> Self {
        let Profile { digest, roles, state_words, folds, .. } = rules.profile().clone();
        let state_words = POSITION + state_words + roles.len();
        let mut profile = Profile::new(digest, Kind::ZeroSum, roles, state_words);
        profile.folds = folds;
        Self { profile, rules, knowledge }
    }

    /// The goal that a role can expect at the horizon.
    pub fn expected_goal(&self, state: State<'_>, role: Role) -> Result<Goal, Fault> {
        Ok(self.knowledge.expect(position(state), role)?.unwrap_or(Goal::EVEN))
    }

    pub fn roles(&self) -> usize {
        self.profile.roles.len()
    }

    /// The state that asks a question about one of the game's own.
    pub fn ask(&self, question: Question, position: State<'_>) -> Result<StateBuf, Fault> {
        let mut words = vec![0; self.profile.state_words];
        words[POSITION..][..position.words().len()].copy_from_slice(position.words());
        self.begin_step(question, &mut words)?;
        Ok(State::new(&words).to_buf())
    }

    pub fn question(&self, state: State<'_>) -> Question {
        Question::from_bytes((state.word(QUESTION) as u32).to_le_bytes(), self.roles())
            .expect("the view wrote the question")
    }

    /// The game's own steps along a line. The roles that have not chosen by its end make their first move.
    pub fn steps(&self, start: State<'_>, line: &[Fingerprint]) -> Result<Vec<Move>, Fault> {
        let (mut state, mut line, mut steps) = (start.to_buf(), line.iter(), Vec::new());
        let mut next = vec![0; self.profile.state_words];
        while line.len() > 0 || !Self::places(state.as_state()).is_empty() {
            let (wanted, mut moves, mut found) = (line.next(), Vec::new(), None);
            self.moves(state.as_state(), &mut moves)?;
            for choice in moves {
                self.play(state.as_state(), choice, &mut next)?;
                if wanted.is_none_or(|&wanted| State::new(&next).fingerprint() == wanted) {
                    found = Some(choice);
                    break;
                }
            }
            let step = Move(state.as_state().word(STEP)).join(found.ok_or(Fault::IllegalMove)?);
            steps.extend((!is_simultaneous(state.as_state())).then_some(step));
            state = State::new(&next).to_buf();
        }
        Ok(steps)
    }

    fn places(state: State<'_>) -> &[Word] {
        &state.words()[POSITION + position(state).words().len()..]
    }

    fn with_lists<T>(&self, position: State<'_>, read: impl FnOnce(&RoleMoves) -> T) -> Result<T, Fault> {
        LISTS.with_borrow_mut(|lists| self.rules.role_moves(position, lists).map(|()| read(lists)))
    }

    /// Completes a state that has only the game's own.
    fn begin_step(&self, question: Question, words: &mut [Word]) -> Result<(), Fault> {
        let (own, position) = words.split_at_mut(POSITION);
        let position = State::new(position);
        own[QUESTION] = u32::from_le_bytes(question.to_bytes()).into();
        own[0] = (position.signature() ^ Signature(own[QUESTION]).scrambled()).0;
        self.with_lists(position, |lists| {
            // Where nobody has a choice, the step is still somebody's move.
            let stand_in = lists.iter().all(|(_, moves)| moves.len() == 1).then(|| lists.iter().next()).flatten();
            let (mut waiting, mut step) = (0, Move::NONE);
            for (role, moves) in lists.iter() {
                match moves {
                    &[only] if stand_in.is_none_or(|stand_in| stand_in.0 != role) => step = step.join(only),
                    _ => waiting |= 1 << role.0,
                }
            }
            (own[WAITING], own[STEP]) = (waiting, step.0);
            seal(own, POSITION + position.words().len(), question, lists)
        })?
    }

    /// What the first player gets where the game is over.
    fn first_payoff(&self, state: State<'_>) -> Result<Payoff, Fault> {
        let goal = |role| goal(&*self.rules, position(state), role);
        let Question::Paranoid(scoring, side) = self.question(state) else {
            return Ok(Payoff::Points(puzzle_score(goal(Role(0))?).get()));
        };
        let own = i32::from(goal(scoring.role)?.points());
        let Some(sum) = scoring.sum else { return Ok(scoring.payoff(own)) };
        let left_over = i32::from(sum) - i32::from(goal(Role(1 - scoring.role.0))?.points());
        if scoring.insists_on_sum && own != left_over {
            return Err(Fault::OtherSum);
        }
        Ok(scoring.payoff(if side == Side::Floor { own.min(left_over) } else { own.max(left_over) }))
    }
}

impl Game for View {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn moves(&self, state: State<'_>, out: &mut Vec<Move>) -> Result<(), Fault> {
        if state.has_ended() {
            return Ok(());
        }
        let chooser = self.question(state).chooser(state.word(WAITING));
        self.with_lists(position(state), |lists| out.extend_from_slice(lists.of(chooser)))
    }

    fn play(&self, state: State<'_>, choice: Move, next: &mut [Word]) -> Result<(), Fault> {
        let (question, step) = (self.question(state), Move(state.word(STEP)).join(choice));
        if !is_simultaneous(state) {
            self.rules.play(position(state), step, &mut next[POSITION..])?;
            return self.begin_step(question, next);
        }
        let (chooser, length) = (question.chooser(state.word(WAITING)), state.words().len());
        next[..length].copy_from_slice(state.words());
        (next[WAITING], next[STEP]) = (state.word(WAITING) & !(1 << chooser.0), step.0);
        self.with_lists(position(state), |lists| {
            // A move's place is the same on every back end, and its encoding is not.
            let place = lists.of(chooser).iter().position(|&listed| listed == choice).ok_or(Fault::IllegalMove)?;
            next[length] = place as Word;
            next[0] ^= Signature(!((place as u64) << 8 | u64::from(chooser.0))).scrambled().0;
            seal(next, length + 1, question, lists)
        })?
    }

    fn fold(&self, state: State<'_>) -> Folded {
        // The moves that have been chosen so far would have to be mirrored too.
        if !Self::places(state).is_empty() {
            return Folded::alone(state.signature().scrambled());
        }
        let folded = self.rules.fold(position(state));
        let question = Signature(state.word(QUESTION)).scrambled();
        Folded { signature: folded.signature ^ question, second: folded.second ^ question, ..folded }
    }

    fn payoff(&self, state: State<'_>, player: Role) -> Result<Payoff, Fault> {
        Ok(match self.first_payoff(state)? {
            payoff if player == Role(0) => payoff,
            Payoff::Win => Payoff::Loss,
            Payoff::Loss => Payoff::Win,
            Payoff::Draw => Payoff::Draw,
            Payoff::Points(points) => Payoff::Points(-points),
        })
    }

    fn count_moves(&self, state: State<'_>, _scratch: &mut Vec<Move>) -> Result<usize, Fault> {
        Ok(state.word(COUNT) as usize)
    }

    fn encode(&self, state: State<'_>) -> Vec<u8> {
        let (places, mut bytes) = (Self::places(state), self.question(state).to_bytes().to_vec());
        bytes.push(places.len() as u8);
        bytes.extend(places.iter().flat_map(|&place| (place as u16).to_le_bytes()));
        bytes.extend(self.rules.encode(position(state)));
        bytes
    }

    fn decode(&self, bytes: &[u8]) -> Result<StateBuf, InputError> {
        let cut_short = || InputError::new("it is cut short");
        let (&[question @ .., count], rest) = bytes.split_first_chunk::<5>().ok_or_else(cut_short)?;
        let (places, rest) = rest.split_at_checked(2 * usize::from(count)).ok_or_else(cut_short)?;
        let question = Question::from_bytes(question, self.roles())
            .ok_or_else(|| InputError::new("its question does not fit the game"))?;
        let mut state = self.ask(question, self.rules.decode(rest)?.as_state())?;
        for &place in places.as_chunks().0 {
            let mut moves = Vec::new();
            self.moves(state.as_state(), &mut moves)?;
            let choice = moves.get(usize::from(u16::from_le_bytes(place))).ok_or(Fault::IllegalMove)?;
            state = self.successor(state.as_state(), *choice)?;
        }
        Ok(state)
    }
}

impl Knowledge for View {
    /// The expected goal as points for the player to move, or none if the knowledge has nothing to say.
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let Question::Paranoid(scoring, _) = self.question(state) else { return Ok(0) };
        let expected = self.knowledge.expect(position(state), scoring.role)?;
        let lead = expected.map_or(0, |goal| 2 * i32::from(goal.points()) - scoring.total());
        Ok(if state.mover() == Some(Role(0)) { lead } else { -lead })
    }

    fn has_ranks(&self) -> bool {
        false
    }
}
