use arbitrary::Unstructured;

/// Choices made from a fuzzer's bytes. Once those run out, each takes its first option.
pub struct Dice<'a, 'b>(pub &'a mut Unstructured<'b>);

impl Dice<'_, '_> {
    pub fn below(&mut self, count: usize) -> usize {
        self.0.choose_index(count).unwrap_or(0)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// From `least` to `most` characters of the ASCII `alphabet`.
    pub fn spell(&mut self, alphabet: &str, least: usize, most: usize) -> String {
        let length = least + self.below(most - least + 1);
        (0..length).map(|_| char::from(self.pick(alphabet.as_bytes()))).collect()
    }
}
