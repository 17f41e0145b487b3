// Races within a group, one for each fix.

// Launch: {"kernel": "no_barrier", "global": [64], "local": [64], "args": [{"buffer": 256}]}
__kernel void no_barrier(__global int *io)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int t[64];
    t[lid] = io[gid];
    io[gid] = t[63 - lid];
}

// Launch: {"kernel": "wrong_flag", "global": [64], "local": [64], "args": [{"buffer": 256}, {"buffer": 256}]}
__kernel void wrong_flag(__global int *tmp, __global int *out)
{
    int gid = get_global_id(0);
    tmp[gid] = gid;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = tmp[gid ^ 1];
}

// Launch: {"kernel": "read_and_write_on_one_line", "global": [16], "local": [16], "args": [{"buffer": 64}]}
__kernel void read_and_write_on_one_line(__global int *io)
{
    int gid = get_global_id(0);
    io[gid] = io[15 - gid];
}

// Launch: {"kernel": "one_barrier_cures_two_tiles", "global": [16], "local": [16], "args": [{"buffer": 256}, {"buffer": 64}]}
__kernel void one_barrier_cures_two_tiles(__global const int *in, __global int *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int a[16], b[16];
    for (int t = 0; t < 2; t++) {
        a[lid] = in[t * 32 + lid];
        b[lid] = in[t * 32 + 16 + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[gid] += a[15 - lid] * b[15 - lid];
    }
}

int total(__local int *s, int v) {
    int lid = get_local_id(0);
    s[lid] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 16; d; d /= 2) { if (lid < d) s[lid] += s[lid + d]; barrier(CLK_LOCAL_MEM_FENCE); }
    int r = s[0];
    return r;
}
// Launch: {"kernel": "between_two_calls", "global": [32], "local": [32], "args": [{"buffer": 128}, {"buffer": 128}]}
__kernel void between_two_calls(__global const int *in, __global int *out)
{
    int gid = get_global_id(0);
    __local int s[32];
    int a = total(s, in[gid]);
    int b = total(s, in[gid] * 2);
    out[gid] = a + b;
}

// Launch: {"kernel": "swap_of_another_word", "global": [16], "local": [16], "args": [{"buffer": 8}, {"buffer": 64}]}
__kernel void swap_of_another_word(volatile __global int *words, __global int *out)
{
    int gid = get_global_id(0);
    out[gid] = words[0];
    atomic_inc(words);
    atomic_cmpxchg(words + 1, 0, 1);
}

// Launch: {"kernel": "no_race_from_a_racy_index", "global": [64], "local": [64], "args": [{"buffer": 4}, {"buffer": 256}]}
__kernel void no_race_from_a_racy_index(__global int *n, __global int *list)
{
    int gid = get_global_id(0);
    int at = (*n)++;
    list[at] = gid;
}

// Launch: {"kernel": "byte_update", "global": [32], "local": [32], "args": [{"buffer": 32}]}
__kernel void byte_update(__global uchar *packed)
{
    int gid = get_global_id(0);
    __global uchar *p = packed + gid / 2;
    *p = (*p & 0xf0) | (gid & 15);
}

// Launch: {"kernel": "equal_values", "global": [64], "local": [64], "args": [{"buffer": 256}, {"buffer": 4}]}
__kernel void equal_values(__global const int *in, __global int *changed)
{
    int gid = get_global_id(0);
    if (in[gid] == 0) *changed = 1;
}

// Launch: {"kernel": "dimension_left_out", "global": [8, 8], "local": [8, 8], "args": [{"buffer": 256}]}
__kernel void dimension_left_out(__global int *out)
{
    int gid = get_global_id(0);
    out[gid] = gid + get_global_id(1);
}

// Launch: {"kernel": "shared_variable", "global": [16], "local": [16], "args": [{"buffer": 64}]}
__kernel void shared_variable(__global int *out)
{
    int gid = get_global_id(0);
    __local int tmp;
    tmp = gid * 2;
    out[gid] = tmp;
}

// Launch: {"kernel": "one_buffer_twice", "global": [32], "local": [32], "storages": [{"size": 132}], "args": [{"buffer": 132, "storage": 0}, {"buffer": 132, "storage": 0}]}
__kernel void one_buffer_twice(__global const int *src, __global int *dst)
{
    int gid = get_global_id(0);
    dst[gid] = src[gid + 1] + 1;
}

// Launch: {"kernel": "copy_not_waited_for", "global": [32], "local": [32], "args": [{"buffer": 128}, {"buffer": 128}]}
__kernel void copy_not_waited_for(__global const int *in, __global int *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int t[32];
    event_t e = async_work_group_copy(t, in, 32, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = t[lid];
    wait_group_events(1, &e);
}

// Launch: {"kernel": "no_unset_value_from_a_race", "global": [64], "local": [64], "args": [{"buffer": 256}, {"buffer": 256}]}
__kernel void no_unset_value_from_a_race(__global const int *in, __global int *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int base;
    int mine = base + lid;
    if (lid == 0) base = in[3];
    out[gid] = mine;
}

// Launch: {"kernel": "one_element_of_a_vector", "global": [4], "local": [4], "args": [{"buffer": 64}]}
__kernel void one_element_of_a_vector(__global float4 *v)
{
    int gid = get_global_id(0);
    v[gid / 2].x = gid;
}
