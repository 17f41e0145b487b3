//! clscope's own JSON.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::report::{FORMAT, Report};

pub fn read(text: &str) -> Result<Report> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let format = serde_json::from_str::<Header>(text).context("not a snapshot")?.format;
    ensure!(format <= FORMAT, "this snapshot has format {format}, and a newer clscope is needed to read it");
    serde_json::from_str(text).context("the snapshot is damaged")
}
