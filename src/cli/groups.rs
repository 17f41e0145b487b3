//! The commands, grouped by the question that they answer, for `--help` and the man page.
//!
//! clap lists commands under one heading only. Hiding them from it would take them out of the
//! completions too, so the help gets a template with a list of its own.

use clap::Command;
use clap::builder::StyledStr;

pub struct Group {
    heading: &'static str,
    names: &'static [&'static str],
}

/// Every command stands here once. The README has the same groups.
pub const GROUPS: [Group; 6] = [
    Group {
        heading: "Why does it not work?",
        names: &["doctor", "run", "trace", "explain"],
    },
    Group {
        heading: "Is my kernel right?",
        names: &["sanitize", "check"],
    },
    Group {
        heading: "Why is it slow?",
        names: &["profile", "bench"],
    },
    Group {
        heading: "What does this machine have?",
        names: &["info", "snapshot"],
    },
    Group {
        heading: "Why does it fail on another machine?",
        names: &["diff", "replay"],
    },
    Group {
        heading: "How do I set up my shell?",
        names: &["generate"],
    },
];

impl Group {
    pub fn commands<'a>(&self, clscope: &'a Command) -> impl Iterator<Item = &'a Command> {
        let names = self.names.iter();
        names.filter_map(|name| clscope.find_subcommand(name))
    }
}

/// Makes the help list the commands in their groups.
pub fn in_help(clscope: Command) -> Command {
    let header = *clscope.get_styles().get_header();
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n\
         {{before-help}}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    let list = list(&clscope);
    clscope.before_help(list).help_template(template)
}

/// A paragraph for each group, in the styles of clap's own lists.
pub fn list(clscope: &Command) -> StyledStr {
    let styles = clscope.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let names = GROUPS.iter().flat_map(|group| group.names);
    let width = names.map(|name| name.len()).max().unwrap_or_default();

    let paragraph = |group: &Group| {
        let mut lines = vec![format!("{header}{}{header:#}", group.heading)];
        for command in group.commands(clscope) {
            let name = command.get_name();
            let about = command.get_about().cloned().unwrap_or_default();
            lines.push(format!("  {literal}{name:width$}{literal:#}  {about}"));
        }
        lines.join("\n")
    };
    GROUPS.each_ref().map(paragraph).join("\n\n").into()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    /// The order is that of the completions.
    #[test]
    fn every_command_is_in_one_group() {
        let clscope = Cli::command();
        let commands: Vec<&str> = clscope.get_subcommands().map(Command::get_name).collect();
        let grouped = GROUPS.map(|group| group.names).concat();
        assert_eq!(grouped, commands);
    }
}
