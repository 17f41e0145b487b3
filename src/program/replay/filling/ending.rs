//! Completes the value in which a paste ends. It may be whole, with only the end of its line
//! missing, so it gives way only as far as it looks cut short.

use crate::opencl::queries::*;
use crate::opencl::{Kind, Query, Version};
use crate::report::{Cut, Report, Value};

/// A number that has lost a digit is a tenth of itself, and the usual one may be a little lower.
const SHRINKAGE_BY_A_DIGIT: u64 = 8;

/// The report then ends in no value.
pub fn complete(report: &mut Report) -> Option<()> {
    let cut = report.cut()?;
    report.source.ends_in = None;
    let shown = cut.answers(report)?.get(cut.query)?.clone();

    let mut without = Report {
        platforms: vec![report.platforms[cut.platform].clone()],
        ..Report::default()
    };
    let cut_there = Cut { platform: 0, ..cut };
    cut_there.answers_mut(&mut without)?.forget(cut.query);
    super::fill_all(&mut without);
    let usual = cut_there.answers(&without)?.get(cut.query)?.clone();

    let whole = completed(cut.query, shown, usual);
    cut.answers_mut(report)?.set_value(cut.query, whole);
    Some(())
}

fn completed(query: &Query, shown: Value, usual: Value) -> Value {
    match (shown, usual) {
        (Value::Text(shown), Value::Text(usual)) if query.lists_extensions() => {
            joined_extensions(&shown, &usual).into()
        }
        (Value::NameVersions(mut shown), Value::NameVersions(usual)) => {
            // Only the language's name comes once for each version.
            let is_language = query == CL_DEVICE_OPENCL_C_ALL_VERSIONS;
            for item in usual {
                let has_name = shown.iter().any(|one| one.name == item.name);
                if !shown.contains(&item) && (is_language || !has_name) {
                    shown.push(item);
                }
            }
            Value::NameVersions(shown)
        }
        (shown, usual) if looks_cut(query, &shown, &usual) => usual,
        (shown, _) => shown,
    }
}

fn joined_extensions(shown: &str, usual: &str) -> String {
    let mut names: Vec<&str> = shown.split_whitespace().collect();
    let usual: Vec<&str> = usual.split_whitespace().collect();
    names.pop_if(|last| usual.iter().any(|name| name.starts_with(*last)));
    for name in usual {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(" ")
}

fn looks_cut(query: &Query, shown: &Value, usual: &Value) -> bool {
    let has_lost_digit =
        |shown: u64, usual: u64| shown > 0 && shown.saturating_mul(SHRINKAGE_BY_A_DIGIT) <= usual;
    match (shown, usual) {
        (Value::Text(shown), Value::Text(usual)) => {
            let has_lost_version = match Version::parse(usual) {
                Some(_) if query == CL_DRIVER_VERSION => !shown.contains('.'),
                Some(_) => Version::parse(shown).is_none(),
                None => false,
            };
            has_lost_version || usual.starts_with(shown.as_str())
        }
        (Value::Number(shown), Value::Number(usual)) => {
            let is_count = matches!(query.kind, Kind::Uint | Kind::Ulong | Kind::Size);
            is_count && has_lost_digit(*shown, *usual)
        }
        (Value::Numbers(shown), Value::Numbers(usual)) => {
            let mut pairs = shown.iter().zip(usual);
            shown.len() < usual.len()
                || pairs
                    .next_back()
                    .is_some_and(|(shown, usual)| has_lost_digit(*shown, *usual))
        }
        (shown, Value::NameVersions(_)) => *shown == Value::EMPTY_LIST,
        _ => false,
    }
}
