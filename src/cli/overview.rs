use anyhow::Result;

use super::input::Source;
use super::{DONE, terminal};
use crate::print::overview::{QUERIES, overview};
use crate::probe::Plan;

pub fn run(source: &Source) -> Result<u8> {
    let report = source.report(&Plan::of(&QUERIES))?;
    terminal::show(&overview(&report))?;
    Ok(DONE)
}
