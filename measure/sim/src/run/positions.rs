//! The positions of a run, as the real coordinator and the real members handle them.

use std::sync::Arc;

use plywood_search::{BatchId, Invitation, News, Payload, PeerId, Place, Terms};

use super::Run;
use crate::SimulationError;
use crate::host::{COORDINATOR, Program};

impl Run<'_> {
    /// Has the coordinator take up the positions that have no result, from their checkpoints.
    pub(super) fn submit(&mut self) {
        let Program::Search(machine) = &mut self.hosts[0].program else { return };
        for (batch, (user, places)) in (0..).map(BatchId).zip(&self.batches) {
            let options = *self.searches[places.start].options();
            machine.open(batch, Terms { user: user.clone(), options, processors: None, prepare: None });
            let mut unbegun = Vec::new();
            for place in places.clone().filter(|&place| self.results[place].is_none()).map(|it| Place(it as u32)) {
                let past = Vec::from_iter(self.journal.iter().filter(|it| it.0 == place).map(|it| it.1.clone()));
                if past.is_empty() {
                    unbegun.push((place, Payload::of(&place)));
                } else {
                    machine.start((batch, place), Ok(self.searches[place.0 as usize].clone()), past, self.now);
                }
            }
            machine.add(batch, unbegun, self.now);
        }
    }

    pub(super) fn take_news(&mut self, (batch, place): (BatchId, Place), news: News) -> Result<(), SimulationError> {
        let index = place.0 as usize;
        match (news, &mut self.hosts[0].program) {
            (News::Promoted, Program::Search(machine)) => {
                machine.start((batch, place), Ok(self.searches[index].clone()), Vec::new(), self.now);
            }
            (News::Checkpoint(checkpoint), _) => self.observer.recorded(&self.journal.push_mut((place, checkpoint)).1),
            (News::Progress(progress), _) => self.observer.progressed(progress),
            (News::Finished(result), _) => {
                assert!(self.results[index].replace((result?, self.now)).is_none(), "a position has finished twice");
                self.unfinished -= 1;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn accept(&mut self, me: PeerId, Invitation { id, place, .. }: Invitation) {
        let searches = self.searches.clone();
        match (&mut self.hosts[me.0 as usize].program, place.map(|place| &searches[place.0 as usize])) {
            (Program::Search(machine), Some(search)) => machine.join(id, search.clone(), COORDINATOR, self.now),
            (Program::Search(machine), None) => {
                let prepare = move |place: &Payload| searches.get(place.read::<Place>().ok()?.0 as usize).cloned();
                machine.join_trials(id, Arc::new(prepare), COORDINATOR);
            }
            (Program::Table(server), Some(search)) => server.join(id, search.options()),
            _ => {}
        }
    }
}
