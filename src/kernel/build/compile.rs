//! Compiles one unit. The driver has accepted it, or is about to, so clang is asked in ever more
//! lenient ways until it does too.
//!
//! Every text that the unit holds reaches clang through a virtual file system, at its first path.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::bytes::{Captures, Regex};
use serde_json::json;
use tempfile::TempDir;

use super::listing::{Listing, Title, first_line_of};
use super::manner::Manner;
use super::vendor_builtins::StandIns;
use super::{Unit, nested_locals, options, text};
use crate::files;
use crate::kernel::clang::{Clang, Compilation, Job};
use crate::kernel::sources;
use crate::report::Answers;

/// Under `-fgnu89-inline`, such a function would have no body.
static EXTERN_INLINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bextern([ \t]+(?:__)?inline)").unwrap());

/// Whether other units may call a unit's functions.
#[derive(Clone, Copy, PartialEq)]
pub enum Linking {
    Alone,
    WithOthers,
}

/// A unit on its way through clang.
struct Compiler<'c> {
    clang: &'c Clang,
    unit: &'c mut Unit,
    device: &'c Answers,
    listing: &'c mut Listing,
    scratch: TempDir,
    /// The unit's text, as clang gets it.
    main: Vec<u8>,
    stand_ins: StandIns,
    /// The headers that the listing has.
    listed: HashSet<PathBuf>,
    /// For each virtual file, its path and the real file that holds its text.
    overlay: Vec<(PathBuf, PathBuf)>,
}

/// Adds the headers that were read to the unit, and all texts to the listing. Of several refusals,
/// the one with the fewest errors is given.
pub fn compile(
    clang: &Clang,
    unit: &mut Unit,
    device: &Answers,
    linking: Linking,
    listing: &mut Listing,
) -> Result<Compilation> {
    let mut compiler = Compiler::new(clang, unit, device, listing)?;
    let mut refusals = Vec::new();
    for manner in Manner::ALL {
        if manner == Manner::Lean && linking == Linking::WithOthers {
            continue;
        }
        match compiler.run_and_mend(manner)? {
            // A source that redefines `kernel` has lost its kernels.
            Compilation::Ir(ir) if manner == Manner::Lean && !ir.contains(" spir_kernel ") => {}
            Compilation::Ir(ir) => return Ok(Compilation::Ir(ir)),
            Compilation::Errors(_) if manner == Manner::Lean => {}
            Compilation::Errors(errors) => {
                let is_hopeless = errors.contains("' file not found");
                refusals.push(errors);
                if is_hopeless {
                    break;
                }
            }
        }
    }
    let refusals = refusals.into_iter();
    let mildest = refusals.min_by_key(|errors| errors.matches("error: ").count());
    Ok(Compilation::Errors(mildest.unwrap_or_default()))
}

/// Runs only the preprocessor, to add the headers that it reads to the unit.
pub fn keep_headers(clang: &Clang, unit: &mut Unit, device: &Answers) -> Result<()> {
    let mut listing = Listing::default();
    let mut compiler = Compiler::new(clang, unit, device, &mut listing)?;
    compiler.run_with_either_quoting(Manner::Plain, &["-E"])?;
    Ok(())
}

impl<'c> Compiler<'c> {
    fn new(
        clang: &'c Clang,
        unit: &'c mut Unit,
        device: &'c Answers,
        listing: &'c mut Listing,
    ) -> Result<Compiler<'c>> {
        // Links in the paths are resolved now, since they may be gone when it is compiled again.
        let readings = [Some(&mut unit.options), unit.options_with_quotes.as_mut()];
        for reading in readings.into_iter().flatten() {
            *reading = options::for_clang(reading, &unit.folder);
        }
        let title = Title::relative_to(&unit.folder, &unit.name);
        let main = list(listing, &title, &unit.text, &unit.folder);
        let mut compiler = Compiler {
            clang,
            device,
            listing,
            scratch: files::private_folder()?,
            main: main.unwrap_or_else(|| unit.text.clone()),
            stand_ins: StandIns::default(),
            unit,
            listed: HashSet::new(),
            overlay: Vec::new(),
        };
        for (name, text) in compiler.unit.embedded.clone() {
            let title = Title::relative_to(&compiler.unit.folder, name);
            compiler.serve(title, text)?;
        }
        for (path, text) in compiler.unit.headers.clone() {
            compiler.serve(title_of_header(path), text)?;
        }
        Ok(compiler)
    }

    /// Lists a header, and gives clang its text in the place of any file's. Returns whether that
    /// text had to be changed.
    fn serve(&mut self, title: Title, text: Vec<u8>) -> Result<bool> {
        if !self.listed.insert(title.path.clone()) {
            return Ok(false);
        }
        let changed = list(self.listing, &title, &text, &self.unit.folder);
        let real = self.scratch.path().join(self.overlay.len().to_string());
        write(&real, changed.as_ref().unwrap_or(&text))?;
        self.overlay.push((title.path, real));
        Ok(changed.is_some())
    }

    /// Tries once more if the errors are of kinds that a vendor's compiler does not have.
    fn run_and_mend(&mut self, manner: Manner) -> Result<Compilation> {
        let compilation = self.run_with_either_quoting(manner, &[])?;
        // The stricter manners also miss built-ins that clang does have.
        let (Compilation::Errors(errors), true) = (&compilation, manner >= Manner::Lax) else {
            return Ok(compilation);
        };
        let mut is_mended = self.stand_ins.add_those_missed_in(errors);
        if let Some(text) = nested_locals::hoisted(&self.main, &self.unit.name, errors) {
            self.main = text;
            is_mended = true;
        }
        if is_mended {
            return self.run_with_either_quoting(manner, &[]);
        }
        Ok(compilation)
    }

    /// The unit keeps the reading of its options that compiles.
    fn run_with_either_quoting(&mut self, manner: Manner, extra: &[&str]) -> Result<Compilation> {
        let mut compilation = self.run(manner, &self.unit.options.clone(), extra)?;
        if let Compilation::Errors(_) = compilation
            && let Some(other) = self.unit.options_with_quotes.clone()
            && let accepted @ Compilation::Ir(_) = self.run(manner, &other, extra)?
        {
            self.unit.options_with_quotes = None;
            self.unit.options = other;
            compilation = accepted;
        }
        Ok(compilation)
    }

    fn run(&mut self, manner: Manner, options: &[String], extra: &[&str]) -> Result<Compilation> {
        let job = self.job(manner, options, extra);
        self.write_overlay()?;
        let compilation = self.clang.compile_job(&job)?;
        if !self.keep_new_headers()? {
            return Ok(compilation);
        }
        self.write_overlay()?;
        self.clang.compile_job(&job)
    }

    fn job(&self, manner: Manner, options: &[String], extra: &[&str]) -> Job {
        let folder = &self.unit.folder;
        let mut flags: Vec<OsString> = options.iter().map(Into::into).collect();
        // Embedded headers come before those of the options, and the folder's own files after them.
        let position = if self.unit.embedded.is_empty() {
            flags.len()
        } else {
            0
        };
        flags.insert(position, joined("-I", folder));
        flags.push(joined("-fdebug-compilation-dir=", folder));
        flags.extend(["-ivfsoverlay".into(), self.overlay_file().into()]);
        flags.extend(["-Xclang", "-header-include-file", "-Xclang"].map(Into::into));
        flags.push(self.list_of_includes().into());
        flags.extend(extra.iter().map(Into::into));

        let setup = manner.set_up(self.device, flags);
        let before =
            setup.before + &self.stand_ins.declarations() + &first_line_of(&self.unit.name);
        let is_there = folder.is_dir();
        Job {
            name: self.unit.name.clone(),
            arguments: setup.arguments,
            input: [before.as_bytes(), &self.main, setup.after.as_bytes()].concat(),
            folder: (if is_there {
                folder
            } else {
                self.scratch.path()
            })
            .to_owned(),
        }
    }

    fn write_overlay(&self) -> Result<()> {
        let files = self.overlay.iter().map(|(path, real)| {
            let (path, real) = (path.to_string_lossy(), real.to_string_lossy());
            json!({"type": "file", "name": path, "external-contents": real})
        });
        let roots: Vec<_> = files.collect();
        let overlay = json!({"version": 0, "use-external-names": false, "roots": roots});
        write(&self.overlay_file(), overlay.to_string().as_bytes())?;
        // Clang adds to it.
        write(&self.list_of_includes(), b"")
    }

    /// Copies the files that clang has just read. Returns whether it must read one again.
    fn keep_new_headers(&mut self) -> Result<bool> {
        let includes = std::fs::read(self.list_of_includes()).unwrap_or_default();
        let mut is_any_changed = false;
        for line in String::from_utf8_lossy(&includes).lines() {
            let name = line.replace(r"\\", r"\").replace(r#"\""#, "\"");
            let file = self.unit.folder.join(&name);
            let path = self.unit.path_of(&name);
            if self.listed.contains(&path) || is_clangs_own(&path) || !file.is_file() {
                continue;
            }
            let text = text::of_file(&file)?;
            self.unit.headers.insert(path.clone(), text.clone());
            is_any_changed |= self.serve(title_of_header(path), text)?;
        }
        Ok(is_any_changed)
    }

    fn overlay_file(&self) -> PathBuf {
        self.scratch.path().join("overlay.json")
    }

    fn list_of_includes(&self) -> PathBuf {
        self.scratch.path().join("includes")
    }
}

/// Adds a text to the listing. Returns what clang must get in its place, if anything.
fn list(listing: &mut Listing, title: &Title, text: &[u8], folder: &Path) -> Option<Vec<u8>> {
    let renumbered = listing.add(title, text, folder);
    let text = renumbered.as_deref().unwrap_or(text);
    if !EXTERN_INLINE.is_match(text) {
        return renumbered;
    }
    let in_same_columns = |found: &Captures| [b"      ", &found[1]].concat();
    Some(EXTERN_INLINE.replace_all(text, in_same_columns).into())
}

fn title_of_header(path: PathBuf) -> Title {
    let name = sources::shown_name(&path);
    Title { path, name }
}

fn is_clangs_own(header: &Path) -> bool {
    header.ends_with("include/opencl-c.h") || header.ends_with("include/opencl-c-base.h")
}

fn joined(option: &str, path: &Path) -> OsString {
    let mut flag = OsString::from(option);
    flag.push(path);
    flag
}

fn write(path: &Path, contents: &[u8]) -> Result<()> {
    std::fs::write(path, contents).with_context(|| files::cannot_write(path))
}
