// Accesses outside their objects, one for each cause that a fix can name.

// Launch: {"kernel": "one_guard_cures_three_lines", "global": [128], "local": [64], "args": [{"buffer": 400}, {"buffer": 400}, {"int": 100}]}
__kernel void one_guard_cures_three_lines(__global const float *x, __global float *y, int n)
{
    int gid = get_global_id(0);
    float v = x[gid];
    float w = y[gid];
    y[gid] = 2 * v + w;
}

// Launch: {"kernel": "guard_without_return", "global": [128], "local": [64], "args": [{"buffer": 400}, {"int": 100}]}
__kernel void guard_without_return(__global float *out, int n)
{
    int gid = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = 1;
}

// Launch: {"kernel": "test_lets_one_through", "global": [64], "local": [32], "args": [{"buffer": 256}, {"buffer": 256}, {"int": 64}]}
__kernel void test_lets_one_through(__global const float *a, __global float *d, int n)
{
    int gid = get_global_id(0);
    if (gid < n)
        d[gid] = a[gid + 1] - a[gid];
}

// Launch: {"kernel": "rows_unguarded", "global": [32, 16], "local": [8, 8], "args": [{"buffer": 1200}, {"int": 30}, {"int": 10}]}
__kernel void rows_unguarded(__global float *img, int w, int h)
{
    int gid = get_global_id(0);
    int y = get_global_id(1);
    if (gid >= w) return;
    img[y * w + gid] = y;
}

// Launch: {"kernel": "width_for_height", "global": [16, 8], "local": [8, 8], "args": [{"buffer": 512}, {"buffer": 512}, {"int": 16}, {"int": 8}]}
__kernel void width_for_height(__global const float *in, __global float *out, int w, int h)
{
    int gid = get_global_id(0);
    int y = get_global_id(1);
    out[gid * w + y] = in[y * w + gid];
}

// Launch: {"kernel": "last_has_no_neighbour", "global": [8], "local": [8], "args": [{"buffer": 32, "data": {"int": [0, 1, 2, 3, 4, 5, 6, 7]}}, {"buffer": 64}, {"buffer": 32}, {"int": 8}]}
__kernel void last_has_no_neighbour(__global const int *rowptr, __global const float *val, __global float *y, int rows)
{
    int gid = get_global_id(0);
    float s = 0;
    int end = rowptr[gid + 1];
    for (int j = rowptr[gid]; j < end; j++) s += val[j];
    y[gid] = s;
}

// Launch: {"kernel": "no_count_to_test", "global": [128], "local": [64], "args": [{"buffer": 400}]}
__kernel void no_count_to_test(__global float *out)
{
    int gid = get_global_id(0);
    out[gid] = 1;
}

// Launch: {"kernel": "before_the_start", "global": [64], "local": [64], "args": [{"buffer": 256}, {"buffer": 256}]}
__kernel void before_the_start(__global const float *a, __global float *d)
{
    int gid = get_global_id(0);
    d[gid] = a[gid] - a[gid - 1];
}

// Launch: {"kernel": "unsigned_wraps", "global": [64], "local": [64], "args": [{"buffer": 256}, {"buffer": 256}]}
__kernel void unsigned_wraps(__global const float *a, __global float *d)
{
    int gid = get_global_id(0);
    uint i = gid;
    if (i - 1 >= 0)
        d[i] = a[i - 1];
}

// Launch: {"kernel": "packed_triples", "global": [8], "local": [8], "args": [{"buffer": 96}, {"buffer": 32}]}
__kernel void packed_triples(__global const float3 *rgb, __global float *grey)
{
    int gid = get_global_id(0);
    float3 colour = rgb[gid];
    grey[gid] = colour.y;
}

typedef struct { float4 position; int id; } particle;
// Launch: {"kernel": "other_struct_layout", "global": [6], "local": [6], "args": [{"buffer": 120}, {"buffer": 24}]}
__kernel void other_struct_layout(__global const particle *p, __global int *ids)
{
    int gid = get_global_id(0);
    ids[gid] = p[gid].id;
}

// Launch: {"kernel": "pitch_in_bytes", "global": [4, 4], "local": [4, 4], "args": [{"buffer": 128}, {"int": 32}]}
__kernel void pitch_in_bytes(__global float *plane, int pitch)
{
    int gid = get_global_id(0);
    plane[get_global_id(1) * pitch + gid] = 1;
}

// Launch: {"kernel": "partial_last_vector", "global": [32], "local": [32], "args": [{"buffer": 500}, {"int": 125}]}
__kernel void partial_last_vector(__global float *out, int n)
{
    int gid = get_global_id(0);
    if (gid * 4 < n)
        vstore4((float4)(1), gid, out);
}

// Launch: {"kernel": "vector_offset_in_elements", "global": [16], "local": [16], "args": [{"buffer": 256}, {"buffer": 64}]}
__kernel void vector_offset_in_elements(__global const float *in, __global float *out)
{
    int gid = get_global_id(0);
    float4 v = vload4(gid * 4, in);
    out[gid] = v.x + v.w;
}

// Launch: {"kernel": "group_too_large", "global": [128], "local": [128], "args": [{"buffer": 512}]}
__kernel void group_too_large(__global float *io)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local float t[64];
    t[lid] = io[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    io[gid] = t[get_local_size(0) - 1 - lid];
}

// Launch: {"kernel": "sized_in_elements", "global": [64], "local": [64], "args": [{"buffer": 256}, {"local": 64}]}
__kernel void sized_in_elements(__global float *io, __local float *t)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    t[lid] = io[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    io[gid] = t[63 - lid];
}

// Launch: {"kernel": "count_too_large", "global": [4], "local": [4], "args": [{"buffer": 16}, {"int": 10}]}
__kernel void count_too_large(__global int *out, int depth)
{
    int gid = get_global_id(0);
    int stack[8]; int top = 0;
    for (int d = 0; d < depth; d++)
        stack[top++] = d;
    int s = 0;
    while (top > 0)
        s += stack[--top];
    out[gid] = s;
}

// Launch: {"kernel": "last_stride_unguarded", "global": [32], "local": [32], "args": [{"buffer": 400}, {"int": 100}]}
__kernel void last_stride_unguarded(__global int *a, int n)
{
    int gid = get_global_id(0);
    for (int base = 0; base < n; base += get_global_size(0))
        a[base + gid] = 0;
}

// Launch: {"kernel": "counted_from_the_parent", "global": [32], "local": [32], "storages": [{"size": 1024}], "args": [{"buffer": 128, "storage": 0, "origin": 128}, {"int": 128}]}
__kernel void counted_from_the_parent(__global int *part, int origin)
{
    int gid = get_global_id(0);
    part[gid + origin / 4] = 1;
}

// Launch: {"kernel": "global_offset", "global": [64], "local": [32], "offset": [32], "args": [{"buffer": 256}]}
__kernel void global_offset(__global int *out)
{
    int gid = get_global_id(0);
    out[gid] = 1;
}

// Launch: {"kernel": "one_for_each_group", "global": [256], "local": [64], "args": [{"buffer": 1024}, {"buffer": 16}]}
__kernel void one_for_each_group(__global const float *in, __global float *partial)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    if (lid == 0) partial[gid] = in[gid];
}

// Launch: {"kernel": "copy_too_long", "global": [128], "local": [64], "args": [{"buffer": 400}, {"buffer": 512}, {"int": 100}]}
__kernel void copy_too_long(__global const float *in, __global float *out, int n)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local float t[64];
    int count = 64;
    event_t e = async_work_group_copy(t, in + get_group_id(0) * 64, count, 0);
    wait_group_events(1, &e);
    if (gid < n) out[gid] = t[lid];
}

// Launch: {"kernel": "copy_counted_in_bytes", "global": [16], "local": [16], "args": [{"buffer": 1024}, {"buffer": 64}]}
__kernel void copy_counted_in_bytes(__global const float *in, __global float *out)
{
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    __local float t[16];
    event_t e = async_work_group_copy(t, in, sizeof(t), 0);
    wait_group_events(1, &e);
    out[gid] = t[lid];
}

typedef struct { uchar buf[64]; uint used; } ctx_t;
void pad(uchar *b, int at) {
    b[at] = 0x80;
}
// Launch: {"kernel": "field_in_helper", "global": [4], "local": [4], "args": [{"buffer": 16}, {"int": 64}]}
__kernel void field_in_helper(__global uint *out, int len)
{
    int gid = get_global_id(0);
    ctx_t c = {{0}, 0};
    pad(c.buf, len);
    out[gid] = c.used;
}

// Launch: {"kernel": "row_of_array", "global": [4], "local": [4], "args": [{"buffer": 16}, {"int": 4}]}
__kernel void row_of_array(__global float *out, int n)
{
    int gid = get_global_id(0);
    float m[4][4] = {{0}};
    for (int j = 0; j <= n; j++)
        m[1][j] = j;
    out[gid] = m[2][0];
}

// Launch: {"kernel": "null_argument", "global": [16], "local": [16], "args": [{"buffer": 64}, {"buffer": null}]}
__kernel void null_argument(__global float *out, __global const float *bias)
{
    int gid = get_global_id(0);
    out[gid] = bias[gid];
}

__global int *find(__global int *t, int key) {
    for (int i = 0; i < 8; i++) if (t[i] == key) return t + i;
    return 0;
}
// Launch: {"kernel": "null_result", "global": [16], "local": [16], "args": [{"buffer": 64}]}
__kernel void null_result(__global int *t)
{
    int gid = get_global_id(0);
    __global int *p = find(t, gid);
    if (*p == 99) t[15] = 0;
}

// Launch: {"kernel": "outside_the_image", "global": [16, 16], "local": [8, 8], "args": [{"image": "2d", "order": "CL_RGBA", "type": "CL_FLOAT", "width": 12, "height": 12}]}
__kernel void outside_the_image(write_only image2d_t dst)
{
    int gid = get_global_id(0);
    write_imagef(dst, (int2)(gid, get_global_id(1)), (float4)(1));
}

// Launch: {"kernel": "no_race_from_made_up_zeros", "global": [8], "local": [8], "args": [{"buffer": 32, "data": {"int": [0, 1, 2, 3, 4, 5, 6, 7]}}, {"buffer": 32}, {"int": 8}]}
__kernel void no_race_from_made_up_zeros(__global const int *perm, __global int *out, int n)
{
    int gid = get_global_id(0);
    int to = perm[gid + 4];
    out[to] = gid;
}

typedef struct { int first[4]; int second[4]; } halves;
// Launch: {"kernel": "first_field_in_local_memory", "global": [4], "local": [4], "args": [{"int": 1}]}
__kernel void first_field_in_local_memory(int shift)
{
    __local halves both;
    both.first[get_local_id(0) + shift] = 1;
}

// Launch: {"kernel": "over_both_ends", "global": [1], "local": [1], "args": [{"buffer": 8}, {"buffer": 16}]}
__kernel void over_both_ends(__global const float *in, __global float4 *out)
{
    *out = vload4(0, in - 1);
}
