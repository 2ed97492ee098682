//! What a judge does beside, when its traffic comes from a file.

use super::{Evidence, Mark, Observation, Origin, Sink};

/// Whether the requirement with this id is about how messages travel, which a log does not show.
pub fn concerns_transport(id: &str) -> bool {
    id.split('.').any(|part| matches!(part, "stdio" | "http" | "utf8"))
}

/// Passes on what the input can show, and copies each finding that `sink` keeps.
pub(super) struct SavedSink<'a> {
    pub sink: &'a mut dyn Sink,
    pub is_logged: bool,
    pub findings: &'a mut Vec<Observation>,
}

impl Sink for SavedSink<'_> {
    fn observe(
        &mut self,
        id: &str,
        mark: Mark,
        origin: Origin,
        what: &mut dyn FnMut() -> (String, Evidence),
    ) {
        if self.is_logged && concerns_transport(id) {
            return;
        }
        self.sink.observe(id, mark, origin, &mut || {
            let (detail, evidence) = what();
            if mark >= Mark::Warn {
                let finding = Observation::new(id, mark, detail.clone(), evidence.clone());
                self.findings.push(Observation { tentative: origin != Origin::Rule, ..finding });
            }
            (detail, evidence)
        });
    }
}
