//! Judges both parties of one conversation, where a fault of the client may excuse the server.

use std::collections::HashSet;

use crate::judge::{ClientJudge, Evidence, Judge, Mark, Observation, Origin, Sink, State};
use crate::outcome::{ItemName, Party};
use crate::protocol::Revision;
use crate::trace::Event;

/// Beyond this many kinds of observation in one conversation, items are not told apart.
const MAX_KINDS: usize = 20_000;

/// An observation on a party, with the revision that held at the time if it was known.
pub type Seen = (Party, Option<Revision>, Observation);

/// The first observation of each kind in one conversation. The `owner` of each is its entry's position.
#[derive(Default)]
pub struct Observed {
    pub position: usize,
    pub(super) seen: Vec<Seen>,
    kinds: HashSet<(Option<Revision>, String, Mark, bool, ItemName)>,
    pub(super) client: ClientJudge,
}

impl Observed {
    pub fn at(position: usize) -> Self {
        Self { position, ..Self::default() }
    }

    /// Judges both parties by `event`, and returns what is new.
    pub fn judge(&mut self, judge: &mut Judge, event: &Event) -> &[Seen] {
        let known = |state: &State| state.knows_revision.then_some(state.revision);
        if let Event::Explained(since, ids) = event {
            self.kinds.retain(|(_, id, mark, ..)| *mark < Mark::Warn || !ids.contains(id));
            self.seen.retain(|(_, _, it)| {
                let is_earlier = it.seq().is_some_and(|seq| seq < *since);
                is_earlier || !it.is_finding() || !ids.contains(&it.requirement)
            });
        }
        let before = self.seen.len();
        let of_client = self.client.observe(event, judge, self.position);
        // Our own jobs send faults to learn how the server takes them.
        let may_excuse = !(judge.state().connection.is_ours() || self.client.faults.is_empty());
        let revision = known(judge.state());
        judge.observe(event, &mut ServerSink { observed: self, event, revision, may_excuse });
        // An answer may itself tell the revision.
        self.seen[before..]
            .iter_mut()
            .for_each(|(_, revision, _)| *revision = known(judge.state()));
        self.seen.extend(of_client.into_iter().map(|(revision, it)| (Party::Client, revision, it)));
        &self.seen[before..]
    }
}

/// Takes what one event shows of the server.
struct ServerSink<'a> {
    observed: &'a mut Observed,
    event: &'a Event,
    revision: Option<Revision>,
    may_excuse: bool,
}

impl Sink for ServerSink<'_> {
    fn observe(
        &mut self,
        id: &str,
        item: Option<&ItemName>,
        mark: Mark,
        origin: Origin,
        what: &mut dyn FnMut() -> (String, Evidence),
    ) {
        let Observed { position, seen, kinds, client } = self.observed;
        let is_excused = self.may_excuse
            && mark >= Mark::Warn
            && client.faults.excuse(self.event, origin, what().1.seq);
        let mark = if is_excused { Mark::Untested } else { mark };
        let tentative = origin != Origin::Rule;
        let item = item.filter(|_| kinds.len() < MAX_KINDS).cloned().unwrap_or_default();
        if kinds.insert((self.revision, id.to_owned(), mark, tentative, item)) {
            let (mut detail, evidence) = what();
            if is_excused {
                detail = format!("A fault of the client may have caused this: {detail}.");
            }
            let observation = Observation::new(id, mark, detail, evidence);
            let observation =
                Observation { watched: true, tentative, owner: *position, ..observation };
            seen.push((Party::Server, None, observation));
        }
    }
}
