// Faults whose nearest fix would only hide them, and faults that bring others about.

// Launch: {"kernel": "guarded_with_wrong_stride", "global": [16, 8], "local": [8, 8], "args": [{"buffer": 280}, {"int": 10}, {"int": 7}]}
__kernel void guarded_with_wrong_stride(__global float *out, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        out[x * w + y] = 1;
}

// Launch: {"kernel": "guard_off_by_one", "global": [16, 8], "local": [16, 8], "args": [{"buffer": 280}, {"int": 10}, {"int": 7}]}
__kernel void guard_off_by_one(__global int *out, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x > w || y > h) return;
    out[y * w + x] = x;
}

// Launch: {"kernel": "offsets_one_short", "global": [16], "local": [16], "args": [{"buffer": 40}, {"buffer": 40}, {"int": 10}]}
__kernel void offsets_one_short(__global const int *starts, __global int *lengths, int n)
{
    int gid = get_global_id(0);
    if (gid >= n) return;
    lengths[gid] = starts[gid + 1] - starts[gid];
}

// Launch: {"kernel": "global_id_in_local_memory", "global": [32], "local": [16], "args": [{"buffer": 128}]}
__kernel void global_id_in_local_memory(__global int *io)
{
    int gid = get_global_id(0);
    __local int t[16];
    t[gid] = io[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    io[gid] = t[15 - get_local_id(0)];
}

// Launch: {"kernel": "global_ids_in_a_tile", "global": [8, 8], "local": [4, 4], "args": []}
__kernel void global_ids_in_a_tile(void)
{
    int x = get_global_id(0), y = get_global_id(1);
    __local int tile[4][4];
    tile[y][x] = 1;
}

// Launch: {"kernel": "unused_argument_is_the_count", "global": [16], "local": [16], "args": [{"buffer": 40}, {"int": 10}, {"int": 10}]}
__kernel void unused_argument_is_the_count(__global int *out, int fill, int items)
{
    int gid = get_global_id(0);
    out[gid] = fill;
}

// Launch: {"kernel": "two_counts_alike", "global": [16], "local": [16], "args": [{"buffer": 40}, {"int": 10}, {"int": 10}]}
__kernel void two_counts_alike(__global int *out, int first, int second)
{
    int gid = get_global_id(0);
    out[gid] = first + second;
}

// Launch: {"kernel": "one_size_cures_two_lines", "global": [16], "local": [16], "args": [{"local": 16}]}
__kernel void one_size_cures_two_lines(__local int *s)
{
    int lid = get_local_id(0);
    s[lid] = lid;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 8) s[lid] += s[lid + 8];
}

// Launch: {"kernel": "the_greater_size_cures_both", "global": [8], "local": [8], "args": [{"buffer": 32}]}
__kernel void the_greater_size_cures_both(__global int *out)
{
    int gid = get_global_id(0);
    out[2 * gid] = 1; out[2 * gid + 1] = 2;
}

// Launch: {"kernel": "both_ends_on_one_line", "global": [8], "local": [8], "args": [{"buffer": 32}, {"buffer": 32}]}
__kernel void both_ends_on_one_line(__global const int *a, __global int *b)
{
    int gid = get_global_id(0);
    b[gid] = a[gid - 1] + a[gid + 1];
}

// Launch: {"kernel": "signed_index", "global": [2], "local": [2], "args": [{"buffer": 2, "data": {"uchar": [3, 200]}}, {"buffer": 1024}]}
__kernel void signed_index(__global const char *text, __global int *counts)
{
    atomic_inc(&counts[text[get_global_id(0)]]);
}

// Launch: {"kernel": "fence_for_barrier", "global": [8], "local": [8], "args": [{"buffer": 32}]}
__kernel void fence_for_barrier(__global int *out)
{
    int gid = get_global_id(0);
    __local int t[8];
    t[gid] = gid;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[gid] = t[7 - gid];
}

// Launch: {"kernel": "told_in_stages", "global": [8], "local": [8], "args": [{"buffer": 32}, {"buffer": 4}, {"buffer": 16}]}
__kernel void told_in_stages(__global int *a, __global int *sum, __global int *b)
{
    int gid = get_global_id(0);
    int never_set;
    a[gid] = never_set;
    *sum += gid;
    b[gid] = 1;
}

// Launch: {"kernel": "race_that_outlives_the_guard", "global": [16, 2], "local": [16, 2], "args": [{"buffer": 40}, {"int": 10}]}
__kernel void race_that_outlives_the_guard(__global int *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[x] = y;
}
