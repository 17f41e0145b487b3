//! An access at an address that is not, or not surely, a multiple of its type's alignment.

use super::scene::Scene;
use super::wording::AccessWords;
use crate::finding::{About, Severity};
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::{Access, Direction, Syntax, Transfer};
use crate::kernel::ir::Module;

pub const ABOUT: About = About {
    id: "misaligned-access",
    summary: "A pointer is used as a type whose alignment it lacks.",
    details: "Every OpenCL type must lie at a multiple of its size, vectors too. NVIDIA GPUs stop \
        with error -9999 and CPUs may crash. A wrong offset is an error. A right offset in an \
        object that is not declared with that alignment, such as a byte array, works only by luck \
        and is a warning. vloadN and vstoreN need only an element's alignment.",
};

pub fn judge(access: &Access, scene: &mut Scene) -> Option<Diagnostic> {
    let align = required_alignment(access, scene.module);
    if align <= 1 {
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
fn required_alignment(access: &Access, module: &Module) -> i64 {
    let stated = access.transfer.align;
    let may_be_lowered = access.is_packed || module.has_aligned_typedef;
    match access.transfer.syntax {
        Syntax::Dereference(ty) if !may_be_lowered && !ty.is_aggregate() => stated.max(ty.align),
        _ => stated,
    }
}

fn wrong_offset(access: &Access, offset: i64, align: i64, scene: &mut Scene) -> Diagnostic {
    let words = AccessWords::new(access, scene);
    let message = format!("misaligned {} in `{}`", words.action(), words.object);
    let diagnostic = scene
        .diagnostic(&ABOUT, Severity::Error, message)
        .label(format!("offset {offset} is not a multiple of {align}"));
    let advice = format!(
        "place it at a multiple of {align}, or {}",
        unaligned_way(&access.transfer)
    );
    words.conclude(diagnostic, advice)
}

fn aligned_by_luck(access: &Access, align: i64, scene: &mut Scene) -> Diagnostic {
    let words = AccessWords::new(access, scene);
    let object = &words.object;
    let message = format!("{} in `{object}` is aligned only by luck", words.action());
    let label = format!(
        "needs a multiple of {align}, and `{object}` is only sure to lie at a multiple of {}",
        access.object.align
    );
    let diagnostic = scene
        .diagnostic(&ABOUT, Severity::Warning, message)
        .label(label);
    let advice = format!(
        "declare `{object}` with __attribute__((aligned({align}))), or {}",
        unaligned_way(&access.transfer)
    );
    words.conclude(diagnostic, advice)
}

/// How to move the same bytes with less alignment.
fn unaligned_way(transfer: &Transfer) -> String {
    let function = match transfer.direction {
        Direction::Read => "vload",
        Direction::Write => "vstore",
    };
    match transfer.syntax {
        Syntax::Dereference(ty) if ty.is_vector() => {
            let length = ty.size / ty.element().size.max(1);
            format!("use {function}{length}, which needs only an element's alignment")
        }
        _ => format!("move it as smaller elements, with {function}N and as_type()"),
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
