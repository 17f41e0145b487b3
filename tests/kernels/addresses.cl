// A line that ends in the id of a finding must get it, and no other line may get any.
// Kernels that look at an address before they use it.
#define LOW(p, mask) ((size_t)(p) & (mask))
#define WORD(p) (*(const uint *)(p))

bool is_aligned(const void *p, uint to) { return (uintptr_t)p % to == 0; }
uint careful(const uchar *p) { return LOW(p, 3) ? p[0] : WORD(p); }
uint through_helper(const uchar *p) { if (!is_aligned(p, 4)) return p[0]; return WORD(p); }
uint inverted(const uchar *p) { return LOW(p, 3) ? WORD(p) : p[0]; } // misaligned-access
uint too_weak(const uchar *p) { return LOW(p, 1) ? p[0] : WORD(p); } // misaligned-access

__kernel void tested(__global uint *io, __global uchar *bytes, uint n) {
    uchar frame[32], other[32];
    __local uchar shared[32];
    uint words[8];
    io[0] = careful(frame) + careful(frame + 1) + careful((uchar *)words + 2) + through_helper(frame + 3);
    io[1] = inverted(frame) + too_weak(frame);
    if (LOW(frame, 15) == 0) io[2] = WORD(frame + 4) + (*(uint4 *)frame).x;
    if (LOW(frame, 3) == 0) io[3] = WORD(frame + 1); // misaligned-access
    if (LOW(frame, 3) == 0) io[4] = WORD(other); // misaligned-access
    if (LOW((size_t)frame | (size_t)other, 3) == 0) io[5] = WORD(frame) + WORD(other);
    if (LOW(frame, 1)) io[6] = *(ushort *)(frame + 1);
    if ((uint)(size_t)shared % 4 == 0) io[7] = *(__local uint *)shared;
    if (LOW(bytes + 2, 3) == 0) io[8] = *(__global uint *)(bytes + 2);
    switch (LOW(frame, 3)) { case 0: io[9] = WORD(frame); break; case 3: io[9] = WORD(frame + 1); }
    bool is_wide = LOW(frame, 7) == 0 && n > 8;
    if (is_wide) io[10] = *(ulong *)frame;
    io[11] = WORD(frame + (-(size_t)frame & 3));
    const uchar *p = frame;
    while (LOW(p, 3)) p++;
    io[12] = WORD(p);
    for (p = other; other + 32 - p >= 4; p += 4) io[13] += WORD(p); // misaligned-access
    io[14] = WORD(frame); // misaligned-access
}

__kernel void another_object(__global uint *io, __global uchar *bytes) {
    uint words[8];
    __local uint shared[8];
    const uchar *odd = (uchar *)words + 1;
    if ((size_t)io != 0) io[0] = WORD(odd); // misaligned-access
    if ((size_t)io / 8 % 2) io[1] = WORD(odd); // misaligned-access
    if ((size_t)shared / 8 % 2) io[2] = WORD(odd); // misaligned-access
    if ((size_t)io >> 4 & 1) io[3] = *(__global uint *)(bytes + get_global_id(0) * 3); // misaligned-access
    if ((size_t)odd << 30 == 0) io[4] = WORD(odd);
}
