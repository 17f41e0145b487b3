//! The forms that PoCL cannot confirm: faults, and what its compiler or its library lacks.

use crate::kernel::execute::testing::{Trial, assert_faults_as_marked};

/// The kernel has one work-item, and gets the buffer and the number 1.
fn assert_stores(source: &str, language: &str, expected: &[i32]) {
    let trial = Trial::new(1, 1).ints(&vec![0; expected.len()]);
    let mut trial = trial.int(1).flag(language);
    for clang in ["clang-14", "clang-22"] {
        trial.clang = Some(clang);
        let outcome = trial.run(source);
        assert!(outcome.faults.is_empty(), "{clang}: {:?}", outcome.faults);
        assert_eq!(outcome.ints(0), expected, "with {clang}");
    }
}

#[test]
fn only_a_cast_asks_for_more_alignment_than_was_declared() {
    assert_faults_as_marked(
        Trial::new(1, 1).ints(&[0; 16]),
        "typedef struct __attribute__((packed)) { char tag; int word; short pair[2]; } record;
        typedef struct __attribute__((packed)) { int word; } loose;
        kernel void k(global record *records) {
            local record shared;
            shared.word = records->word + records[1].pair[1];
            ((global loose *)&records[1])->word = shared.word;
            uchar bytes[8] __attribute__((aligned(4))) = {0};
            records->word = *(int *)&bytes[4];
            records->word = *(int *)&bytes[1]; // Misaligned
            *(global int *)&records[1] = 1; // Misaligned
        }",
    );
}

#[test]
fn each_work_item_may_update_its_own_element_of_a_vector() {
    assert_faults_as_marked(
        Trial::new(4, 4).ints(&[0; 4]),
        "kernel void k(global int4 *far) {
            local int3 near;
            int i = get_local_id(0);
            if (i == 0) far->s01 += 2, near.xz = 1;
            if (i == 1) far->hi.x++, near.y = 2;
            if (i == 2) far->w = far->w * 2;
            if (i == 3) near.z = 3; // Race
        }",
    );
}

#[test]
fn long_longs_are_divided_and_converted() {
    let source = "long long negated(long long x) { return -x; }
    kernel void k(global int *out, int one) {
        long long big = negated(one * 1000000007LL << 64);
        out[0] = big / (1LL << 65);
        out[1] = big % 1000;
        out[2] = (unsigned long long)big / (1ULL << 120);
        out[3] = (unsigned long long)-big % 1000;
        out[4] = (double)big * 0x1p-64;
        out[5] = (float)(3ULL * one << 70) * 0x1p-70f;
        out[6] = (long long)(one * -0x1p100f) >> 98;
        out[7] = (unsigned long long)(one * 0x1p127) >> 126;
    }";
    let expected = [-500000003, -312, 255, 312, -1000000007, 3, -4, 2];
    assert_stores(source, "-cl-std=CL1.2", &expected);
}

#[test]
fn each_work_item_copies_as_many_bytes_as_it_asks_for() {
    let source = "kernel void k(global int *out) {
        int i = get_global_id(0), word = 0x04030201, copy = 0;
        __builtin_memcpy(&copy, &word, i);
        __builtin_memset(&copy, 9, i / 2);
        __builtin_memmove((char *)&copy + 1, &copy, i == 4 ? 3 : 0);
        out[i] = copy;
    }";
    let outcome = Trial::new(5, 5).ints(&[0; 5]).run(source);
    assert!(outcome.faults.is_empty(), "{:?}", outcome.faults);
    assert_eq!(outcome.ints(0), [0, 1, 0x0209, 0x03_0209, 0x0309_0909]);

    assert_faults_as_marked(
        Trial::new(4, 4),
        "kernel void k(void) {
            char three[3], eight[8] = {0};
            size_t i = get_local_id(0), unset;
            __builtin_memcpy(three, eight, i);
            __builtin_memcpy(three, eight, i + 1); // OutsideObject
            __builtin_memset(eight, 0, i - 1); // OutsideObject
            __builtin_memset(eight + 99, 0, i / 4);
            __builtin_memset(eight, 0, unset); // UnsetValue
        }",
    );
}

#[test]
fn a_block_sees_what_it_captured() {
    let source = "int (^const next)(int) = ^(int n) { return n + 1; };
        kernel void k(global int *out, int one) {
            int factor = 3 * one;
            void (^put)(int) = ^(int at) { out[at] = factor * next(at); };
            factor = 0;
            put(0);
            put(1);
        }";
    assert_stores(source, "-cl-std=CL2.0", &[3, 6]);
}

#[test]
fn assembly_stops_only_a_group_that_reaches_some_text_of_it() {
    assert_faults_as_marked(
        Trial::new(1, 1).ints(&[0]).int(1),
        r#"kernel void k(global int *out, int one) {
            int x = one, y;
            if (!one) __asm__("split %0, %1;" : "=r"(x), "=r"(y));
            __asm__ volatile("" ::: "memory");
            __asm__ volatile("" : "+r"(x));
            out[x - 1] = x;
            __asm__ volatile("mov %0, 1;" : "=r"(x)); // Halted(InlineAssembly)
        }"#,
    );
}

#[test]
fn a_pointer_to_a_field_may_be_cast_to_the_struct_around_it() {
    assert_faults_as_marked(
        Trial::new(1, 1).ints(&[0]).int(2),
        "typedef struct { int kind; } base;
        typedef struct { base first; int pair[2]; base last; } derived;
        kernel void k(global int *out, int two) {
            derived d = {{1}, {2, 3}, {4}};
            derived *of_first = (derived *)&d.first;
            derived *of_last = (derived *)((char *)&d.last - __builtin_offsetof(derived, last));
            *out = of_first->pair[1] + of_last->first.kind;
            *out = of_first->pair[two]; // OutsidePart
            *out = (&d.first)[1].kind; // OutsidePart
            *out = ((struct { int a, b, c; } *)d.pair)->c; // OutsidePart
        }",
    );
}
