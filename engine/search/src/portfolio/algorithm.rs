//! Sets up an algorithm for games of two, which searches a general game through a view.

use std::sync::Arc;

use plywood_game::{Fault, Kind, Signature};
use plywood_table::{Keyed, Table};

use super::choice::{Chooser, Preference};
use super::root::GeneralRoot;
use crate::algorithm::{BestFirst, Handover, Kernel, Root, SearchAlgorithm, Stack, Task, Workspace, own_entry};
use crate::context::{Context, Problem};
use crate::general::{GeneralGame, Question, View, Viewpoint};
use crate::maxn::MaxNKernel;
use crate::zero_sum::ZeroSum;
use crate::{Depth, Solved};

struct Portfolio {
    game: Arc<GeneralGame>,
    view: Arc<View>,
    chooser: Chooser,
}

/// Runs each task on the kernel that its question is for.
struct EitherKernel {
    view: Arc<View>,
    kernels: [Box<dyn Kernel>; 2],
    is_max_n: bool,
}

/// `adjust` may change the context before `make` is given it.
pub(crate) fn two_player_search<A: ZeroSum + 'static>(
    problem: Problem,
    preference: Preference,
    adjust: fn(&mut Context),
    make: impl FnOnce(Context) -> A,
) -> Result<Arc<dyn SearchAlgorithm>, Fault> {
    let mut context = Context::new(problem.clone());
    adjust(&mut context);
    if problem.rules.profile().kind != Kind::General {
        context.fold_symmetries(&*problem.rules, false);
        return Ok(Arc::new(make(context)));
    }
    let game = Arc::new(GeneralGame::new(&problem)?);
    let view = Arc::new(View::new(game.rules.clone(), problem.advisor.knowledge));
    context.fold_symmetries(&*game.rules, game.is_reduced);
    (context.game, context.knowledge) = (view.clone(), view.clone());
    Ok(Arc::new(Portfolio { game, view, chooser: Chooser { preference, two_player: Arc::new(make(context)) } }))
}

fn is_max_n(view: &View, task: &Task) -> bool {
    view.question(task.state.as_state()) == Question::MaxN
}

impl SearchAlgorithm for Portfolio {
    fn context(&self) -> &Arc<Context> {
        self.chooser.two_player.context()
    }

    fn root(self: Arc<Self>) -> Result<Box<dyn Root>, Fault> {
        let (options, GeneralGame { position, role, .. }) = (self.context().options, &*self.game);
        let limit = options.limits.depth.unwrap_or(Depth::MAX);
        let root = Viewpoint { options, view: self.view.clone(), position: position.clone(), role: *role, limit };
        Ok(Box::new(GeneralRoot::new(self.game.clone(), root, &self.chooser)?))
    }

    fn kernel(&self) -> Box<dyn Kernel> {
        let max_n = MaxNKernel::new(self.view.clone());
        let kernels = [self.chooser.two_player.kernel(), Box::new(max_n)];
        Box::new(EitherKernel { view: self.view.clone(), kernels, is_max_n: false })
    }

    fn prepare_root(&self) {
        // A fault in the rules is left for the search to report.
        let _ = self.game.sample();
    }

    fn best_first(&self) -> Option<&dyn BestFirst> {
        self.chooser.two_player.best_first()
    }

    fn entries_for(&self, task: &Task, table: &Table) -> Vec<Keyed> {
        if is_max_n(&self.view, task) {
            return own_entry(self.context(), task, table);
        }
        self.chooser.two_player.entries_for(task, table)
    }

    fn child_keys(&self, task: &Task) -> Vec<Signature> {
        self.chooser.two_player.child_keys(task)
    }

    fn pass_key(&self, task: &Task) -> Signature {
        if is_max_n(&self.view, task) { task.query.signature() } else { self.chooser.two_player.pass_key(task) }
    }
}

impl Kernel for EitherKernel {
    fn start(&mut self, task: &Task) -> Result<(), Fault> {
        self.is_max_n = is_max_n(&self.view, task);
        self.kernels[usize::from(self.is_max_n)].start(task)
    }

    fn run(&mut self, space: &mut Workspace, pause_at: u64) -> Result<Option<Solved>, Fault> {
        self.kernels[usize::from(self.is_max_n)].run(space, pause_at)
    }

    fn hand_over(&mut self, space: &mut Workspace, least_nodes: u64) -> Result<Option<Handover>, Fault> {
        self.kernels[usize::from(self.is_max_n)].hand_over(space, least_nodes)
    }

    fn stack(&self, space: &Workspace) -> Stack {
        self.kernels[usize::from(self.is_max_n)].stack(space)
    }
}
