//! A progress bar on standard error, drawn only on a terminal.

use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::write::say;
use crate::outcome::text::Text;
use crate::runner::Progress;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line above the bar.
pub fn announce(text: &str) {
    BARS.suspend(|| say(Text::new(text)));
}

/// Shows a bar for as long as `job` runs.
pub fn with_bar<T>(job: impl FnOnce(Progress) -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {wide_msg}");
    let bar = BARS.add(ProgressBar::new(0)).with_style(style.expect("the template is valid"));
    let bar = bar.with_message("starting the server").with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(std::time::Duration::from_millis(100));
    }
    job(&|done, total, doing| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(doing.to_owned());
    })
}
