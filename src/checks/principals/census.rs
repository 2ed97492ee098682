//! Every principal's view, taken in each order.

use std::rc::Rc;

use super::view::{Samples, Topic};
use super::visit::Connections;
use crate::client::{Flow, Halt};
use crate::judge::{Inventory, List};
use crate::outcome::View;

/// What the principals whom the server accepts were shown.
pub struct PrincipalViews {
    pub callers: Vec<Caller>,
    /// Why some principal is not among them.
    pub absence: Option<Halt>,
}

pub struct Caller {
    /// An index into the configured principals.
    pub principal: usize,
    /// Its view of a server that has met nobody else, as far as we can have one.
    pub own: Samples,
    pub inventory: Rc<Inventory>,
    /// Its view after other callers, for each turn at which it came.
    pub later: Vec<Samples>,
}

impl PrincipalViews {
    /// Goes through the callers and then back, so that neither a drift nor a toggle looks like a difference.
    pub async fn take(connections: &Connections) -> Flow<Self> {
        let mut census = Self { callers: Vec::new(), absence: None };
        for principal in connections.principals() {
            connections.reset().await;
            match connections.look(principal, None).await {
                Ok((view, inventory)) => {
                    let own = Samples(vec![view]);
                    census.callers.push(Caller { principal, own, inventory, later: Vec::new() });
                }
                Err(halt) => census.absence = Some(halt),
            }
        }
        if let Some(halt) = census.absence.take_if(|_| census.callers.len() < 2) {
            return Err(halt);
        }
        let count = census.callers.len();
        for first in (0..count).rev() {
            census.look_again(connections, first).await?;
        }
        for first in (0..count).filter(|_| connections.restarts()) {
            census.look_again(connections, first).await?;
        }
        Ok(census)
    }

    /// Lets one caller come first. On a server that we restart the others follow, and then the first returns.
    async fn look_again(&mut self, connections: &Connections, first: usize) -> Flow {
        connections.reset().await;
        let (view, _) = connections.look(self.callers[first].principal, None).await?;
        self.callers[first].own.0.push(view);
        let count = self.callers.len();
        for turn in (0..count).filter(|_| connections.restarts()) {
            let caller = &mut self.callers[(first + turn + 1) % count];
            let (view, _) = connections.look(caller.principal, None).await?;
            caller.later.resize_with(count, Samples::default);
            caller.later[turn].0.push(view);
        }
        Ok(())
    }

    /// Each caller with each other one.
    pub fn pairs(&self) -> impl Iterator<Item = (&Caller, &Caller)> {
        self.callers.iter().flat_map(|one| self.others(one).map(move |other| (one, other)))
    }

    pub fn others<'a>(&'a self, one: &'a Caller) -> impl Iterator<Item = &'a Caller> {
        self.callers.iter().filter(|other| other.principal != one.principal)
    }

    /// The table of who sees what.
    pub fn views(&self, connections: &Connections) -> Vec<View> {
        let mut views = Vec::new();
        for list in List::ALL {
            let names = self.callers.iter().flat_map(|caller| caller.inventory.of(list).names());
            for name in names.collect::<indexmap::IndexSet<_>>() {
                let sees = |caller: &Caller| {
                    let seen = caller.own.first(&Topic::List(list));
                    let sees = seen.is_some_and(|seen| seen.parts.contains_key(name));
                    (connections.name(caller.principal).to_owned(), sees)
                };
                let hides =
                    |one: &usize| connections.hidden(*one, list).iter().any(|it| it == name);
                let hidden_from = connections.principals().filter(hides);
                views.push(View {
                    kind: list.member().to_owned(),
                    name: name.to_owned(),
                    seen_by: self.callers.iter().map(sees).collect(),
                    hidden_from: hidden_from.map(|one| connections.name(one).to_owned()).collect(),
                });
            }
        }
        views
    }
}
