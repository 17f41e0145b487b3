//! What a library's own headers say. The file is only read, never loaded.

use std::fs::File;

use object::read::elf::{Dyn, FileHeader, SectionHeader};
use object::{Endianness, Object, ObjectSymbol, ReadCache, ReadRef, StringTable, elf};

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

    let dependencies = if is_64_bit {
        dependencies::<elf::FileHeader64<Endianness>>(data)
    } else {
        dependencies::<elf::FileHeader32<Endianness>>(data)
    };
    Some(Elf {
        architecture: architecture(data, machine, is_64_bit),
        opencl_exports: match exports {
            Exports::Read if dependencies.is_some() => opencl_exports(data),
            _ => None,
        },
        ..dependencies.unwrap_or_default()
    })
}

fn architecture(data: &ReadCache<File>, machine: u16, is_64_bit: bool) -> String {
    if let Some(name) = common_architecture(elf::Machine(machine), is_64_bit) {
        return name.into();
    }
    match object::File::parse(data) {
        Ok(file) => format!("{:?}", file.architecture()).to_lowercase(),
        Err(_) => format!("ELF machine {machine}"),
    }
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

/// Fills in only `needed` and `search_path`. `None` if the file is damaged.
///
/// Their few strings are read one by one: in LLVM, the table that holds them has megabytes.
fn dependencies<Header: FileHeader>(data: &ReadCache<File>) -> Option<Elf> {
    let header = Header::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, data).ok()?;
    let Some((entries, strings_index)) = sections.dynamic(endian, data).ok()? else {
        return Some(Elf::default());
    };
    let (start, size) = sections.section(strings_index).ok()?.file_range(endian)?;
    let one_by_one = StringTable::lazy(data, start, start.checked_add(size)?);

    let strings_tagged = |tag| {
        let mut strings = Vec::new();
        let live = entries
            .iter()
            .take_while(|entry| entry.tag(endian) != elf::DT_NULL);
        for entry in live.filter(|entry| entry.tag(endian) == tag) {
            // A search path may be over 4 KiB, and can then be read only from the whole table.
            let from_whole =
                |_| entry.string(endian, sections.strings(endian, data, strings_index)?);
            if let Ok(bytes) = entry.string(endian, one_by_one).or_else(from_whole) {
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
        needed: strings_tagged(elf::DT_NEEDED),
        search_path,
        ..Elf::default()
    })
}

/// `None` for a file whose symbols cannot be found, which does not show that it exports nothing.
fn opencl_exports(data: &ReadCache<File>) -> Option<Vec<String>> {
    let file = object::File::parse(data).ok()?;
    let mut symbols = file.dynamic_symbols().peekable();
    symbols.peek()?;
    let names = symbols
        .filter(|symbol| !symbol.is_undefined())
        .filter_map(|symbol| symbol.name().ok())
        .filter(|name| name.starts_with("cl"));
    Some(names.map(String::from).collect())
}
