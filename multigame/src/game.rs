//! Rules behind the game contract.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use plywood_game::{
    Estimate, Fault, Folded, Game, InputError, Kind, Knowledge, MAX_POINTS, Move, Payoff, Profile, Role, Signing,
    State, StateBuf, Status, Word, play_each,
};

use crate::board::Board;
use crate::compile::{CompileError, Findings, compile};
use crate::engine::{Engine, Interpreted};
use crate::layout::Layout;
use crate::notation::Notation;
use crate::position::Position;
use crate::rules::{Ending, Expr, Rules};
use crate::symmetry::{Folding, Symmetries};
use crate::text::{NamedMove, Text};
use plywood_diagnostic::{Problem, RuleErrors};

/// What runs the rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Native code.
    #[default]
    Compiler,
    /// The reference interpreter: the same states, hundreds of times slower.
    Interpreter,
}

/// Rules that are ready to run.
#[derive(Clone)]
pub struct Multigame {
    game: Arc<dyn Game>,
    knowledge: Option<Arc<dyn Knowledge>>,
    board: Board,
    /// The declared symmetries that could not be proven.
    pub(crate) doubts: Vec<Problem>,
    pub(crate) findings: Option<Findings>,
}

impl Multigame {
    /// Compiles the rules, or hands them to the interpreter. A declared symmetry that is found false is an error.
    pub fn new(rules: Rules, notation: Box<dyn Notation>, backend: Backend) -> Result<Self, RuleErrors> {
        let text = Text { layout: Arc::new(Layout::new(&rules)), rules: Arc::new(rules), notation };
        let (rules, layout) = (text.rules.clone(), text.layout.clone());
        let symmetries = crate::on_deep_stack(|| Symmetries::verify(&text)).map_err(|problem| rules.error(problem))?;
        match backend {
            Backend::Interpreter => Ok(Self::with_engine(Interpreted { rules, layout }, text, symmetries)),
            Backend::Compiler => match crate::on_deep_stack(|| compile(&rules, &layout)) {
                Ok((native, findings)) => {
                    Ok(Self { findings: Some(findings), ..Self::with_engine(native, text, symmetries) })
                }
                Err(error) => Err(rules.error(compile_problem(&rules, error))),
            },
        }
    }

    /// The game.
    pub fn game(&self) -> &Arc<dyn Game> {
        &self.game
    }

    /// The knowledge in the rule file's `evaluate`, if it has one.
    pub fn knowledge(&self) -> Option<&Arc<dyn Knowledge>> {
        self.knowledge.as_ref()
    }

    /// The view that knowledge reads states through.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The number of moves that a player would have if it were that player's turn. A pass counts as one.
    pub fn mobility(&self, state: State<'_>, role: Role) -> Result<usize, Fault> {
        mobility(&*self.game, state, role)
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.board.rules
    }

    fn with_engine<E: Engine>(engine: E, text: Text, Symmetries { folding, doubts }: Symmetries) -> Self {
        let (rules, layout) = (text.rules.clone(), text.layout.clone());
        let kind = if rules.players.len() == 1 { Kind::Puzzle } else { Kind::ZeroSum };
        let mut profile = Profile::new(rules.digest, kind, rules.players.clone(), layout.state_words);
        (profile.draws, profile.has_points, profile.folds) = (rules.draws, rules.has_points, folding.is_some());
        let evaluate = rules.sides[0].evaluate.as_ref();
        let counts_moves =
            evaluate.is_some_and(|value| value.any_operand(&|operand| matches!(operand, Expr::Mobility)));
        let running =
            Arc::new(Running { engine, profile, text, folding, merges: rules.merge_duplicates, counts_moves });
        let knowledge = evaluate.map(|_| running.clone() as Arc<dyn Knowledge>);
        Self { game: running, knowledge, board: Board::new(rules, layout), doubts, findings: None }
    }
}

fn compile_problem(rules: &Rules, error: CompileError) -> Problem {
    match error {
        CompileError::TooLarge => {
            let hint = "they are copied for each player and direction: shorten long repeats, and nest fewer tests";
            Problem::new(rules.main_span, "these rules make more code than the compiler's limit", hint)
        }
        CompileError::Backend(cause) => Problem::new(
            rules.main_span,
            format!("no native code could be made: {cause}"),
            "`--interpret` runs the rules without it",
        ),
    }
}

struct Running<E> {
    engine: E,
    profile: Profile,
    text: Text,
    folding: Option<Folding>,
    merges: bool,
    counts_moves: bool,
}

impl<E: Engine> Running<E> {
    /// Keeps the first of the moves from `start` on that lead to one position.
    #[cold]
    fn merge_duplicates(&self, state: State<'_>, moves: &mut Vec<Move>, start: usize) -> Result<(), Fault> {
        let mut next = vec![0; self.profile.state_words];
        let mut seen = HashSet::new();
        for step in moves.split_off(start) {
            self.engine.play(state, step, Signing::Signed, &mut next)?;
            if seen.insert(State::new(&next).fingerprint()) {
                moves.push(step);
            }
        }
        Ok(())
    }

    #[cold]
    fn count_merged(&self, state: State<'_>, scratch: &mut Vec<Move>) -> Result<usize, Fault> {
        let start = scratch.len();
        self.moves(state, scratch)?;
        Ok(scratch.drain(start..).len())
    }

    #[cold]
    fn expand_merged(
        &self,
        state: State<'_>,
        moves: &mut Vec<Move>,
        children: &mut Vec<Word>,
        at: usize,
    ) -> Result<(), Fault> {
        let start = moves.len();
        self.moves(state, moves)?;
        play_each(&moves[start..], children, at, self.profile.state_words, |step, next| self.play(state, step, next))
    }

    fn named(&self, state: State<'_>) -> Result<Vec<NamedMove>, Fault> {
        let mut moves = Vec::new();
        self.moves(state, &mut moves)?;
        let each = moves.into_iter().map(|step| Ok((step, self.successor(state, step)?)));
        self.text.name_moves(state, each.collect::<Result<_, Fault>>()?)
    }

    fn worth(&self, state: State<'_>, role: Role) -> Result<i64, Fault> {
        let mobility = if self.counts_moves { mobility(self, state, role)? } else { 0 };
        self.engine.evaluate(state, role, mobility as i64)
    }
}

fn mobility(game: &dyn Game, state: State<'_>, role: Role) -> Result<usize, Fault> {
    thread_local! {
        /// A copy of the state and room to list its moves, which would be dear to allocate at every leaf.
        static SCRATCH: RefCell<(Vec<Word>, Vec<Move>)> = const { RefCell::new((Vec::new(), Vec::new())) };
    }
    SCRATCH.with_borrow_mut(|(words, moves)| {
        if state.mover() == Some(role) {
            return game.count_moves(state, moves);
        }
        state.words().clone_into(words);
        words[1] = words[1] & !Status::MOVER | Word::from(role.0);
        game.count_moves(State::new(words), moves)
    })
}

impl<E: Engine> Game for Running<E> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn initial(&self) -> StateBuf {
        let mut position = Position::initial(&self.text.rules);
        position.end_at_target(&self.text.rules);
        self.text.layout.pack(&self.text.rules, &position)
    }

    fn moves(&self, state: State<'_>, out: &mut Vec<Move>) -> Result<(), Fault> {
        if state.has_ended() {
            return Ok(());
        }
        let start = out.len();
        self.engine.moves(state, out)?;
        if self.merges { self.merge_duplicates(state, out, start) } else { Ok(()) }
    }

    fn play(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        self.engine.play(state, step, Signing::Signed, next)
    }

    fn play_unsigned(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        self.engine.play(state, step, Signing::Unsigned, next)
    }

    fn expand(
        &self,
        state: State<'_>,
        signing: Signing,
        moves: &mut Vec<Move>,
        children: &mut Vec<Word>,
        at: usize,
    ) -> Result<(), Fault> {
        match (state.has_ended(), self.merges) {
            (true, _) => {
                children.resize(children.len().max(at), 0);
                Ok(())
            }
            (false, true) => self.expand_merged(state, moves, children, at),
            (false, false) => self.engine.expand(state, signing, moves, children, at),
        }
    }

    fn fold(&self, state: State<'_>) -> Folded {
        self.folding
            .as_ref()
            .map_or(Folded { signature: state.signature(), orientation: 0 }, |folding| folding.fold(state))
    }

    fn payoff(&self, state: State<'_>, role: Role) -> Result<Payoff, Fault> {
        let ending = state.ending().map_or_else(|| self.engine.ending_without_moves(state), |note| Ok(Ending(note)))?;
        Ok(ending.payoff(role))
    }

    fn count_moves(&self, state: State<'_>, scratch: &mut Vec<Move>) -> Result<usize, Fault> {
        match (state.has_ended(), self.merges) {
            (true, _) => Ok(0),
            (false, true) => self.count_merged(state, scratch),
            (false, false) => self.engine.count_moves(state, scratch),
        }
    }

    fn is_over(&self, state: State<'_>, scratch: &mut Vec<Move>) -> Result<bool, Fault> {
        Ok(state.has_ended() || !self.engine.has_move(state, scratch)?)
    }

    fn is_dead(&self, state: State<'_>) -> Result<bool, Fault> {
        self.engine.is_dead(state)
    }

    fn obstacle(&self, state: State<'_>) -> Option<String> {
        self.text.notation.obstacle(&self.text.rules, &self.text.layout.unpack(&self.text.rules, state))
    }

    fn encode(&self, state: State<'_>) -> Vec<u8> {
        self.text.layout.unpack(&self.text.rules, state).encode(&self.text.rules)
    }

    fn decode(&self, bytes: &[u8]) -> Result<StateBuf, InputError> {
        Ok(self.text.layout.pack(&self.text.rules, &Position::decode(&self.text.rules, bytes)?))
    }

    fn parse_position(&self, text: &str) -> Result<StateBuf, InputError> {
        self.text.read_position(text)
    }

    fn position_text(&self, state: State<'_>) -> String {
        self.text.write_position(state)
    }

    fn diagram(&self, state: State<'_>) -> String {
        self.text.diagram(state)
    }

    fn named_moves(&self, state: State<'_>) -> Result<Vec<(Move, String)>, Fault> {
        Ok(self.named(state)?.into_iter().map(|named| (named.step, named.name)).collect())
    }

    fn parse_move(&self, state: State<'_>, text: &str) -> Result<Move, InputError> {
        self.text.find_move(&self.named(state)?, text)
    }
}

impl<E: Engine> Knowledge for Running<E> {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let mover = state.mover().unwrap_or(Role(0));
        let lead = self.worth(state, mover)?.saturating_sub(self.worth(state, self.text.rules.after(mover))?);
        Ok(lead.clamp((-MAX_POINTS).into(), MAX_POINTS.into()) as i32)
    }

    fn estimate(&self, state: State<'_>) -> Result<Estimate, Fault> {
        Ok(Estimate { moves: self.worth(state, Role(0))?.clamp(0, MAX_POINTS.into()) as u16, ..Estimate::default() })
    }
}
