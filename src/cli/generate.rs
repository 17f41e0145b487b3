use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, DONE, terminal};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clscope generate completions bash > ~/.local/share/bash-completion/completions/clscope
  clscope generate man | man -l -")]
pub struct Arguments {
    #[command(subcommand)]
    wanted: Wanted,
}

#[derive(clap::Subcommand)]
enum Wanted {
    /// Completions for a shell
    Completions { shell: Shell },
    /// The man page
    Man,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let (mut command, mut bytes) = (Cli::command(), Vec::new());
    match arguments.wanted {
        Wanted::Completions { shell } => {
            clap_complete::generate(shell, &mut command, "clscope", &mut bytes)
        }
        Wanted::Man => man_page(command, &mut bytes)?,
    }
    terminal::show_plain(&String::from_utf8(bytes)?).map(|()| DONE)
}

/// One page, with a section for each command.
fn man_page(command: clap::Command, page: &mut Vec<u8>) -> Result<()> {
    type Section = fn(&Man, &mut dyn Write) -> std::io::Result<()>;
    let rendered = |man: &Man, section: Section| {
        let mut bytes = Vec::new();
        section(man, &mut bytes)?;
        anyhow::Ok(String::from_utf8(bytes)?)
    };
    let main = Man::new(command.clone());
    let sections: [Section; 5] = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ];
    sections
        .into_iter()
        .try_for_each(|section| section(&main, page))?;
    for subcommand in command.get_subcommands() {
        let (name, about) = (
            subcommand.get_name(),
            subcommand.get_about().cloned().unwrap_or_default(),
        );
        let man = Man::new(subcommand.clone().bin_name(format!("clscope {name}")));
        let heading = format!(".SH \"CLSCOPE {}\"\n{about}.\n.PP", name.to_uppercase());
        page.extend(
            rendered(&man, Man::render_synopsis_section)?
                .replacen(".SH SYNOPSIS", &heading, 1)
                .bytes(),
        );
        page.extend(
            rendered(&man, Man::render_options_section)?
                .replacen(".SH OPTIONS", ".PP", 1)
                .bytes(),
        );
        page.extend(
            rendered(&man, Man::render_extra_section)?
                .replacen(".SH EXTRA", ".PP\n.nf", 1)
                .bytes(),
        );
        page.extend(b".fi\n");
    }
    page.extend(
        rendered(&main, Man::render_extra_section)?
            .replacen(".SH EXTRA", ".SH NOTES\n.nf", 1)
            .bytes(),
    );
    Ok(())
}
