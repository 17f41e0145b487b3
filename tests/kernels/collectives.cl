// A line that ends in the id of a finding must get it, and no other line may get any.
// Options: -cl-std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define GID get_global_id(0)
#define LID get_local_id(0)
#define WAIT barrier(CLK_LOCAL_MEM_FENCE)

__kernel void work_groups(__global int *io, int n, write_only pipe int out) {
    __local int tile[16];
    event_t copied;
    if (n) io[0] = work_group_reduce_add(io[GID]) + work_group_scan_inclusive_max(n);
    if (work_group_any(io[GID]) || work_group_broadcast(io[GID], 0)) WAIT;
    if (work_group_scan_exclusive_add(1)) WAIT; // divergent-barrier
    if (LID < 4) io[1] = work_group_reduce_min(n); // divergent-barrier
    if (LID < 4) io[2] = work_group_scan_inclusive_add(n); // divergent-barrier
    if (io[GID]) io[3] = work_group_all(n); // divergent-barrier
    if (LID == 0) io[4] = work_group_broadcast(n, 0); // divergent-barrier
    if (LID == 0) work_group_barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
    if (LID == 0) work_group_reserve_write_pipe(out, 1); // divergent-barrier
    if (LID == 0) copied = async_work_group_copy(tile, io, 16, 0); // divergent-barrier
    if (LID == 0) copied = async_work_group_strided_copy(tile, io, n, 2, 0); // divergent-barrier
    if (LID == 0) wait_group_events(1, &copied); // divergent-barrier
    if (get_group_id(0) == 0) { copied = async_work_group_copy(tile, io, 16, 0); wait_group_events(1, &copied); }
    if (LID == 0) { prefetch(io, 4); mem_fence(CLK_LOCAL_MEM_FENCE); }
}

__kernel void sub_groups(__global int *io, int n) {
    uint lane = get_sub_group_local_id();
    if (n) io[0] = sub_group_reduce_add(io[GID]);
    if (get_sub_group_id() == 0) io[1] = sub_group_scan_inclusive_add(n) + sub_group_any(n);
    if (lane == 0) sub_group_barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
    if (lane > 0) io[2] = sub_group_broadcast(n, 0); // divergent-barrier
    if (LID == 0) io[3] = sub_group_reduce_max(n); // divergent-barrier
    if (LID < 32) io[4] = sub_group_all(n); // not-checked
    if (io[GID]) io[5] = sub_group_reduce_add(n); // not-checked
    if (lane == 0) io[6] = sub_group_non_uniform_reduce_add(n) + sub_group_ballot(n).x;
    if (sub_group_scan_exclusive_add(1)) WAIT; // divergent-barrier
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void sized(__global int *io) {
    if (LID % 2) io[0] = sub_group_reduce_add(1); // divergent-barrier
    if (LID < 64) io[1] = sub_group_reduce_add(1);
}

__kernel void atomics(__global int *io, __global uchar *bytes) {
    __local atomic_int flags[4];
    __local atomic_flag locks[2];
    int expected[1] = {9}, few[2];
    if (LID == 0) atomic_store(&flags[3], 1);
    WAIT;
    if (atomic_load(&flags[3]) || atomic_load_explicit(flags, memory_order_relaxed)) WAIT;
    if (atomic_load(&flags[LID & 3])) WAIT; // divergent-barrier
    if (atomic_fetch_add(flags, 1)) WAIT; // divergent-barrier
    if (atomic_compare_exchange_strong(flags, expected, 1)) WAIT; // divergent-barrier
    io[0] = few[expected[0]];
    io[1] = atomic_load(&flags[4]); // out-of-bounds
    atomic_store(&flags[4], 1); // out-of-bounds
    atomic_init(&flags[4], 1); // out-of-bounds
    atomic_exchange_explicit(&flags[4], 1, memory_order_relaxed); // out-of-bounds
    atomic_compare_exchange_weak(&flags[4], expected, 1); // out-of-bounds
    atomic_compare_exchange_strong(flags, expected + 1, 1); // out-of-bounds
    atomic_flag_clear(&locks[2]); // out-of-bounds
    atomic_flag_test_and_set(&locks[2]); // out-of-bounds
    atomic_flag_test_and_set((__global atomic_flag *)(bytes + 2)); // misaligned-access
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
}

__kernel void alone(__global int *io) {
    uint lane = get_sub_group_local_id();
    if (get_sub_group_size() == 1) if (lane == 0) io[0] = sub_group_reduce_add(1);
    if (LID == 0 && get_max_sub_group_size() < 2) io[1] = sub_group_reduce_add(1);
    if (get_sub_group_size() == 2) if (lane == 0) io[2] = sub_group_reduce_add(1); // divergent-barrier
    if (get_sub_group_size() > 1) if (lane == 0) io[3] = sub_group_reduce_add(1); // divergent-barrier
    if (get_local_size(0) == 1 && LID == 0) { WAIT; io[4] = sub_group_reduce_add(1); }
    if (get_local_size(1) == 1 && LID == 0) WAIT; // divergent-barrier
}
