//! The max-n rule, shared by the kernel and the tree of jobs, and how its values go into the table.

use plywood_game::{Fault, Goal, MAX_ROLES, Role, Signature, State};
use plywood_table::{Entry, StoredBound};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::algorithm::{Attempt, Backup, Effect};
use crate::general::{View, goal, is_simultaneous, position, preference, takes_all};
use crate::{Depth, Payload};

const GOALS_PER_ENTRY: usize = 4;
const GOAL_BITS: u32 = 7;
const SERIALISED: i16 = 1 << (2 * GOAL_BITS);

/// What a job asks. Its answer is a [`GoalVector`].
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Query {
    pub depth: Depth,
    /// It is searched for its line, whatever the table knows.
    pub wants_line: bool,
}

/// What a position gives every role, when each plays for its own goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct GoalVector {
    /// In role order. The places beyond the last role have the worst goal.
    #[serde(serialize_with = "write_goals", deserialize_with = "read_goals")]
    pub goals: [Goal; MAX_ROLES],
    /// No leaf at the horizon contributed.
    pub is_final: bool,
    /// No position contributed in which several roles have a choice.
    pub takes_turns: bool,
}

/// A role's choice among the children so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct MaxNode {
    role: Role,
    is_simultaneous: bool,
    so_far: Option<GoalVector>,
}

fn write_goals<S: Serializer>(goals: &[Goal; MAX_ROLES], serializer: S) -> Result<S::Ok, S::Error> {
    goals[..goals.iter().rposition(|&goal| goal != Goal::WORST).map_or(0, |last| last + 1)].serialize(serializer)
}

fn read_goals<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[Goal; MAX_ROLES], D::Error> {
    let given = Vec::<Goal>::deserialize(deserializer)?;
    Ok(std::array::from_fn(|role| given.get(role).copied().unwrap_or(Goal::WORST)))
}

impl GoalVector {
    const NOTHING: Self = Self { goals: [Goal::WORST; MAX_ROLES], is_final: false, takes_turns: true };

    /// Where the game is over, or else at the horizon.
    pub fn of_leaf(view: &View, state: State<'_>) -> Result<Self, Fault> {
        let mut value = Self { is_final: state.has_ended(), ..Self::NOTHING };
        for (place, role) in value.goals[..view.roles()].iter_mut().zip(0..) {
            *place = if state.has_ended() {
                goal(&*view.rules, position(state), Role(role))?
            } else {
                view.expected_goal(state, Role(role))?
            };
        }
        Ok(value)
    }

    /// The key of a part of a node's goals. Those that are not final hold only at their own depth.
    fn key(node: Signature, depth: Option<Depth>, part: usize) -> Signature {
        let detail = depth.map_or(0, |depth| u64::from(depth.plies()) + 1) << 8 | part as u64;
        if detail == 0 { node } else { node ^ Signature(detail).scrambled() }
    }

    /// The entries for a node with this key. Each bound holds two goals.
    pub fn entries(
        self,
        roles: usize,
        (node, depth): (Signature, Depth),
        nodes: u64,
    ) -> impl Iterator<Item = (Signature, Entry)> + use<> {
        (0..roles.div_ceil(GOALS_PER_ENTRY)).map(move |part| {
            let bound = |first: usize| {
                let [low, high] = [first, first + 1].map(|role| i16::from(self.goals[role].points()));
                let score = low | high << GOAL_BITS | if self.takes_turns { 0 } else { SERIALISED };
                Some(StoredBound { score, proven: self.is_final })
            };
            let (floor, ceiling) = (bound(part * GOALS_PER_ENTRY), bound(part * GOALS_PER_ENTRY + 2));
            let entry = Entry::new(floor, ceiling, depth.plies(), nodes);
            (Self::key(node, (!self.is_final).then_some(depth), part), entry)
        })
    }

    /// Reads what [`GoalVector::entries`] gave, if all of it is still there.
    pub fn look_up(
        roles: usize,
        (node, depth): (Signature, Depth),
        mut probe: impl FnMut(Signature) -> Option<Entry>,
    ) -> Option<Self> {
        [None, Some(depth)].into_iter().find_map(|depth| {
            let mut value = Self { is_final: depth.is_none(), ..Self::NOTHING };
            for part in 0..roles.div_ceil(GOALS_PER_ENTRY) {
                let entry = probe(Self::key(node, depth, part))?;
                let pairs = value.goals[part * GOALS_PER_ENTRY..].as_chunks_mut::<2>().0;
                for (pair, StoredBound { score, .. }) in pairs.iter_mut().zip([entry.floor?, entry.ceiling?]) {
                    let goal = |bits: i16| Goal::new((bits % (1 << GOAL_BITS)) as u8);
                    *pair = [goal(score)?, goal(score >> GOAL_BITS)?];
                    value.takes_turns &= score & SERIALISED == 0;
                }
            }
            Some(value)
        })
    }
}

impl MaxNode {
    pub fn new(state: State<'_>) -> Self {
        Self { role: state.mover().unwrap_or(Role(0)), is_simultaneous: is_simultaneous(state), so_far: None }
    }

    pub fn absorb(&mut self, child: GoalVector) -> Effect {
        if takes_all(&child.goals, self.role) && child.is_final && child.takes_turns {
            self.so_far = Some(child);
            return Effect::Cutoff;
        }
        let Some(so_far) = &mut self.so_far else {
            self.so_far = Some(child);
            return Effect::Best;
        };
        so_far.is_final &= child.is_final;
        so_far.takes_turns &= child.takes_turns;
        if preference(&child.goals, self.role) <= preference(&so_far.goals, self.role) {
            return Effect::Refuted;
        }
        so_far.goals = child.goals;
        Effect::Best
    }

    /// The node's value, once it is cut or every child is in.
    pub fn value(&self) -> GoalVector {
        let so_far = self.so_far.unwrap_or(GoalVector::NOTHING);
        GoalVector { takes_turns: so_far.takes_turns && !self.is_simultaneous, ..so_far }
    }
}

/// A node that the kernel has handed over.
pub(super) struct SplitNode {
    pub choice: MaxNode,
    pub roles: usize,
    pub key: Signature,
    pub depth: Depth,
}

impl Backup for SplitNode {
    fn child_query(&self, _attempt: Attempt) -> Payload {
        Payload::of(&Query { depth: self.depth.less_one(), wants_line: false })
    }

    fn absorb(&mut self, _attempt: Attempt, value: &Payload) -> Result<Effect, Fault> {
        Ok(self.choice.absorb(value.read()?))
    }

    fn value(&self) -> Payload {
        Payload::of(&self.choice.value())
    }

    fn entries(&self, nodes: u64) -> Vec<(Signature, Entry)> {
        self.choice.value().entries(self.roles, (self.key, self.depth), nodes).collect()
    }
}
