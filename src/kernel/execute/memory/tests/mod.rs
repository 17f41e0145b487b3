mod model;

use std::io;
use std::sync::Arc;

use crate::kernel::execute::Budget;
use crate::kernel::execute::testing::{Trial, assert_faults_as_marked};
use crate::kernel::launch::Contents;

/// As many bytes as are wanted, all 1.
struct Ones;

impl Contents for Ones {
    fn read(&self, _: u64, into: &mut [u8]) -> io::Result<()> {
        into.fill(1);
        Ok(())
    }
}

fn with_huge_buffer(trial: Trial) -> Trial {
    let size = 4 << 30;
    trial.storage(size, std::iter::once(0..size).collect(), Arc::new(Ones))
}

#[test]
fn a_late_write_races_with_reads_that_left_no_mark() {
    let source = "kernel void k(global int *table, global int *out) {
        size_t i = get_global_id(0);
        if (i == 1000) out[0] = table[1];
        if (i == 3999) table[1] = 7; // Race
    }";
    assert_faults_as_marked(Trial::new(4000, 1).ints(&[0, 0]).ints(&[0]), source);
}

#[test]
fn a_late_group_reads_its_own_write_to_what_others_only_read() {
    let source = "kernel void k(global int *table, global int *out) {
        size_t i = get_global_id(0);
        int own = table[i == 3999];
        if (i == 3999) { table[1] = own + 1; out[0] = table[1]; }
    }";
    let outcome = Trial::new(4000, 1).ints(&[0, 5]).ints(&[0]).run(source);
    assert_eq!((outcome.kinds(), outcome.ints(1)), (vec![], vec![6]));
    assert_eq!(outcome.groups_completed, 4000);
}

#[test]
fn unset_bytes_of_an_input_are_seen_in_every_group() {
    let source = "kernel void k(global const int *in, global int *out) {
        out[get_global_id(0)] = in[get_global_id(0)]; // UnsetValue
    }";
    let set = [0..15_000, 15_001..16_000].into_iter().collect();
    let trial = Trial::new(4000, 2).storage(16_000, set, Arc::new(Ones));
    assert_faults_as_marked(trial.unset_buffer(16_000), source);
}

#[test]
fn memory_follows_what_is_touched() {
    let source = "kernel void k(global int *io) { io[get_global_id(0) << 20] += 1; }";
    let outcome = with_huge_buffer(Trial::new(1024, 64)).measure(source);
    assert_eq!(outcome.groups_completed, 16);
    assert!(outcome.bytes_held < 8 << 20, "{}", outcome.bytes_held);
}

#[test]
fn a_group_that_outgrows_a_sample_is_only_left_out() {
    let source = "kernel void k(global char *out) {
        for (size_t at = get_local_id(0); at < 1 << 24; at += 256) out[at << 8] = 0;
    }";
    let mut trial = with_huge_buffer(Trial::new(256, 256));
    trial.budget = Budget {
        steps: 1 << 20,
        ..Budget::WHOLE
    };
    let outcome = trial.measure(source);
    assert_eq!((outcome.kinds(), outcome.groups_completed), (vec![], 0));
    assert!(outcome.bytes_held < 200 << 20, "{}", outcome.bytes_held);
}
