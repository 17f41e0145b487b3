//! The text of the files in which faults lie.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::ir::debug::Location;
use super::rules::Fault;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub struct Sources(HashMap<PathBuf, String>);

/// The text, and whether it was UTF-16, which clang does not read.
pub fn read(path: &Path) -> Result<(String, bool)> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{}: larger than the {} MiB that a source file may be",
        path.display(),
        MAX_BYTES >> 20
    );
    let (text, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok((
        text.replace("\r\n", "\n").replace('\r', "\n"),
        encoding != encoding_rs::UTF_8,
    ))
}

impl Sources {
    pub fn text(&self, file: &Path) -> &str {
        self.0.get(file).map_or("", String::as_str)
    }

    /// Gives the fault's files the names that the user knows, and reads them.
    pub fn take_in(&mut self, fault: &mut Fault, main: &Path, main_text: &str) {
        let (here, absolute_main) = (
            std::env::current_dir().unwrap_or_default(),
            std::path::absolute(main).ok(),
        );
        let places = fault
            .related
            .iter_mut()
            .map(|(place, _)| place)
            .chain(fault.chain.iter_mut().flat_map(|(_, call)| call));
        for Location { file, .. } in places.chain([&mut fault.location]) {
            let absolute = std::path::absolute(&file).ok();
            let is_main = absolute.is_none() || absolute == absolute_main;
            *file = absolute.filter(|_| !is_main).map_or(main.into(), |path| {
                path.strip_prefix(&here).unwrap_or(&path).into()
            });
            let text = || {
                if is_main {
                    main_text.to_owned()
                } else {
                    read(file).map_or(String::new(), |(text, _)| text)
                }
            };
            self.0.entry(file.clone()).or_insert_with(text);
        }
    }

    /// `// clscope: allow(ID)`, at the end of the line or alone on the one before.
    pub fn silences(&self, fault: &Fault) -> bool {
        let line = |number: u32| {
            self.text(&fault.location.file)
                .lines()
                .nth(number.checked_sub(1)? as usize)
        };
        let before = line(fault.location.line.saturating_sub(1))
            .filter(|line| line.trim_start().starts_with(['/', '*']));
        let ids = [line(fault.location.line), before]
            .into_iter()
            .flatten()
            .filter_map(|line| line.split_once("clscope: allow(")?.1.split(')').next());
        ids.flat_map(|ids| ids.split(','))
            .any(|id| id.trim() == fault.finding.id)
    }
}
