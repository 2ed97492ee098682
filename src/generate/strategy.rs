/// How a value leans. It holds for all its parts, since some faults need several extremes at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Only what is required, with the schema's own suggestions.
    Plain,
    /// Each part goes its own way.
    Mixed,
    Greatest,
    Least,
}
