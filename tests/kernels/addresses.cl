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
    uchar text[32], other[32];
    __local uchar shared[32];
    uint words[8];
    io[0] = careful(text) + careful(text + 1) + careful((uchar *)words + 2) + through_helper(text + 3);
    io[1] = inverted(text) + too_weak(text);
    if (LOW(text, 15) == 0) io[2] = WORD(text + 4) + (*(uint4 *)text).x;
    if (LOW(text, 3) == 0) io[3] = WORD(text + 1); // misaligned-access
    if (LOW(text, 3) == 0) io[4] = WORD(other); // misaligned-access
    if (LOW((size_t)text | (size_t)other, 3) == 0) io[5] = WORD(text) + WORD(other);
    if (LOW(text, 1)) io[6] = *(ushort *)(text + 1);
    if ((uint)(size_t)shared % 4 == 0) io[7] = *(__local uint *)shared;
    if (LOW(bytes + 2, 3) == 0) io[8] = *(__global uint *)(bytes + 2);
    switch (LOW(text, 3)) { case 0: io[9] = WORD(text); break; case 3: io[9] = WORD(text + 1); }
    bool is_wide = LOW(text, 7) == 0 && n > 8;
    if (is_wide) io[10] = *(ulong *)text;
    io[11] = WORD(text + (-(size_t)text & 3));
    const uchar *p = text;
    while (LOW(p, 3)) p++;
    io[12] = WORD(p);
    for (p = other; other + 32 - p >= 4; p += 4) io[13] += WORD(p); // misaligned-access
    io[14] = WORD(text); // misaligned-access
}
