//! How work-items part and meet, which bits stay unset, what a pointer may reach, and what stops a
//! group. Each source holds faults beside near misses, and marks a fault's line with its kind.

use super::Budget;
use super::incident::{Fault, Obstacle};
use super::testing::{Trial, assert_faults_as_marked};

fn obstacle(trial: Trial, source: &str) -> (u32, Obstacle) {
    match &trial.run(source).faults[..] {
        [(line, Fault::Halted(obstacle))] => (*line, obstacle.clone()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn work_items_meet_again_before_a_barrier() {
    assert_faults_as_marked(
        Trial::new(8, 8).ints(&[0; 8]),
        "int trips(int n) { int sum = 0; while (n--) { if (sum > 5) return sum; sum += n; } return sum; }
        kernel void k(global int *out) {
            int i = get_local_id(0), round = 0, sum = 0;
            while (round++ < 3) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (i & 1) continue;
                sum += trips(i);
            }
            for (int j = 0; j < 8; j++) if (j == i) break;
            barrier(CLK_LOCAL_MEM_FENCE);
            switch (i % 3) { case 0: sum++; case 1: sum++; break; default: goto done; }
            sum *= 2;
        done:
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = sum;
        }",
    );
}

#[test]
fn work_items_meet_again_after_a_detour_by_goto() {
    assert_faults_as_marked(
        Trial::new(8, 8).ints(&[0; 8]),
        "kernel void k(global int *out) {
            int i = get_local_id(0), sum = 0;
            for (int round = 0; round < 2; round++) {
                if (i & 1) goto detour;
            back:
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            if (i & 2) goto aside;
        done:
            out[i] = sum;
            return;
        detour:
            for (int j = 0; j < i; j++) { if (j == 2) continue; sum += j; }
            goto back;
        aside:
            barrier(CLK_LOCAL_MEM_FENCE); // Divergence
            goto done;
        }",
    );
}

#[test]
fn a_loop_may_be_entered_in_its_middle() {
    let source = "kernel void k(global int *out) {
        int i = get_global_id(0), trips = i, sum = 0;
        if (i & 1) goto middle;
        do { sum += 10; middle: sum += 1; } while (trips--);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = sum;
    }";
    let outcome = Trial::new(4, 4).ints(&[0; 4]).run(source);
    assert_eq!(
        (outcome.ints(0), outcome.kinds()),
        (vec![11, 12, 33, 34], vec![])
    );
}

#[test]
fn a_divergent_barrier_names_the_branch_that_is_still_open() {
    let source = "kernel void k(global int *out) {
        int i = get_local_id(0);
        if (i < 6) {
            if (i == 2) out[0] = 1;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }";
    let outcome = Trial::new(8, 8).ints(&[0]).run(source);
    let [
        (
            5,
            Fault::Divergence {
                present: 6,
                parted_at,
            },
        ),
    ] = outcome.faults[..]
    else {
        panic!("{:?}", outcome.faults);
    };
    assert_eq!(outcome.line_of(parted_at.unwrap()), 3);
}

#[test]
fn a_variable_keeps_the_value_with_which_each_work_item_left_a_loop() {
    let source = "kernel void k(global int *out) {
        int i = get_global_id(0), n = 0, last;
        do last = n++ * 10; while (n <= i);
        int2 pair = (int2)(n, last);
        pair = pair.yx;
        out[i] = pair.x + pair.y + (i > 1 && n++ > 3 ? 100 : 0);
    }";
    let outcome = Trial::new(4, 4).ints(&[0; 4]).run(source);
    assert_eq!(outcome.ints(0), [1, 12, 23, 134]);
}

#[test]
fn the_last_group_of_an_uneven_launch_is_smaller() {
    let source = "kernel void k(global int *out) {
        out[get_global_id(0)] = get_local_size(0) * 10 + get_local_id(0);
    }";
    let outcome = Trial::new(5, 3).ints(&[0; 5]).run(source);
    assert_eq!(outcome.ints(0), [30, 31, 32, 20, 21]);
}

#[test]
fn only_bits_that_come_from_an_unset_value_are_unset() {
    assert_faults_as_marked(
        Trial::new(1, 1).ints(&[0; 16]).int(0),
        "kernel void k(global int *out, int zero) {
            uint never;
            out[0] = never & zero;
            out[1] = never * zero;
            out[2] = never | ~zero;
            out[3] = (never << 8 | 7) & 0xff;
            out[4] = (uchar)((never << 8) + 1);
            out[5] = (never & 0xff) >> 8;
            out[6] = (never << 8 | 7) == 9;
            out[7] = (never << 8 | 7) & 0x1ff; // UnsetValue
            out[8] = ((never & 1) + 255) & 256; // UnsetValue
            out[9] = (int)(never & 0x80000000) >> 31 & 1; // UnsetValue
            if (never > 3) out[10] = 1; // UnsetValue
            out[never & 1] = 1; // UnsetValue
            uchar4 bytes;
            bytes.x = 1;
            out[11] = as_uint(bytes) & 0xff;
            out[12] = as_uint(bytes) >> 8; // UnsetValue
        }",
    );
}

#[test]
fn a_variable_is_unset_in_each_call_and_each_trip() {
    assert_faults_as_marked(
        Trial::new(2, 2).ints(&[0; 8]),
        "int pick(int n) { int chosen; if (n) chosen = n; return chosen; }
        kernel void k(global int *out) {
            int i = get_global_id(0), both;
            if (i) both = 1; else both = 2;
            out[i] = both + pick(1);
            out[i] = pick(i); // UnsetValue
            for (int trip = 0; trip < 2; trip++) {
                int fresh;
                if (trip == 0) fresh = 1;
                out[i] = fresh; // UnsetValue
            }
        }",
    );
}

#[test]
fn an_element_of_a_vector_is_accessed_without_the_others() {
    assert_faults_as_marked(
        Trial::new(2, 2).unset_buffer(16).unset_buffer(32),
        "kernel void k(global float4 *shared, global float3 *own) {
            int i = get_global_id(0);
            if (i) shared->x = 1; else shared->zw = 2;
            own[i].y = i ? shared->x : shared->z;
            own[i].x = own[i].y;
            if (i) own[1].z = shared->w; // Race
        }",
    );
}

#[test]
fn a_pointer_keeps_to_its_field_or_row() {
    assert_faults_as_marked(
        Trial::new(1, 1).ints(&[0; 64]).int(4),
        "typedef struct { int a; int b; } pair;
        typedef struct { int head[4]; pair pairs[4]; int rest[8]; } packet;
        typedef struct { int count; int items[1]; } list;
        void clear(int *words, int count) {
            while (count--) words[count] = 0;
        }
        void clear_more(int *words, int count) {
            for (int *end = words + count; words <= end; words++) *words = 0; // OutsidePart
        }
        kernel void k(global list *any, int four) {
            packet p;
            clear(p.head, four);
            clear_more(p.head, four);
            p.pairs[four - 1].b = 1;
            p.pairs[four].a = 1; // OutsidePart
            int grid[4][4];
            clear(&grid[0][0], 4 * four);
            grid[1][four] = 1; // OutsidePart
            any->items[four] = 1;
        }",
    );
}

#[test]
fn a_pointer_keeps_its_object_through_memory_and_numbers() {
    assert_faults_as_marked(
        Trial::new(1, 1).ints(&[0; 4]).ints(&[0; 4]).int(4),
        "kernel void k(global int *a, global int *b, int four) {
            global int *both[2] = {a, b};
            both[1][four - 1] = 1;
            both[0][four] = 1; // OutsideObject
            *(global int *)((size_t)a + four) = 1;
            *(global int *)((size_t)a - four) = 1; // OutsideObject
            a[(long)four << 50] = 1; // OutsideObject
        }",
    );
}

#[test]
fn a_struct_by_value_is_the_callee_s_own() {
    let source = "typedef struct { int n[2]; } box;
        int spoil(box b) { return b.n[1] = 9; }
        kernel void k(global int *out, box given) {
            given.n[0] += get_global_id(0);
            spoil(given);
            out[get_global_id(0)] = given.n[0] * 10 + given.n[1];
        }";
    let given = super::Argument::Value(vec![3, 0, 0, 0, 4, 0, 0, 0]);
    let outcome = Trial::new(2, 2).ints(&[0; 2]).argument(given).run(source);
    assert_eq!((outcome.ints(0), outcome.kinds()), (vec![34, 44], vec![]));
}

#[test]
fn what_cannot_be_executed_stops_only_a_group_that_gets_there() {
    let source = "int elsewhere(void);
        int again(int n) { return n ? again(n - 1) : 0; }
        kernel void k(int way) {
            if (way == 1) elsewhere();
            if (way == 2) again(1);
            for (uint i = 0; way == 3; i++) {}
        }";
    let trial = |way| {
        let mut trial = Trial::new(1, 1).int(way);
        trial.budget = Budget {
            steps_per_group: 100_000,
            ..Budget::WHOLE
        };
        trial
    };
    assert_eq!(trial(0).run(source).kinds(), Vec::<String>::new());
    let undefined = Obstacle::Undefined("elsewhere".into());
    assert_eq!(obstacle(trial(1), source), (4, undefined));
    assert_eq!(obstacle(trial(2), source), (2, Obstacle::Recursion));
    assert_eq!(obstacle(trial(3), source), (6, Obstacle::OutOfSteps));
}

#[test]
fn work_on_a_whole_private_variable_costs_by_its_size() {
    for statement in ["b = a;", "b = (box){0};", "box fresh; fresh.n[0] = 1;"] {
        let source = format!(
            "typedef struct {{ int n[LENGTH]; }} box;
            kernel void k() {{ box a, b; for (int i = 0; i < 100; i++) {{ {statement} }} }}"
        );
        let trial = |length: u32| {
            let mut trial = Trial::new(1, 1).flag(&format!("-DLENGTH={length}"));
            trial.budget.steps_per_group = 200_000;
            trial
        };
        assert_eq!(trial(8).run(&source).groups_completed, 1, "{statement}");
        assert_eq!(obstacle(trial(2000), &source), (2, Obstacle::OutOfSteps));
    }
}

#[test]
fn the_faults_of_one_access_come_in_a_fixed_order() {
    let source = "typedef struct { int n[2]; int after; } box;
        kernel void k(global box *one, int far) { int zero; one->n[far + (zero & 1)] = 1; }";
    let trial = Trial::new(1, 1).ints(&[0; 3]).int(8);
    let ir = trial.compile(source);
    for _ in 0..8 {
        let expected = ["2 OutsideObject", "2 OutsidePart", "2 UnsetValue"];
        assert_eq!(trial.run_ir(&ir).kinds(), expected);
    }
}
