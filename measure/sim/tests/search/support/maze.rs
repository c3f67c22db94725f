//! Generated general games: layers of rooms, where a hash decides who chooses, where a step leads and what an end gives.

use plywood_game::{
    Batches, Deductions, Digest, Fault, Game, Goal, InputError, Kind, Move, Notation, Payoff, Pictures, Profile, Role,
    RoleMoves, Ruleset, Signature, State, StateBuf, Status, Word,
};

/// What the ends give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    /// One of two roles has 100, or both have 50.
    WonOrLost,
    /// Two roles share 90.
    Shared,
    /// They share 100, but for one end in twenty.
    MostlyShared,
    /// Each role has a goal of its own, up to this.
    Free(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub seed: u64,
    pub roles: u8,
    pub ends: Ends,
    /// The longest game. Without it, no game ends.
    pub layers: Option<u64>,
    pub rooms: u64,
    /// In one room of so many, every role chooses.
    pub crowded: Option<u64>,
}

pub struct Maze {
    pub plan: Plan,
    profile: Profile,
}

const ROOM_BITS: u32 = 16;

impl Maze {
    pub fn new(plan: Plan) -> Self {
        let roles = (0..plan.roles).map(|role| format!("role{role}")).collect();
        Self { plan, profile: Profile::new(Digest::of(&plan.seed.to_string()), Kind::General, roles, 3) }
    }

    fn dice(&self, state: State<'_>, purpose: u64, sides: u64) -> u64 {
        (state.signature() ^ Signature(purpose).scrambled()).scrambled().0 % sides
    }

    fn state(&self, room: u64) -> StateBuf {
        State::new(&[self.profile.digest.key(&room.to_le_bytes()).0, Status::new(3, None, 0, None).0, room]).to_buf()
    }
}

impl Game for Maze {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn role_moves(&self, state: State<'_>, out: &mut RoleMoves) -> Result<(), Fault> {
        out.clear();
        let layer = state.word(2) >> ROOM_BITS;
        if self.plan.layers.is_some_and(|last| layer == last || (layer > 2 && self.dice(state, 0, 10) == 0)) {
            return Ok(());
        }
        let is_crowded = self.plan.crowded.is_some_and(|rarity| self.dice(state, 1, rarity) == 0);
        for role in 0..u64::from(self.plan.roles) {
            let chooses = is_crowded || self.dice(state, 2, self.plan.roles.into()) == role;
            let count = if chooses { 1 + self.dice(state, 10 + role, 4).max((layer == 0).into()) } else { 1 };
            out.add_role(|moves| moves.extend((1..=count).map(|choice| Move(choice << (4 * role)))));
        }
        Ok(())
    }

    fn moves(&self, state: State<'_>, out: &mut Vec<Move>) -> Result<(), Fault> {
        let mut lists = RoleMoves::default();
        self.role_moves(state, &mut lists).map(|()| lists.append_steps(out))
    }

    fn play(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        let layer = self.plan.layers.map_or(0, |_| (state.word(2) >> ROOM_BITS) + 1);
        let room = layer << ROOM_BITS | self.dice(state, !step.0, self.plan.rooms);
        next[..3].copy_from_slice(self.state(room).as_state().words());
        Ok(())
    }

    fn payoff(&self, state: State<'_>, role: Role) -> Result<Payoff, Fault> {
        let own = |most: u64| 10 * self.dice(state, 100 + u64::from(role.0), most / 10 + 1);
        let share = |sum: u64, unit: u64| {
            let first = unit * self.dice(state, 3, sum / unit + 1);
            if role == Role(0) { first } else { sum - first }
        };
        Ok(Payoff::Points(match self.plan.ends {
            Ends::WonOrLost => share(100, 50),
            Ends::Shared => share(90, 5),
            Ends::MostlyShared if self.dice(state, 4, 20) == 0 => own(100),
            Ends::MostlyShared => share(100, 10),
            Ends::Free(most) => own(most),
        } as i16))
    }

    fn goal(&self, state: State<'_>, role: Role) -> Result<Option<Goal>, Fault> {
        Ok(if let Payoff::Points(points) = self.payoff(state, role)? { Goal::new(points as u8) } else { None })
    }

    fn encode(&self, state: State<'_>) -> Vec<u8> {
        self.position_text(state).into_bytes()
    }

    fn decode(&self, bytes: &[u8]) -> Result<StateBuf, InputError> {
        self.parse_position(&String::from_utf8_lossy(bytes))
    }
}

impl Ruleset for Maze {
    fn initial(&self) -> StateBuf {
        self.state(0)
    }
}

impl Notation for Maze {
    fn parse_position(&self, text: &str) -> Result<StateBuf, InputError> {
        text.parse().map(|room| self.state(room)).map_err(|_| InputError::new("not a room"))
    }

    fn position_text(&self, state: State<'_>) -> String {
        state.word(2).to_string()
    }

    fn named_moves(&self, state: State<'_>) -> Result<Vec<(Move, String)>, Fault> {
        let mut steps = Vec::new();
        self.moves(state, &mut steps)?;
        Ok(steps.into_iter().map(|step| (step, format!("{:x}", step.0))).collect())
    }

    fn parse_move(&self, state: State<'_>, text: &str) -> Result<Move, InputError> {
        Ok(self.named_moves(state)?.into_iter().find(|named| named.1 == text).ok_or(Fault::IllegalMove)?.0)
    }
}

impl Pictures for Maze {
    fn diagram(&self, state: State<'_>) -> String {
        self.position_text(state)
    }
}

impl Batches for Maze {}

impl Deductions for Maze {}
