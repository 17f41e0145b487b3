//! Judges whether a mail program or an editor has wrapped a listing between words.

use std::ops::RangeInclusive;

use super::{Hit, SOFT_BREAK, is_foreign};
use crate::text::pattern;

/// A listing whose longest line is in this range may have been wrapped, even if nothing shows it.
const USUAL_WIDTHS: RangeInclusive<usize> = 36..=100;

/// What is known of how a listing's lines were wrapped.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    /// Each line break is the tool's own.
    None,
    /// Nothing shows that lines were wrapped, but the longest has this width, at which they may be.
    Perhaps(usize),
    /// Lines were wrapped at this width, that of the longest.
    AtWidth(usize),
    /// Lines were wrapped and then had their spaces collapsed, so their lengths tell nothing.
    Collapsed,
}

impl Wrapping {
    pub(super) fn of<L>(text: &str, hits: &[Hit<L>]) -> Wrapping {
        let listing = lines_with_labels(text, hits);
        // A terminal wrapped it, and those breaks are marked already.
        if listing.contains(SOFT_BREAK) {
            return Wrapping::None;
        }
        let Some(width) = longest_own_line(listing) else {
            return Wrapping::None;
        };
        let has_split_list = pattern!(r"\n *cl_[a-z0-9_]+ +cl_").is_match(listing);
        let is_split = |hit: &Hit<L>| text[hit.range()].contains('\n');
        let is_surely_wrapped = has_split_list || hits.iter().any(is_split);
        let is_padded = |hit: &Hit<L>| {
            let after = &text[hit.range().end..];
            after.starts_with("  ") || after.starts_with('\t')
        };
        if is_surely_wrapped && !hits.iter().any(is_padded) {
            Wrapping::Collapsed
        } else if is_surely_wrapped {
            Wrapping::AtWidth(width)
        } else if USUAL_WIDTHS.contains(&width) {
            Wrapping::Perhaps(width)
        } else {
            Wrapping::None
        }
    }
}

/// The text from the line of the first label to that of the last.
fn lines_with_labels<'t, L>(text: &'t str, hits: &[Hit<L>]) -> &'t str {
    let (Some(first), Some(last)) = (hits.first(), hits.last()) else {
        return "";
    };
    let (first, last) = (first.range(), last.range());
    let start = text[..first.start].rfind('\n').map_or(0, |at| at + 1);
    match text[last.end..].find('\n') {
        Some(length) => &text[start..last.end + length],
        None => &text[start..],
    }
}

/// A line of one word does not count, since wrapping cannot have shortened it.
fn longest_own_line(listing: &str) -> Option<usize> {
    let mut longest = None;
    for line in listing.lines() {
        let width = line.trim_end().chars().count();
        // `is_foreign` is slow, so it comes last.
        if longest.is_none_or(|longest| width > longest)
            && line.trim().contains(' ')
            && !is_foreign(line)
        {
            longest = Some(width);
        }
    }
    longest
}
