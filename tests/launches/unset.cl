// Values that nothing has set, from each kind of object and to each use.

// Launch: {"kernel": "decides_a_branch", "global": [8], "local": [8], "args": [{"buffer": 32}, {"buffer": 32}]}
__kernel void decides_a_branch(__global const float *d, __global float *out)
{
    int gid = get_global_id(0);
    float least;
    for (int i = 0; i < 8; i++)
        if (d[i] < least) least = d[i];
    out[gid] = least;
}

// Launch: {"kernel": "decides_an_address", "global": [8], "local": [8], "args": [{"buffer": 32, "data": {"int": [0, 1, 2, 3, 4, 5, 6, 7]}}, {"buffer": 32}, {"int": 2}]}
__kernel void decides_an_address(__global const int *t, __global int *out, int mode)
{
    int gid = get_global_id(0);
    int at;
    if (mode == 0) at = gid; else if (mode == 1) at = 7 - gid;
    out[gid] = t[at];
}

float weight(int i) {
    if (i < 4) return 1;
    if (i > 4) return 2;
}
// Launch: {"kernel": "missing_return", "global": [8], "local": [8], "args": [{"buffer": 32}]}
__kernel void missing_return(__global float *out)
{
    int gid = get_global_id(0);
    out[gid] = weight(gid);
}

typedef struct { float t; int id; int depth; } ray;
int next(ray r) {
    return r.depth > 3 ? 0 : r.id;
}
// Launch: {"kernel": "field_in_helper", "global": [8], "local": [8], "args": [{"buffer": 32}]}
__kernel void field_in_helper(__global int *out)
{
    int gid = get_global_id(0);
    ray r; r.t = 0; r.id = gid;
    out[gid] = next(r);
}

// Launch: {"kernel": "element_of_vector", "global": [8], "local": [8], "args": [{"buffer": 128}]}
__kernel void element_of_vector(__global float4 *out)
{
    int gid = get_global_id(0);
    float4 p;
    p.xyz = (float3)(gid);
    out[gid] = p;
}

// Launch: {"kernel": "local_counter", "global": [32], "local": [32], "args": [{"buffer": 4}]}
__kernel void local_counter(__global int *out)
{
    int lid = get_local_id(0);
    __local int n;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&n);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid == 0) *out = n;
}

// Launch: {"kernel": "half_a_halo", "global": [32], "local": [32], "args": [{"buffer": 128}, {"buffer": 128}, {"local": 136}]}
__kernel void half_a_halo(__global const int *in, __global int *out, __local int *t)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    t[lid + 1] = in[gid];
    if (lid == 0) { t[0] = 0; }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = t[lid] + t[lid + 2];
}

// Launch: {"kernel": "group_too_small", "global": [48], "local": [48], "args": [{"buffer": 192}, {"buffer": 4}]}
__kernel void group_too_small(__global const int *in, __global int *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int s[64];
    s[lid] = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 32; d; d /= 2) {
        if (lid < d) s[lid] += s[lid + d];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0) *out = s[0];
}

// Launch: {"kernel": "new_buffer", "global": [8], "local": [8], "args": [{"buffer": 32, "unset": true}, {"buffer": 32, "data": {"int": [0, 1, 2, 3, 4, 5, 6, 7]}}]}
__kernel void new_buffer(__global int *acc, __global const int *in)
{
    int gid = get_global_id(0);
    acc[gid] += in[gid];
}
