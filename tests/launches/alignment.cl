// Offsets that only a launch shows to be misaligned.

// Launch: {"kernel": "shifted_vector", "global": [8], "local": [8], "args": [{"buffer": 256}, {"buffer": 32}, {"int": 2}]}
__kernel void shifted_vector(__global const float *in, __global float *out, int skip)
{
    int gid = get_global_id(0);
    float4 v = ((__global const float4 *)(in + skip))[gid];
    out[gid] = v.x;
}

// Launch: {"kernel": "one_cause_on_two_lines", "global": [4], "local": [4], "args": [{"buffer": 32}, {"local": 128}, {"int": 3}]}
__kernel void one_cause_on_two_lines(__global long *out, __local char *pool, int n)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local long *sums = (__local long *)(pool + n * 4);
    sums[lid] = lid;
    out[gid] = sums[lid];
}

// Launch: {"kernel": "atomic_on_halves", "global": [4], "local": [4], "args": [{"buffer": 64}, {"int": 2}]}
__kernel void atomic_on_halves(__global short *c, int step)
{
    int gid = get_global_id(0);
    atomic_inc((__global int *)(c + gid * step + 1));
}

// Launch: {"kernel": "aligned_halves", "global": [4], "local": [4], "args": [{"buffer": 128}, {"buffer": 16}, {"int": 1}]}
__kernel void aligned_halves(__global const half *h, __global float *out, int at)
{
    int gid = get_global_id(0);
    out[gid] = vloada_half4(gid, h + at).x;
}
