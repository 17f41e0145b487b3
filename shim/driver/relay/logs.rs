//! The real compiler's log of a source to which `sources` has added lines.

use super::devices::Device;
use super::real::Real;
use super::sources::{self, ABSENT_HALVES, HALVES, SOURCE_NAME};
use super::twins::Twin;
use crate::calls::constants::CL_PROGRAM_BUILD_LOG;
use crate::driver::refusal::shown;
use crate::imitation::NEEDS;

/// NVIDIA's and Oclgrind's logs pay no heed to `#line`. They count from the very first line, under
/// these names.
const NAMES_OF_WHOLE_TEXT: [&[u8]; 2] = [b"<kernel>:", b"input.cl:"];

/// Without its closing NUL, and with the numbers of the program's own lines.
pub fn of(program: &Twin, device: &Device, real: &Real) -> Vec<u8> {
    let log = (real.driver).build(
        program.real_handle(Some(device)),
        real.device,
        CL_PROGRAM_BUILD_LOG,
    );
    let log = log.into_bytes();
    let added = sources::preamble(device).lines().count();
    let lines = log.strip_suffix(b"\0").unwrap_or(&log);
    let lines = lines.split_inclusive(|byte| *byte == b'\n');
    let renumbered = lines.map(|line| renumbered(line, added).unwrap_or_else(|| line.into()));
    renumbered.flatten().collect()
}

/// `None` for a line that is right as it is.
fn renumbered(line: &[u8], added: usize) -> Option<Vec<u8>> {
    let rest = (NAMES_OF_WHOLE_TEXT.iter()).find_map(|name| line.strip_prefix(*name))?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    let number: usize = std::str::from_utf8(digits).ok()?.parse().ok()?;
    let place = match number > added {
        true => format!("{SOURCE_NAME}:{}", number - added),
        false => format!("<replay>:{number}"),
    };
    Some([place.as_bytes(), rest].concat())
}

/// Many programs never show the log.
pub fn first_error(log: &[u8]) -> Option<String> {
    let log = String::from_utf8_lossy(log);
    let line = log
        .lines()
        .find(|line| line.to_lowercase().contains("error"))?;
    Some(shown(line.as_bytes()))
}

/// What a failed build has used, and what that needs.
pub struct MissingFeature {
    pub word: String,
    pub needs: String,
}

/// The first word in a build's log that `device`'s preamble has made unknown.
pub fn missing_feature(log: &[u8], device: &Device) -> Option<MissingFeature> {
    let log = String::from_utf8_lossy(log);
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_made_unknown = |needs: &str| {
        let ending = format!("{NEEDS}{needs}");
        (device.limits.preamble.iter()).any(|line| line.ends_with(&ending))
    };
    // A warning may show the name too, as where a source defines the word for itself.
    let errors = log.lines().filter(|line| line.contains("error"));
    let names = errors.flat_map(|line| line.split(|letter| !is_in_name(letter)));
    let mut renamed = names.filter_map(|name| name.split_once(NEEDS));
    let for_halves =
        (log.contains(ABSENT_HALVES) && log.contains("'half")).then_some(("half", HALVES));
    let (word, needs) = (renamed.find(|(_, needs)| is_made_unknown(needs))).or(for_halves)?;
    Some(MissingFeature {
        word: word.into(),
        needs: needs.into(),
    })
}
