//! Text to `Report`.

mod snapshot;

use anyhow::Result;

use crate::report::Report;

pub const MAX_BYTES: usize = 16 << 20;

pub fn report(bytes: &[u8]) -> Result<Report> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    snapshot::read(&text)
}
