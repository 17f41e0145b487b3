// A line that ends in the id of a finding must get it, and no other line may get any.
#define GID get_global_id(0)
typedef struct { uchar tag; uchar key[15]; ulong sum; } record;
typedef struct __attribute__((packed)) { uchar tag; uint value; } tight;

void stamp(uchar *to, uint value) {
    *(uint16 *)to = value; // misaligned-access out-of-bounds
}

__kernel void buffers(__global uchar *bytes, __global float *floats, __global tight *packed, uint n) {
    floats[0] = *(__global uint *)(bytes + GID * 6); // misaligned-access
    floats[1] = *(__global ushort *)(bytes + GID * 6) + *(__global uint *)(bytes + n) + packed[GID].value;
    floats[2] = *(__global uint *)(bytes + n * 4 + 2); // misaligned-access
    floats[3] = *(__global uint *)(bytes + (n & ~3u)) + *(__global uint *)(bytes + (n << 2 | 0));
    if (GID % 2 == 0) floats[4] = *(__global uint *)(bytes + GID * 6);
    if (GID < n) *(__global float4 *)(floats + GID * 3) = 0; // misaligned-access
    vstore4((float4)(0), 0, floats + GID * 3);
    for (uint i = 0; i < n; i++) floats[5] += (*(__global float2 *)(floats + i)).x; // misaligned-access
    for (uint i = 0; i < n; i += 2) floats[6] += (*(__global float2 *)(floats + i)).x;
    floats[7] = vload4(0, (__global uint *)(bytes + 1)).x; // misaligned-access
    atomic_inc((__global int *)(bytes + 2)); // misaligned-access
    for (uint i = 0; i < n; i++) if (((size_t)(bytes + i) & 3) == 0) floats[8] = *(__global uint *)(bytes + i);
}

__kernel void objects(__global uint *io) {
    record r;
    uchar lucky[16], sure[16] __attribute__((aligned(8)));
    io[0] = *(uint *)r.key; // misaligned-access
    io[1] = *(uint *)(r.key + 3);
    io[2] = *(ulong *)lucky; // misaligned-access
    io[3] = *(ulong *)(sure + 8);
    stamp(r.key, io[4]);
    io[5] = *(uint *)(sure + 1); // clscope: allow(misaligned-access)
    // clscope: allow(out-of-bounds, misaligned-access)
    io[6] = *(uint *)(sure + 15);
}
