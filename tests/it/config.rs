//! Options, configuration files and their mistakes.

use crate::support::Sandbox;

#[test]
fn completes_for_a_shell() {
    Sandbox::new().run(["completions", "bash"]).exits(0).says("complete -F");
}

#[test]
fn help_is_no_mistake_and_an_unknown_command_is() {
    Sandbox::new().run(["--help"]).exits(0).says("Exit status");
    Sandbox::new().run(["completion"]).exits(2).says("completions");
}
