// Races between groups, one for each fix.

// Launch: {"kernel": "written_for_another_group", "global": [128], "local": [64], "args": [{"buffer": 512}, {"buffer": 512}]}
__kernel void written_for_another_group(__global int *tmp, __global int *out)
{
    int gid = get_global_id(0);
    tmp[gid] = gid;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[gid] = tmp[(gid + 1) % 128];
}

// Launch: {"kernel": "in_place", "global": [64], "local": [16], "args": [{"buffer": 264}, {"buffer": 264}]}
__kernel void in_place(__global float *u, __global float *next)
{
    int gid = get_global_id(0);
    u[gid + 1] = 0.5f * (u[gid] + u[gid + 2]);
}

// Launch: {"kernel": "reset_in_the_kernel", "global": [64], "local": [32], "args": [{"buffer": 4}]}
__kernel void reset_in_the_kernel(__global int *hits)
{
    int gid = get_global_id(0);
    if (gid == 0) *hits = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(hits);
}

// Launch: {"kernel": "plain_test_before_atomic", "global": [64], "local": [32], "args": [{"buffer": 4}, {"int": 100}]}
__kernel void plain_test_before_atomic(__global int *used, int room)
{
    int lid = get_local_id(0);
    if (*used < room && lid == 0)
        atomic_inc(used);
}

// Launch: {"kernel": "float_update", "global": [128], "local": [32], "args": [{"buffer": 512}, {"buffer": 16}]}
__kernel void float_update(__global const float *in, __global float *total)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    if (lid == 0) total[0] += in[gid] + 1;
}

// Launch: {"kernel": "local_id_for_global", "global": [128], "local": [64], "args": [{"buffer": 512}]}
__kernel void local_id_for_global(__global int *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    out[lid] = gid;
}
