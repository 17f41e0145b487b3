//! Results go to standard output; warnings and progress go to standard error.

use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::text::escape;

/// Prints text that may hold colours.
pub fn show(text: &str) -> Result<()> {
    let wanted = std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let choice = if wanted {
        anstream::ColorChoice::Auto
    } else {
        anstream::ColorChoice::Never
    };
    emit(
        anstream::AutoStream::new(std::io::stdout().lock(), choice),
        text,
    )
}

/// Prints text that holds none.
pub fn show_plain(text: &str) -> Result<()> {
    emit(std::io::stdout().lock(), text)
}

fn emit(mut output: impl Write, text: &str) -> Result<()> {
    output
        .write_all(text.as_bytes())
        .and_then(|()| output.flush())
        .context("cannot write to standard output")
}

pub fn say(message: &str) {
    relay(&format!("clscope: {message}"));
}

/// Passes on what a driver or a compiler printed.
pub fn relay(text: &str) {
    let _ = writeln!(
        std::io::stderr(),
        "{}",
        escape::terminal_lines(text.trim_end())
    );
}

/// Shows what a slow probe is waiting for, until it is dropped.
pub struct Waiting {
    since: Instant,
    spinner: OnceLock<ProgressBar>,
}

impl Waiting {
    const PATIENCE: Duration = Duration::from_secs(2);

    pub fn start() -> Waiting {
        Waiting {
            since: Instant::now(),
            spinner: OnceLock::new(),
        }
    }

    pub fn update(&self, what: &str) {
        if self.since.elapsed() > Self::PATIENCE {
            let spinner = self.spinner.get_or_init(|| {
                let style =
                    ProgressStyle::with_template("{spinner} {elapsed} waiting for {wide_msg}")
                        .expect("a fixed template");
                ProgressBar::new_spinner()
                    .with_style(style)
                    .with_elapsed(self.since.elapsed())
            });
            spinner.set_message(escape::terminal(what).into_owned());
            spinner.tick();
        }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        if let Some(spinner) = self.spinner.get() {
            spinner.finish_and_clear();
        }
    }
}
