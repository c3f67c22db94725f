//! The max-n rule, shared by the kernel and the tree of jobs, and how its values go into the table.

use plywood_game::{Fault, Goal, MAX_ROLES, Role, Signature, State};
use plywood_table::{Entry, StoredBound};

use super::view::{View, goal, is_simultaneous, position};
use crate::context::work_bits;
use crate::tally::Ruling;
use crate::{Context, Depth};

const GOALS_PER_ENTRY: usize = 4;
const GOAL_BITS: u32 = 7;
const SERIALISED: i16 = 1 << (2 * GOAL_BITS);

/// What a position gives every role, when each plays for its own goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prospect {
    /// In role order. The places beyond the last role have the worst goal.
    pub goals: [Goal; MAX_ROLES],
    /// No leaf at the horizon contributed.
    pub is_final: bool,
    /// No position contributed in which several roles have a choice.
    pub takes_turns: bool,
}

/// A role's choice among the children so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    role: Role,
    is_simultaneous: bool,
    so_far: Option<Prospect>,
}

fn sum(goals: &[Goal]) -> u32 {
    goals.iter().map(|goal| u32::from(goal.points())).sum()
}

/// A role wants most for itself, then least for the others together, then least for each in role order. No two
/// different sets of goals tie, so the order of the moves does not matter.
pub(crate) fn appeal(goals: &[Goal], role: Role) -> impl Ord {
    (goals[role.index()], std::cmp::Reverse((sum(goals), goals)))
}

/// Whether nothing could appeal more to a role.
pub(crate) fn takes_all(goals: &[Goal], role: Role) -> bool {
    goals[role.index()] == Goal::BEST && sum(goals) == Goal::BEST.points().into()
}

impl Prospect {
    const NOTHING: Self = Self { goals: [Goal::WORST; MAX_ROLES], is_final: false, takes_turns: true };

    /// Where the game is over, or else at the horizon.
    pub(crate) fn of_leaf(view: &View, state: State<'_>) -> Result<Self, Fault> {
        let mut prospect = Self { is_final: state.has_ended(), ..Self::NOTHING };
        for (place, role) in prospect.goals[..view.roles()].iter_mut().zip(0..) {
            *place = if state.has_ended() {
                goal(&*view.rules, position(state), Role(role))?
            } else {
                view.expect(state, Role(role))?
            };
        }
        Ok(prospect)
    }

    /// The key of a part of a node's goals. Those that are not final hold only at their own depth.
    fn key(node: Signature, depth: Option<Depth>, part: usize) -> Signature {
        let detail = depth.map_or(0, |depth| u64::from(depth.plies()) + 1) << 8 | part as u64;
        if detail == 0 { node } else { node ^ Signature(detail).scrambled() }
    }

    /// The entries for a node with this key. Each bound holds two goals.
    pub(crate) fn entries(
        self,
        context: &Context,
        (node, depth): (Signature, Depth),
        nodes: u64,
    ) -> impl Iterator<Item = (Signature, Entry)> + use<> {
        (0..context.game.profile().roles.len().div_ceil(GOALS_PER_ENTRY)).map(move |part| {
            let bound = |first: usize| {
                let [low, high] = [first, first + 1].map(|role| i16::from(self.goals[role].points()));
                let score = low | high << GOAL_BITS | if self.takes_turns { 0 } else { SERIALISED };
                Some(StoredBound { score, proven: self.is_final })
            };
            let (floor, ceiling) = (bound(part * GOALS_PER_ENTRY), bound(part * GOALS_PER_ENTRY + 2));
            let entry =
                Entry { floor, ceiling, depth: depth.plies(), best: None, work: work_bits(nodes), foreign: false };
            (Self::key(node, (!self.is_final).then_some(depth), part), entry)
        })
    }

    /// Reads what [`Prospect::entries`] gave, if all of it is still there.
    pub(crate) fn look_up(
        roles: usize,
        (node, depth): (Signature, Depth),
        mut probe: impl FnMut(Signature) -> Option<Entry>,
    ) -> Option<Self> {
        [None, Some(depth)].into_iter().find_map(|depth| {
            let mut prospect = Self { is_final: depth.is_none(), ..Self::NOTHING };
            for part in 0..roles.div_ceil(GOALS_PER_ENTRY) {
                let entry = probe(Self::key(node, depth, part))?;
                let pairs = prospect.goals[part * GOALS_PER_ENTRY..].as_chunks_mut::<2>().0;
                for (pair, StoredBound { score, .. }) in pairs.iter_mut().zip([entry.floor?, entry.ceiling?]) {
                    let goal = |bits: i16| Goal::new((bits % (1 << GOAL_BITS)) as u8);
                    *pair = [goal(score)?, goal(score >> GOAL_BITS)?];
                    prospect.takes_turns &= score & SERIALISED == 0;
                }
            }
            Some(prospect)
        })
    }
}

impl Choice {
    pub fn new(state: State<'_>) -> Self {
        Self { role: state.mover().unwrap_or(Role(0)), is_simultaneous: is_simultaneous(state), so_far: None }
    }

    pub fn absorb(&mut self, child: Prospect) -> Ruling {
        if takes_all(&child.goals, self.role) && child.is_final && child.takes_turns {
            self.so_far = Some(child);
            return Ruling::Cutoff;
        }
        let Some(so_far) = &mut self.so_far else {
            self.so_far = Some(child);
            return Ruling::Best;
        };
        so_far.is_final &= child.is_final;
        so_far.takes_turns &= child.takes_turns;
        if appeal(&child.goals, self.role) <= appeal(&so_far.goals, self.role) {
            return Ruling::Refuted;
        }
        so_far.goals = child.goals;
        Ruling::Best
    }

    /// The node's prospect, once it is cut or every child is in.
    pub fn prospect(&self) -> Prospect {
        let so_far = self.so_far.unwrap_or(Prospect::NOTHING);
        Prospect { takes_turns: so_far.takes_turns && !self.is_simultaneous, ..so_far }
    }
}
