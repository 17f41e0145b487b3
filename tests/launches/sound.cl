// Correct kernels that look faulty.

// Launch: {"kernel": "float_add_by_swap", "global": [128], "local": [32], "args": [{"buffer": 4}]}
__kernel void float_add_by_swap(volatile __global float *sum)
{
    union { uint u; float f; } old, new;
    do { old.f = *sum; new.f = old.f + 1; } while (atomic_cmpxchg((volatile __global uint *)sum, old.u, new.u) != old.u);
}

void add(volatile __local float *p, float v) {
    uint seen = as_uint(*p), old;
    do { old = seen; seen = atomic_cmpxchg((volatile __local uint *)p, old, as_uint(as_float(old) + v)); } while (seen != old);
}
// Launch: {"kernel": "float_add_in_helper", "global": [32], "local": [32], "args": [{"buffer": 4}]}
__kernel void float_add_in_helper(__global float *out)
{
    int lid = get_local_id(0);
    __local float s;
    if (!lid) s = 0;
    barrier(CLK_LOCAL_MEM_FENCE); add(&s, lid); barrier(CLK_LOCAL_MEM_FENCE);
    if (!lid) *out = s;
}

// Launch: {"kernel": "spin_lock", "global": [128], "local": [32], "args": [{"buffer": 4}, {"buffer": 4}]}
__kernel void spin_lock(volatile __global int *lock, __global int *sum)
{
    int lid = get_local_id(0);
    if (lid == 0) {
        while (atomic_cmpxchg(lock, 0, 1) != 0) {}
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        *sum += 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }
}

// Launch: {"kernel": "last_group_sums", "global": [128], "local": [32], "args": [{"buffer": 16}, {"buffer": 4}, {"buffer": 4}]}
__kernel void last_group_sums(__global int *partial, __global uint *done, __global int *out)
{
    int lid = get_local_id(0);
    __local int last;
    if (lid == 0) { partial[get_group_id(0)] = get_group_id(0); mem_fence(CLK_GLOBAL_MEM_FENCE); last = atomic_inc(done) == get_num_groups(0) - 1; }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (last && lid < 4) atomic_add(out, partial[lid]);
}

// Launch: {"kernel": "rows_through_one_pointer", "global": [4], "local": [4], "args": [{"buffer": 16}]}
__kernel void rows_through_one_pointer(__global float *out)
{
    int gid = get_global_id(0);
    float m[3][3]; float *p = &m[0][0];
    for (int i = 0; i < 9; i++) p[i] = i;
    out[gid] = m[2][2];
}

typedef struct { char c; double d; short s; } rec;
// Launch: {"kernel": "padding_is_copied", "global": [8], "local": [8], "args": [{"buffer": 192}]}
__kernel void padding_is_copied(__global rec *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local rec t[8]; rec r; r.c = 1; r.d = 2; r.s = 3;
    t[lid] = r; barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = t[7 - lid];
}

// Launch: {"kernel": "vector_of_three", "global": [8], "local": [8], "args": [{"buffer": 128}, {"buffer": 96}]}
__kernel void vector_of_three(__global float3 *a, __global float *b)
{
    int gid = get_global_id(0);
    float3 v; v.x = 1; v.y = 2; v.z = 3;
    a[gid] = v; vstore3(normalize(cross(v, v + 1)), gid, b);
}

typedef struct { int kind; union { int i; long l; } u; } val;
// Launch: {"kernel": "small_member_of_union", "global": [8], "local": [8], "args": [{"buffer": 128}]}
__kernel void small_member_of_union(__global val *out)
{
    int gid = get_global_id(0);
    val v; v.kind = 0; v.u.i = gid;
    out[gid] = v;
}

typedef struct { int a, b; float rest[4]; } st;
// Launch: {"kernel": "partly_set_struct", "global": [8], "local": [8], "args": [{"buffer": 32}]}
__kernel void partly_set_struct(__global int *out)
{
    int gid = get_global_id(0);
    st x, y; x.a = gid; y = x;
    out[gid] = y.a;
}

// Launch: {"kernel": "unset_value_unused", "global": [32], "local": [32], "args": [{"buffer": 128}, {"buffer": 128}, {"int": 20}]}
__kernel void unset_value_unused(__global const int *in, __global int *out, int n)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local int t[32];
    if (lid < n) t[lid] = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    int v = t[lid] * 2;
    if (lid < n) out[gid] = v;
}

// Launch: {"kernel": "return_that_none_takes", "global": [64], "local": [32], "args": [{"buffer": 256}, {"int": 64}]}
__kernel void return_that_none_takes(__global int *io, int n)
{
    int gid = get_global_id(0);
    if (gid >= n) return;
    barrier(CLK_LOCAL_MEM_FENCE);
    io[gid] = 1;
}

// Launch: {"kernel": "mask_that_data_keeps_to", "global": [8], "local": [8], "args": [{"buffer": 32, "data": {"int": [0, 1, 2, 3, 4, 5, 6, 7]}}]}
__kernel void mask_that_data_keeps_to(__global int *io)
{
    int gid = get_global_id(0);
    int t[8] = {0};
    io[gid] = t[io[gid] & 15];
}
