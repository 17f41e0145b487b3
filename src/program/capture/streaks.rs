//! Decides how many launches may pass unasked, since asking takes longer than a small launch.

use std::collections::HashMap;

use super::launch::Sizes;

/// So many refusals in a row earn the first passes.
const LEAST_STREAK: u64 = 256;
/// A launch that is due is put off by at most this share of the streak.
const SHARE: u64 = 8;
const MAX_PASSES: u64 = 1024;
/// Bounds the memory of a program whose sizes keep changing.
const MAX_KINDS: usize = 1 << 14;

/// What the launches of one streak share.
#[derive(PartialEq, Eq, Hash)]
pub struct LaunchKind {
    pub process: u32,
    pub kernel_handle: u64,
    pub sizes: Sizes,
}

/// How many launches of each kind have gone by since the last one that was wanted.
#[derive(Default)]
pub struct Streaks(HashMap<LaunchKind, u64>);

impl Streaks {
    pub fn end(&mut self, kind: &LaunchKind) {
        self.0.remove(kind);
    }

    /// Counts a refusal, and gives the passes that come with it.
    pub fn extend(&mut self, kind: LaunchKind) -> u16 {
        if self.0.len() >= MAX_KINDS {
            self.0.clear();
        }
        let streak = self.0.entry(kind).or_default();
        let passes = match *streak {
            ..LEAST_STREAK => 0,
            long => (long / SHARE).min(MAX_PASSES),
        };
        *streak += 1 + passes;
        passes as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_begin_after_a_long_streak_and_stop_with_a_wanted_launch() {
        let sizes = Sizes {
            dimensions: 1,
            offset: [0; 3],
            global: [1; 3],
            local: None,
        };
        let kind = |kernel_handle| LaunchKind {
            process: 1,
            kernel_handle,
            sizes,
        };
        let mut streaks = Streaks::default();
        let passes: Vec<u16> = (0..400).map(|_| streaks.extend(kind(2))).collect();
        assert_eq!(passes[255..258], [0, 32, 36]);
        assert_eq!(passes[399], 1024);
        assert_eq!(streaks.extend(kind(3)), 0);
        streaks.end(&kind(2));
        assert_eq!(streaks.extend(kind(2)), 0);
    }
}
