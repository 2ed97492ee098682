/// The values that must appear in nothing we write.
#[derive(Clone, Debug, Default)]
pub struct Secrets {}
