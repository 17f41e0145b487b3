//! The option of the commands that execute launches: when to give a work-group up.

use anyhow::{Context, Result};

use crate::kernel::execute::Budget;

/// The letters that may follow a number, each with its factor.
const SUFFIXES: [(char, u64); 4] = [
    ('K', 1 << 10),
    ('M', 1 << 20),
    ('G', 1 << 30),
    ('T', 1 << 40),
];

// clap would show a doc comment here as the command's description.
#[derive(clap::Args, Clone, Copy)]
pub struct StepLimit {
    /// Take a work-group for endless after so many steps, each one instruction of one work-item
    /// [default: 4G]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_steps: Option<u64>,
}

impl StepLimit {
    /// For every group of a launch.
    pub fn budget(&self) -> Budget {
        Budget {
            steps_per_group: self.max_steps.unwrap_or(Budget::WHOLE.steps_per_group),
            ..Budget::WHOLE
        }
    }
}

fn parse_count(text: &str) -> Result<u64> {
    let text = text.to_uppercase();
    let split = |(letter, factor): (char, u64)| Some((text.strip_suffix(letter)?, factor));
    let (digits, factor) = SUFFIXES.into_iter().find_map(split).unwrap_or((&text, 1));
    let count = digits.parse::<u64>().ok().filter(|count| *count > 0);
    let count = count.and_then(|count| count.checked_mul(factor));
    count.context("expected a whole number above 0, which K, M, G or T may follow, as in 64G")
}
