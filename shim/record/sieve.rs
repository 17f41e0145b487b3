//! A set of handles that fits into an order, however many they are.

/// It holds all that were put in, and seems to hold a few others too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sieve(pub [u64; Sieve::WORDS]);

impl Sieve {
    pub const WORDS: usize = 8;
    pub const ALL: Sieve = Sieve([u64::MAX; Sieve::WORDS]);

    pub fn of(handles: impl Iterator<Item = u64>) -> Sieve {
        let mut words = [0; Sieve::WORDS];
        for (word, bit) in handles.map(place_of) {
            words[word] |= bit;
        }
        Sieve(words)
    }

    pub fn may_hold(&self, handle: u64) -> bool {
        let (word, bit) = place_of(handle);
        self.0[word] & bit != 0
    }
}

fn place_of(handle: u64) -> (usize, u64) {
    // A prime that the words have room for. It also spreads addresses that are aligned.
    const PLACES: u64 = 509;
    let place = handle % PLACES;
    ((place / 64) as usize, 1 << (place % 64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_its_own_handles_and_few_others() {
        let handles = |count| (0..count).map(|number: u64| 0x5555_0000_0000 + number * 4096);
        let sieve = Sieve::of(handles(10));
        assert!(handles(10).all(|handle| sieve.may_hold(handle)));
        assert_eq!(handles(500).filter(|it| sieve.may_hold(*it)).count(), 10);
    }
}
