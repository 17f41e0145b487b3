//! Whole kernels store the same bytes as on PoCL, and have no fault.

use super::{Pocl, generator};
use crate::kernel::execute::testing::Trial;
use crate::kernel::launch::Grid;

const LANGUAGE: &str = include_str!("../../../../tests/fixtures/language.cl");
/// The words of results that each work-item has, as in `LANGUAGE`.
const ROOM: usize = 128;
/// The oldest, whose pointers have types, and the newest.
const CLANGS: [&str; 2] = ["clang-14", "clang-22"];
/// With the first whose pointers have none, and the first with debug records.
const MORE_CLANGS: [&str; 4] = ["clang-14", "clang-15", "clang-19", "clang-22"];

fn trial(kernel: &str, grid: Grid, seed: u64) -> Trial {
    let results = vec![0; grid.work_items() as usize * ROOM];
    let mut trial = Trial::new(1, 1).ints(&results);
    trial = trial.ints(&generator::words(seed, 256));
    trial.launch.kernel = kernel.into();
    trial.launch.grid = grid;
    trial
}

fn assert_agrees(mut trial: Trial, source: &str, expected: &[Vec<u8>], clangs: &[&'static str]) {
    assert!(expected[0].iter().any(|byte| *byte != 0));
    let words = |bytes: &[u8]| -> Vec<u32> {
        let (words, _) = bytes.as_chunks();
        words.iter().copied().map(u32::from_le_bytes).collect()
    };
    for &clang in clangs {
        trial.clang = Some(clang);
        let outcome = trial.run(source);
        let kernel = &trial.launch.kernel;
        assert!(
            outcome.faults.is_empty(),
            "`{kernel}` under {clang}: {:?}",
            outcome.faults
        );
        let (ours, theirs) = (words(&outcome.stored[0]), words(&expected[0]));
        for (index, (ours, theirs)) in ours.chunks(2).zip(theirs.chunks(2)).enumerate() {
            let (item, result) = (index * 2 / ROOM, index % (ROOM / 2));
            assert_eq!(
                ours, theirs,
                "`{kernel}` under {clang}: the line and the value of result {result} of \
                 work-item {item}, here and on PoCL"
            );
        }
        assert!(outcome.stored == expected);
    }
}

fn assert_agrees_in_each_shape(kernel: &str) {
    let mut pocl = Pocl::build(LANGUAGE, &[]);
    let line = Grid::new(&[], &[128], &[64]).unwrap();
    let block = Grid::new(&[5, 100, 2], &[6, 4, 4], &[3, 2, 2]).unwrap();
    for (seed, grid) in [(1, line), (2, block)] {
        let trial = trial(kernel, grid, seed);
        let expected = pocl.run(&trial.launch);
        assert_agrees(trial, LANGUAGE, &expected, &CLANGS);
    }
}

#[test]
fn control_flow() {
    assert_agrees_in_each_shape("control");
}

#[test]
fn structs_unions_and_tables() {
    assert_agrees_in_each_shape("aggregates");
}

#[test]
fn numbers_and_vectors() {
    assert_agrees_in_each_shape("numbers");
}

#[test]
fn long_longs() {
    assert_agrees_in_each_shape("wide_integers");
}

#[test]
fn arithmetic_that_tells_of_overflow() {
    assert_agrees_in_each_shape("overflows");
}

#[test]
fn pointers() {
    assert_agrees_in_each_shape("pointers");
}

#[test]
fn barriers_and_local_memory() {
    assert_agrees_in_each_shape("groups");
}

fn assert_random_kernel_agrees(seed: u64, clangs: &[&'static str]) {
    let (definitions, _) = LANGUAGE.split_once("// Control flow").unwrap();
    let source = format!("{definitions}{}", generator::kernel(seed));
    // A failed test shows this.
    println!("seed {seed}:\n{source}");
    let trial = trial("k", Grid::new(&[], &[48], &[24]).unwrap(), seed);
    let expected = trial.on_pocl(&source);
    assert_agrees(trial, &source, &expected, clangs);
}

#[test]
fn random_kernels() {
    (0..4).for_each(|seed| assert_random_kernel_agrees(seed, &CLANGS));
}

#[test]
#[ignore = "takes a minute or two"]
fn many_random_kernels() {
    (4..28).for_each(|seed| assert_random_kernel_agrees(seed, &MORE_CLANGS));
}
