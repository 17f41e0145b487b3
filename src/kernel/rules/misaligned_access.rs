//! An access at an address that is not, or not surely, a multiple of its type's alignment.

use super::scene::Scene;
use super::wording::AccessWords;
use crate::finding::{About, Severity};
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{Access, Direction, Syntax, Transfer};
use crate::kernel::ir::types::Type;
use crate::text::{pattern, prefix};

pub const ABOUT: About = About {
    id: "misaligned-access",
    summary: "A pointer is used as a type whose alignment it lacks.",
    details: "Every OpenCL type must lie at a multiple of its size, vectors too. NVIDIA GPUs stop \
        with error -9999 and CPUs may crash. A wrong offset is an error. A right offset in an \
        object that is not declared with that alignment, such as a byte array, works only by luck \
        and is a warning. vloadN and vstoreN need only an element's alignment. In a launch, the offset is \
        one that a work-item really used, and a buffer is taken to begin aligned for any type.",
};

/// How much of an expression is searched for its cast.
const MAX_CAST_BYTES: usize = 200;

pub fn judge(access: &Access, scene: &mut Scene) -> Option<Diagnostic> {
    let align = required_alignment(access, scene);
    if align <= 1 || access.offsets.may_be_tested_for(align) {
        return None;
    }
    if let Some(offset) = access.offsets.not_multiple_of(align) {
        return Some(wrong_offset(access, offset, align, scene));
    }
    if access.object.align < align {
        return Some(aligned_by_luck(access, align, scene));
    }
    None
}

/// Clang lowers an access to the alignment that it can prove, but other compilers trust the type.
/// So the type counts, unless the source may have asked for less.
fn required_alignment(access: &Access, scene: &mut Scene) -> i64 {
    let stated = access.transfer.align;
    let Syntax::Dereference(ty) = access.transfer.syntax else {
        return stated;
    };
    if stated >= ty.align || ty.is_aggregate() || access.is_packed {
        return stated;
    }
    // The IR does not name an access's typedef, so one that would give this alignment excuses it.
    let mut typedefs = scene.module.debug.aligned_typedefs().iter();
    let may_be_through_typedef = typedefs
        .any(|typedef| typedef.align <= stated && typedef.size.is_none_or(|size| size == ty.size));
    if may_be_through_typedef && !is_cast_to_plain_type(access.transfer.direction, ty, scene) {
        return stated;
    }
    ty.align
}

/// Whether the source spells the access as `*(float4 *)…` or `((float4 *)…)[…]`, with no typedef.
fn is_cast_to_plain_type(direction: Direction, ty: &Type, scene: &mut Scene) -> bool {
    let Some((before, after)) = scene.source_line() else {
        return false;
    };
    // A load's column is at the start of its expression, and a store's at its `=`.
    let expression = match direction {
        Direction::Read => after,
        Direction::Write if pattern!(r"^(<<|>>|[-+*/%&|^])?=").is_match(after) => {
            assignment_target(before)
        }
        Direction::Write => return false,
    };
    let cast = pattern!(r"^\s*[*(][\s(]*(?:\w+\s+)*?(\w+)\s*(?:const\s*)?\*\s*\)");
    let found = cast.captures(prefix(expression, MAX_CAST_BYTES));
    found.is_some_and(|found| is_name_of(ty, &found[1]))
}

/// The end of a line's text before an `=`, which is what is assigned to. Empty if that begins on
/// an earlier line.
fn assignment_target(before: &str) -> &str {
    let mut open_brackets = 0;
    for (at, byte) in before.bytes().enumerate().rev() {
        match byte {
            b')' | b']' => open_brackets += 1,
            b'(' | b'[' if open_brackets > 0 => open_brackets -= 1,
            b'(' | b'[' | b';' | b'{' | b'}' | b'=' | b',' | b'?' | b':' if open_brackets == 0 => {
                return &before[at + 1..];
            }
            _ => {}
        }
    }
    if open_brackets == 0 { before } else { "" }
}

/// The IR keeps no sign, so an integer has two names. `ufloat4` can only be a typedef.
fn is_name_of(ty: &Type, word: &str) -> bool {
    let signed = word.strip_prefix('u').filter(|_| ty.element().is_integer());
    ty.name().as_deref() == Some(signed.unwrap_or(word))
}

fn wrong_offset(access: &Access, offset: i64, align: i64, scene: &mut Scene) -> Diagnostic {
    let words = AccessWords::new(access, scene);
    let message = format!("misaligned {} in `{}`", words.action(), words.object.name);
    let diagnostic = scene
        .diagnostic(&ABOUT, Severity::Error, message)
        .label(format!("offset {offset} is not a multiple of {align}"))
        .cured_by(format!("{} {offset}", words.object.name), Vec::new());
    let other_way = or_unaligned(&access.transfer);
    let advice = format!("place it at a multiple of {align}{other_way}");
    words.conclude(diagnostic, [advice])
}

fn aligned_by_luck(access: &Access, align: i64, scene: &mut Scene) -> Diagnostic {
    let words = AccessWords::new(access, scene);
    let object = &words.object.name;
    let message = format!("{} in `{object}` is aligned only by luck", words.action());
    let label = format!(
        "needs a multiple of {align}, and `{object}` is only sure to lie at a multiple of {}",
        access.object.align
    );
    let diagnostic = scene
        .diagnostic(&ABOUT, Severity::Warning, message)
        .label(label)
        .cured_by(format!("{object} {align}"), Vec::new());
    let other_way = or_unaligned(&access.transfer);
    let advice = format!("declare `{object}` with __attribute__((aligned({align}))){other_way}");
    words.conclude(diagnostic, [advice])
}

/// How to move the same bytes with less alignment, as the end of a sentence. An atomic function
/// has no such way.
fn or_unaligned(transfer: &Transfer) -> String {
    let function = match transfer.direction {
        Direction::Read => "vload",
        Direction::Write => "vstore",
    };
    match transfer.syntax {
        Syntax::Dereference(ty) if ty.is_vector() => {
            let length = ty.size / ty.element().size.max(1);
            format!(", or use {function}{length}, which needs only an element's alignment")
        }
        Syntax::VectorFunction(name) if name.contains("a_half") => {
            let unaligned = name.replace("a_half", "_half");
            format!(", or use {unaligned}, which needs only an element's alignment")
        }
        Syntax::Builtin(_) => String::new(),
        _ => format!(", or move it as smaller elements, with {function}N and as_type()"),
    }
}

#[cfg(test)]
mod tests {
    use crate::kernel::rules::testing::printed;

    const STRIDED_VECTORS: &str = "
        __kernel void k(__global float *points) {
            *(__global float4 *)(points + get_global_id(0) * STRIDE) = 0;
        }";

    const WORD_IN_BYTES: &str = "
        __kernel void k(__global uint *io) {
            uchar key[8] ATTRIBUTE;
            io[0] = *(uint *)key;
        }";

    #[test]
    fn a_stride_of_three_floats_is_an_error() {
        let source = STRIDED_VECTORS.replace("STRIDE", "3");
        insta::assert_snapshot!(printed(&source, None), @r"
        error[misaligned-access]: misaligned store of 16 bytes (`float4`) in `points`
         --> k.cl:2:5
          |
        2 |     *(__global float4 *)(points + get_global_id(0) * 3) = 0;
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ offset 12 is not a multiple of 16
          |
          = help: place it at a multiple of 16, or use vstore4, which needs only an element's alignment
        ");
    }

    #[test]
    fn a_word_in_a_byte_array_is_a_warning() {
        let source = WORD_IN_BYTES.replace(" ATTRIBUTE", "");
        insta::assert_snapshot!(printed(&source, None), @r"
        warning[misaligned-access]: load of 4 bytes in `key` is aligned only by luck
         --> k.cl:3:5
          |
        2 |     uchar key[8];
          |     ------------- `key` is declared here: 8 bytes, aligned to 1
        3 |     io[0] = *(uint *)key;
          |     ^^^^^^^^^^^^^^^^^^^^^ needs a multiple of 4, and `key` is only sure to lie at a multiple of 1
          |
          = help: declare `key` with __attribute__((aligned(4))), or move it as smaller elements, with vloadN and as_type()
        ");
    }

    #[test]
    fn a_whole_stride_and_a_declared_alignment_are_sound() {
        assert_eq!(printed(&STRIDED_VECTORS.replace("STRIDE", "4"), None), "");
        let declared = WORD_IN_BYTES.replace("ATTRIBUTE", "__attribute__((aligned(4)))");
        assert_eq!(printed(&declared, None), "");
    }
}
