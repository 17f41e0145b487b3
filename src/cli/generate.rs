use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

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
        Wanted::Completions { shell } => clap_complete::generate(shell, &mut command, "clscope", &mut bytes),
        Wanted::Man => {
            let page = clap_mangen::Man::new(command.clone());
            page.render_title(&mut bytes)?;
            page.render_name_section(&mut bytes)?;
            page.render_description_section(&mut bytes)?;
            page.render_options_section(&mut bytes)?;
            for subcommand in command.get_subcommands() {
                let (name, about) = (subcommand.get_name(), subcommand.get_about().cloned().unwrap_or_default());
                let mut options = Vec::new();
                clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
                let heading = format!(".SH \"CLSCOPE {}\"\n{about}.", name.to_uppercase());
                bytes.extend(String::from_utf8(options)?.replacen(".SH OPTIONS", &heading, 1).into_bytes());
            }
            page.render_extra_section(&mut bytes)?;
        }
    }
    terminal::show_plain(&String::from_utf8(bytes)?).map(|()| DONE)
}
