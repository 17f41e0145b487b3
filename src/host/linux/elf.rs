//! What a library's own headers say.

use std::fs::File;

use object::read::elf::{ElfFile, FileHeader};
use object::{Architecture, Endianness, Object, ObjectSymbol, ReadCache, ReadRef, elf};

#[derive(Default)]
pub struct Elf {
    pub architecture: String,
    pub needed: Vec<String>,
    pub search_path: Vec<String>,
    /// The OpenCL functions that it defines, where they were asked for and could be read.
    pub opencl_exports: Option<Vec<String>>,
}

pub fn read(file: File, with_exports: bool) -> Option<Elf> {
    let data = &ReadCache::new(file);
    let header = data
        .read_bytes_at(0, 20)
        .ok()
        .filter(|header| header.starts_with(&elf::ELFMAG))?;
    let (is_64, machine) = (header[4] == 2, u16::from_le_bytes([header[18], header[19]]));
    let parsed = if is_64 {
        details::<elf::FileHeader64<Endianness>>(data, with_exports)
    } else {
        details::<elf::FileHeader32<Endianness>>(data, with_exports)
    };
    let architecture = match (machine, is_64) {
        (62, true) => "x86_64".into(),
        (3 | 62, false) => "x86".into(),
        (183, true) => "aarch64".into(),
        (40 | 183, false) => "arm".into(),
        _ => parsed
            .as_ref()
            .map_or(format!("ELF machine {machine}"), |(known, _)| {
                format!("{known:?}").to_lowercase()
            }),
    };
    Some(Elf {
        architecture,
        ..parsed.map(|(_, elf)| elf).unwrap_or_default()
    })
}

fn details<Header: FileHeader>(
    data: &ReadCache<File>,
    with_exports: bool,
) -> Option<(Architecture, Elf)> {
    let file = ElfFile::<Header, _>::parse(data).ok()?;
    let table = file.elf_dynamic_table().ok()?;
    let strings = |tag| -> Vec<String> {
        let entries = table
            .iter()
            .filter(|entry| entry.tag == tag)
            .filter_map(|entry| table.string(entry).ok());
        entries
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned())
            .collect()
    };
    let paths = [strings(elf::DT_RPATH), strings(elf::DT_RUNPATH)].concat();
    let exports = || {
        let functions = file
            .dynamic_symbols()
            .filter(|symbol| !symbol.is_undefined());
        functions
            .filter_map(|symbol| symbol.name().ok())
            .filter(|name| name.starts_with("cl"))
            .map(String::from)
            .collect()
    };
    Some((
        file.architecture(),
        Elf {
            architecture: String::new(),
            needed: strings(elf::DT_NEEDED),
            search_path: paths
                .iter()
                .flat_map(|path| path.split(':'))
                .map(String::from)
                .collect(),
            opencl_exports: (with_exports && file.dynamic_symbols().next().is_some()).then(exports),
        },
    ))
}
