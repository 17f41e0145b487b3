// Calls that a group must make as one.

// Launch: {"kernel": "early_return", "global": [128], "local": [64], "args": [{"buffer": 400}, {"int": 100}]}
__kernel void early_return(__global int *io, int n)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int t[64];
    if (gid >= n) return;
    t[lid] = gid < n ? io[gid] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (gid < n) io[gid] = t[63 - lid];
}

// Launch: {"kernel": "different_trips", "global": [32], "local": [32], "args": [{"buffer": 400}, {"buffer": 128}, {"int": 100}]}
__kernel void different_trips(__global const int *in, __global int *out, int n)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int t[32]; int s = 0;
    for (int i = lid; i < n; i += 32) {
        t[lid] = in[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        s += t[0];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[gid] = s;
}

void take_step(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}
// Launch: {"kernel": "different_trips_around_a_call", "global": [16], "local": [16], "args": [{"buffer": 64, "data": {"int": [1, 2]}}]}
__kernel void different_trips_around_a_call(__global int *io)
{
    int gid = get_global_id(0);
    int left = io[gid];
    while (left-- > 0) take_step();
}

// Launch: {"kernel": "branch_within_a_loop", "global": [32], "local": [32], "args": [{"buffer": 128}]}
__kernel void branch_within_a_loop(__global int *io)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int s[32];
    s[lid] = io[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 16; d; d /= 2) {
        if (lid < d) {
            s[lid] += s[lid + d];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    if (lid == 0) io[0] = s[0];
}

// Launch: {"kernel": "different_arguments", "global": [16], "local": [16], "args": [{"buffer": 128}, {"buffer": 64}]}
__kernel void different_arguments(__global const int *in, __global int *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int t[16];
    event_t e = async_work_group_copy(t, in + gid, 16, 0);
    wait_group_events(1, &e);
    out[gid] = t[lid];
}
