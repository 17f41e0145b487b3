//! What a library's own headers say. The file is only read, never loaded.

use std::fs::File;

use object::read::elf::{ElfFile, FileHeader};
use object::{Endianness, Object, ObjectSymbol, ReadCache, ReadRef, elf};

/// The start of the file header, whose layout is the same for 32 and 64 bits.
const HEADER_START_BYTES: u64 = 20;
const CLASS_OFFSET: usize = 4;
const MACHINE_OFFSET: usize = 18;

/// An ELF library or program. If it is damaged, only its architecture is known.
#[derive(Default)]
pub struct Elf {
    /// In the words of `std::env::consts::ARCH`.
    pub architecture: String,
    /// The libraries on which it depends.
    pub needed: Vec<String>,
    /// The folders of its RPATH and RUNPATH, with `$ORIGIN` as it stands.
    pub search_path: Vec<String>,
    /// The OpenCL functions that it defines, where they were asked for and could be read.
    pub opencl_exports: Option<Vec<String>>,
}

/// Whether to read the symbol table, which is megabytes long in some drivers.
#[derive(Clone, Copy, PartialEq)]
pub enum Exports {
    Read,
    Skip,
}

/// `None` if the file is not in the ELF format.
pub fn read(file: File, exports: Exports) -> Option<Elf> {
    let data = &ReadCache::new(file);
    let header = data.read_bytes_at(0, HEADER_START_BYTES).ok()?;
    if !header.starts_with(&elf::ELFMAG) {
        return None;
    }
    let is_64_bit = header[CLASS_OFFSET] == elf::ELFCLASS64.0;
    let machine = u16::from_le_bytes([header[MACHINE_OFFSET], header[MACHINE_OFFSET + 1]]);

    let parsed = if is_64_bit {
        parse::<elf::FileHeader64<Endianness>>(data, exports)
    } else {
        parse::<elf::FileHeader32<Endianness>>(data, exports)
    };
    let mut library = parsed.unwrap_or_else(|| Elf {
        architecture: format!("ELF machine {machine}"),
        ..Elf::default()
    });
    if let Some(name) = common_architecture(elf::Machine(machine), is_64_bit) {
        library.architecture = name.into();
    }
    Some(library)
}

/// These are told from the header alone, and `object` spells some of them otherwise than Rust.
fn common_architecture(machine: elf::Machine, is_64_bit: bool) -> Option<&'static str> {
    match machine {
        elf::EM_X86_64 if is_64_bit => Some("x86_64"),
        elf::EM_AARCH64 if is_64_bit => Some("aarch64"),
        elf::EM_386 | elf::EM_X86_64 if !is_64_bit => Some("x86"),
        elf::EM_ARM | elf::EM_AARCH64 if !is_64_bit => Some("arm"),
        _ => None,
    }
}

fn parse<Header: FileHeader>(data: &ReadCache<File>, exports: Exports) -> Option<Elf> {
    let file = ElfFile::<Header, _>::parse(data).ok()?;
    let dynamic_table = file.elf_dynamic_table().ok()?;
    let strings_tagged = |tag| {
        let mut strings = Vec::new();
        for entry in dynamic_table.iter().filter(|entry| entry.tag == tag) {
            if let Ok(bytes) = dynamic_table.string(entry) {
                strings.push(String::from_utf8_lossy(bytes).into_owned());
            }
        }
        strings
    };

    let mut search_path = Vec::new();
    for tag in [elf::DT_RPATH, elf::DT_RUNPATH] {
        for folders in strings_tagged(tag) {
            search_path.extend(folders.split(':').map(String::from));
        }
    }
    Some(Elf {
        architecture: format!("{:?}", file.architecture()).to_lowercase(),
        needed: strings_tagged(elf::DT_NEEDED),
        search_path,
        opencl_exports: match exports {
            Exports::Read => opencl_exports(&file),
            Exports::Skip => None,
        },
    })
}

/// `None` for a file whose symbols cannot be found, which does not show that it exports nothing.
fn opencl_exports<'data>(file: &impl Object<'data>) -> Option<Vec<String>> {
    let mut symbols = file.dynamic_symbols().peekable();
    symbols.peek()?;
    let names = symbols
        .filter(|symbol| !symbol.is_undefined())
        .filter_map(|symbol| symbol.name().ok())
        .filter(|name| name.starts_with("cl"));
    Some(names.map(String::from).collect())
}
