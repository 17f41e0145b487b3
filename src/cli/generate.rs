//! `clscope generate`: shell completions and the man page, made from the same definitions as the
//! parser and `--help`.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::groups::{self, GROUPS};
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

/// One of the methods by which `Man` writes a section, in roff.
type Section = fn(&Man, &mut dyn Write) -> io::Result<()>;

const OPENING_SECTIONS: [Section; 5] = [
    Man::render_title,
    Man::render_name_section,
    Man::render_synopsis_section,
    Man::render_description_section,
    Man::render_options_section,
];

pub fn run(arguments: Arguments) -> Result<u8> {
    let text = match arguments.wanted {
        Wanted::Completions { shell } => completions(shell)?,
        Wanted::Man => man_page()?,
    };
    terminal::show_plain(&text)?;
    Ok(DONE)
}

fn completions(shell: Shell) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "clscope", &mut script);
    Ok(String::from_utf8(script)?)
}

/// One page with a section for each command, where `Man` would make a page for each.
///
/// In roff, `.SH` begins a section, `.SS` a part of one, and `.PP` a paragraph. From `.nf` to `.fi`,
/// lines stay as they are, which examples need.
fn man_page() -> Result<String> {
    let clscope = Cli::command();
    let man = Man::new(clscope.clone());
    let mut page = String::new();
    for section in OPENING_SECTIONS {
        page += &render(&man, section)?;
    }
    let list = Man::new(clscope.clone().after_help(groups::list(&clscope)));
    page += &verbatim_section(&list, ".SH COMMANDS")?;
    page += &verbatim_section(&man, ".PP")?;
    for command in GROUPS.iter().flat_map(|group| group.commands(&clscope)) {
        page += &command_section(command)?;
    }
    Ok(page)
}

/// The sections of a command's own page, turned into paragraphs under one heading.
fn command_section(command: &Command) -> Result<String> {
    let name = command.get_name();
    let about = command.get_about().cloned().unwrap_or_default();
    let heading = format!(".SH \"CLSCOPE {}\"\n{about}.\n.PP", name.to_uppercase());

    let man = Man::new(command.clone().bin_name(format!("clscope {name}")));
    let synopsis = render(&man, Man::render_synopsis_section)?;
    let options = render(&man, Man::render_options_section)?;
    let options = options.replacen(".SH OPTIONS", ".PP", 1);
    Ok(format!(
        "{}{}{}",
        synopsis.replacen(".SH SYNOPSIS", &heading, 1),
        options.replace("\n.SH ", "\n.SS "),
        verbatim_section(&man, ".PP")?,
    ))
}

/// The text that follows a command's help, line for line, after the request `opening`.
fn verbatim_section(man: &Man, opening: &str) -> Result<String> {
    let text = render(man, Man::render_extra_section)?;
    Ok(text.replacen(".SH EXTRA", &format!("{opening}\n.nf"), 1) + ".fi\n")
}

fn render(man: &Man, section: Section) -> Result<String> {
    let mut roff = Vec::new();
    section(man, &mut roff)?;
    Ok(String::from_utf8(roff)?)
}
