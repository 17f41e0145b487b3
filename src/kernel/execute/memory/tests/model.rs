//! Holds the search for races to a plain model, which compares every access with every other.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::prelude::*;

use crate::kernel::execute::incident::Fault;
use crate::kernel::execute::testing::Trial;

const LANES: usize = 4;
const GROUPS: usize = 5;
const ITEMS: usize = LANES * GROUPS;
const WIDTHS: [usize; 3] = [1, 4, 8];
/// Enough for each work-item to have a piece of its own, after any shift.
const BYTES: usize = 512;

/// Does what a script says. Each kind of access has a line, whose number names it in the script.
const SOURCE: &str = "kernel void k(global const int *script, int steps, global uchar *g) {
    local ulong room[64]; local uchar *l = (local uchar *)room; ulong sum = 0;
    for (int i = get_local_id(0); i < 64; i += get_local_size(0)) room[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; steps--; script += 1 + get_global_size(0)) {
        int at = script[1 + get_global_id(0)];
        if (script[0] < 4) barrier(script[0]);
        else if (at >= 0) switch (script[0]) {
            case  9: sum += l[at]; break;
            case 10: sum += *(local uint *)(l + at); break;
            case 11: sum += *(local ulong *)(l + at); break;
            case 12: l[at] = sum; break;
            case 13: *(local uint *)(l + at) = sum; break;
            case 14: *(local ulong *)(l + at) = sum; break;
            case 15: sum += g[at]; break;
            case 16: sum += *(global uint *)(g + at); break;
            case 17: sum += *(global ulong *)(g + at); break;
            case 18: g[at] = sum; break;
            case 19: *(global uint *)(g + at) = sum; break;
            case 20: *(global ulong *)(g + at) = sum; break;
        }
    }
}";
const FIRST_LINE: usize = 9;

#[derive(Clone, Debug)]
enum Step {
    /// With these flags: 1 covers local memory, and 2 global.
    Barrier(usize),
    /// With the offset of each work-item that takes part.
    Access(Kind, Vec<Option<usize>>),
}

#[derive(Clone, Copy, Debug)]
struct Kind {
    is_global: bool,
    writes: bool,
    /// An index into `WIDTHS`.
    width: usize,
}

/// One work-item's part in a step.
struct Access {
    kind: Kind,
    item: usize,
    offset: usize,
    /// How many barriers before it cover its memory.
    epoch: usize,
}

impl Kind {
    fn line(self) -> usize {
        FIRST_LINE + 6 * usize::from(self.is_global) + 3 * usize::from(self.writes) + self.width
    }
}

impl Access {
    fn races_with(&self, other: &Access) -> bool {
        let end = |access: &Access| access.offset + WIDTHS[access.kind.width];
        let are_unordered = if self.item / LANES == other.item / LANES {
            self.item != other.item && self.epoch == other.epoch
        } else {
            self.kind.is_global
        };
        are_unordered
            && self.kind.is_global == other.kind.is_global
            && (self.kind.writes || other.kind.writes)
            && (self.offset < end(other) && other.offset < end(self))
    }
}

/// Most steps are as regular as those of real kernels, so that many scripts have no race.
fn step() -> impl Strategy<Value = Step> {
    let kind = (any::<bool>(), any::<bool>(), 0..WIDTHS.len());
    let kind = kind.prop_map(|(is_global, writes, width)| Kind {
        is_global,
        writes,
        width,
    });
    let stride = prop_oneof![4 => Just(8), 1 => 0..=8usize];
    let shift = prop_oneof![4 => Just(0), 1 => 0..40usize, 1 => Just(256)];
    let one_item = (0..ITEMS).prop_map(|item| 1 << item);
    let items = prop_oneof![Just(u32::MAX), Just(0x33333), any::<u32>(), one_item];
    let access = (kind, stride, shift, items).prop_map(|(kind, stride, shift, items)| {
        let width = WIDTHS[kind.width];
        let offset = |item: usize| (shift + stride * item) / width * width;
        let offsets = (0..ITEMS).map(|item| (items >> item & 1 != 0).then(|| offset(item)));
        Step::Access(kind, offsets.collect())
    });
    prop_oneof![1 => (0..4usize).prop_map(Step::Barrier), 4 => access]
}

/// The pairs of lines that race, with the lower first.
fn races_by_model(script: &[Step]) -> BTreeSet<[usize; 2]> {
    let (mut accesses, mut epochs) = (Vec::new(), [0, 0]);
    for step in script {
        match step {
            Step::Barrier(flags) => epochs = [epochs[0] + (flags & 1), epochs[1] + (flags >> 1)],
            Step::Access(kind, offsets) => {
                for (item, offset) in offsets.iter().enumerate() {
                    accesses.extend(offset.map(|offset| Access {
                        kind: *kind,
                        item,
                        offset,
                        epoch: epochs[usize::from(kind.is_global)],
                    }));
                }
            }
        }
    }
    let mut races = BTreeSet::new();
    for one in &accesses {
        let rivals = accesses.iter().filter(|other| one.races_with(other));
        races.extend(rivals.map(|other| pair(one.kind.line(), other.kind.line())));
    }
    races
}

fn races_by_engine(script: &[Step]) -> BTreeSet<[usize; 2]> {
    static IR: LazyLock<String> = LazyLock::new(|| Trial::new(1, 1).compile(SOURCE));
    let mut words = Vec::new();
    for step in script {
        let (code, offsets) = match step {
            Step::Barrier(flags) => (*flags, vec![None; ITEMS]),
            Step::Access(kind, offsets) => (kind.line(), offsets.clone()),
        };
        words.push(code as i32);
        let word = |offset: Option<usize>| offset.map_or(-1, |offset| offset as i32);
        words.extend(offsets.into_iter().map(word));
    }
    let trial = Trial::new(ITEMS as u64, LANES as u64).ints(&words);
    let trial = trial.int(script.len() as i32).buffer(vec![0; BYTES]);
    let outcome = trial.run_ir(&IR);
    let lines = |(line, fault): &(u32, Fault)| match fault {
        Fault::Race { earlier, .. } => {
            pair(*line as usize, outcome.line_of(earlier.place) as usize)
        }
        other => panic!("{other:?} in line {line}"),
    };
    outcome.faults.iter().map(lines).collect()
}

fn pair(one: usize, other: usize) -> [usize; 2] {
    [one.min(other), one.max(other)]
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn a_race_is_found_in_each_memory_that_has_one_and_none_is_made_up(
        script in prop::collection::vec(step(), 1..8),
    ) {
        let (found, real) = (races_by_engine(&script), races_by_model(&script));
        prop_assert!(found.is_subset(&real), "{found:?} are not all among {real:?}");
        let memories = |races: &BTreeSet<[usize; 2]>| {
            BTreeSet::from_iter(races.iter().map(|[line, _]| (line - FIRST_LINE) / 6))
        };
        prop_assert_eq!(memories(&found), memories(&real));
    }
}
