use arbitrary::Unstructured;

/// Choices made from a fuzzer's bytes. Once those run out, each takes its first option.
pub trait Choices {
    fn below(&mut self, count: usize) -> usize;

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// `None` if there are no options.
    fn try_pick<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        options.get(self.below(options.len())).cloned()
    }

    /// From `least` to `most` characters of the ASCII `alphabet`.
    fn spell(&mut self, alphabet: &str, least: usize, most: usize) -> String {
        let length = least + self.below(most - least + 1);
        (0..length).map(|_| char::from(self.pick(alphabet.as_bytes()))).collect()
    }
}

impl Choices for Unstructured<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.choose_index(count).unwrap_or(0)
    }
}
