//! An access through a null pointer, or one that was made from a number.

use super::ABOUT;
use crate::finding::Severity;
use crate::kernel::diagnostic::Diagnostic;
use crate::kernel::event::StrayAccess;
use crate::kernel::rules::object_wording::ObjectWords;
use crate::kernel::rules::scene::Scene;
use crate::kernel::rules::wording::{noun, verb};

pub fn judge_stray(access: &StrayAccess, scene: &mut Scene) -> Diagnostic {
    let action = match access.function {
        Some(function) => format!("{} ({function})", noun(access.direction)),
        None => noun(access.direction).into(),
    };
    let argument = access.null_argument.map(|it| ObjectWords::new(it, scene));
    let (pointer, advice) = match &argument {
        Some(ObjectWords { name, .. }) => (
            format!("`{name}`, which is null"),
            format!("give `{name}` a buffer, or put the access under `if ({name})`"),
        ),
        None if access.is_null() => (
            "a null pointer".into(),
            "set the pointer on every path, or test it before it is used".into(),
        ),
        None => (
            "a pointer that leads to no buffer or variable".into(),
            "make the pointer from an argument or a variable, and not from a number".into(),
        ),
    };
    let message = format!("{action} through {pointer}");
    let verb = verb(access.direction);
    let mut diagnostic = scene
        .diagnostic(&ABOUT, Severity::Error, &message)
        .label(format!("{verb} at address {:#x}", access.address))
        .note(scene.circumstances())
        .advise(advice)
        .in_short(pointer, format!("on this line too: {message}"));
    if let Some(argument) = argument {
        diagnostic = argument.point_out(diagnostic, argument.introduction());
    }
    diagnostic
}
