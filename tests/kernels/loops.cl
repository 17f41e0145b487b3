// A line that ends in the id of a finding must get it, and no other line may get any.
// Loops whose bound is computed: each one that just fits, and then one that does not.
int at_most(int value, int limit) { if (value > limit) return limit; return value; }

__kernel void computed(__global int *io, int n, uint u, uchar c) {
    int a[8];
    for (int i = 0; i < min(n, 8); i++) a[i] = 0;
    for (int i = 0; i < min(n, 9); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < (n < 8 ? n : 8); i++) a[i] = 0;
    for (int i = 0; i < (n < 9 ? n : 9); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < (n > 8 ? 8 : n); i++) a[i] = 0;
    for (int i = 0; i < (n > 9 ? 9 : n); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < clamp(n, 1, 8); i++) a[i] = 0;
    for (int i = 0; i < clamp(n, 1, 9); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i <= (n & 7); i++) a[i] = 0;
    for (int i = 0; i <= (n & 15); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < n % 9; i++) a[i] = 0;
    for (int i = 0; i < n % 10; i++) a[i] = 0; // out-of-bounds
    for (uint i = 0; i < u % 9; i++) a[i] = 0;
    for (uint i = 0; i < u % 10; i++) a[i] = 0; // out-of-bounds
    for (uint i = 0; i <= u >> 29; i++) a[i] = 0;
    for (uint i = 0; i <= u >> 28; i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < n >> 28; i++) a[i] = 0;
    for (int i = 0; i < n >> 27; i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < 1 << (n & 3); i++) a[i] = 0;
    for (int i = 0; i < 1 << (n & 7); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < (io[0] & 7); i++) a[i] = 0;
    for (int i = 0; i < (io[0] & 15); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < at_most(n, 8); i++) a[i] = 0;
    for (int i = 0; i < at_most(n, 9); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; min(n, 8) > i; i += 2) a[i] = 0;
    for (int i = 0; min(n, 9) > i; i += 2) a[i] = 0; // out-of-bounds
    for (int i = 0; i != (n & 7); i++) a[i] = 0;
    for (int i = 0; i != (n & 15); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < n && i < 8; i++) a[i] = 0;
    for (int i = 0; i < n && i < 9; i++) a[i] = 0; // out-of-bounds
    for (uint i = 0; i < 8 && i < u; i++) a[i] = 0;
    for (uint i = 0; i < 9 && i < u; i++) a[i] = 0; // out-of-bounds
    for (uchar i = 0; i < (n & 7); i++) a[i] = 0;
    for (uchar i = 0; i < (n & 15); i++) a[i] = 0; // out-of-bounds
    for (short i = 0; i < min(n, 8); i += 1) a[i] = 0;
    for (short i = 0; i < min(n, 9); i += 1) a[i] = 0; // out-of-bounds
    for (int i = 0; i < min(c, (uchar)8); i++) a[i] = 0;
    for (int i = 0; i < min(c, (uchar)9); i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < (uchar)(n & 7); i++) a[i] = 0;
    for (int i = 0; i < (uchar)(n & 15); i++) a[i] = 0; // out-of-bounds
    for (int i = min(n, 8) - 1; i >= 0; i--) a[i] = 0;
    for (int i = min(n, 9) - 1; i >= 0; i--) a[i] = 0; // out-of-bounds
    for (uint i = u & 7; i-- > 0;) a[i] = 0;
    for (uint i = u & 15; i-- > 0;) a[i] = 0; // out-of-bounds
    for (int i = 0; i < min(n - 4, 8); i++) a[i] = 0;
    for (int i = 0; i < min(n - 4, 9); i++) a[i] = 0; // out-of-bounds
    for (long i = 0; i < min((long)n, 8L); i++) a[i] = 0;
    for (long i = 0; i < min((long)n, 9L); i++) a[i] = 0; // out-of-bounds
}

__kernel void other_shapes(__global int *io, int n) {
    int a[8], big[200], k = 0;
    do a[k] = 0; while (++k < min(n, 8));
    k = 0;
    do a[k] = 0; while (++k < min(n, 9)); // out-of-bounds
    k = 0;
    do big[k] = 0; while (++k < 200);
    k = 0;
    do big[k] = 0; while (++k <= 200); // out-of-bounds
    for (int i = 7; i > 7 - min(n, 8); i--) a[i] = 0;
    for (int i = 7; i > 7 - min(n, 9); i--) a[i] = 0; // out-of-bounds
    for (uchar i = 0; i < 200; i++) big[i] = 0;
    for (uchar i = 0; i < 201; i++) big[i] = 0; // out-of-bounds
    for (uchar i = 1; i != 0; i++) io[i] = 0;
    for (int *p = big; p != big + 200; p++) *p = 0;
    for (int *p = big; p != big + 201; p++) *p = 0; // out-of-bounds
    if (n & (1L << 63)) a[8] = 0; // out-of-bounds
}

__kernel void kept_inside(__global int *io, int n, int length) {
    int a[8];
    if (n <= 8) for (int i = 0; i < min(n, 16); i++) a[i] = 0;
    if (n < 8) for (int i = 0; i < 16 && i < n; i++) a[i] = 0;
    if (n * n <= 64) for (int i = 0; i < min(n, 16); i++) a[i] = 0;
    for (int i = 0; i < min(n, 16); i++) if (i < 8) a[i] = 0; else a[i - 8] = a[i / 2] + a[i & 7];
    for (int i = 0; i < min(n, 16); i++) { if (i == 8) break; a[i] = 0; }
    for (int i = 0; i < min(n, 16); i++) { a[i] = 0; if (i == 7) break; }
    for (int i = 0, count = 0; i < (n & 31); i++) { a[i] = 0; if (++count >= 8) break; }
    for (int i = 0; i < min(n, 16); i++) { a[i] = 0; if (i + 1 > 8) break; } // out-of-bounds
    for (int i = 0; i < min(n, 16); i++) { if (i > 8) break; a[i] = 0; } // out-of-bounds
    for (int i = 0; i < min(n, 16); i++) if (n <= 8) a[i] = 0;
    for (int i = 0; i < n && i < 16; i++) if (n <= 8) a[i] = 0;
    for (int i = 0; i < min(n, 16); i++) if (length) a[i] = 0; // out-of-bounds
    int start = n & 7;
    for (int i = 0; i < min(8 - start, length); i++) a[start + i] = 0;
    for (int i = start; i < min(start + length, 8); i++) a[i] = 0;
    for (int done = 0; done < length; done += 8) for (int i = 0; i < min(length - done, 8); i++) a[i] = 0;
    for (int i = 0; i < (n & 15); i++) a[(n & 15) - i > 7 ? 0 : (n & 15) - i] = 0;
    for (int i = 0; i < 64 && io[i] != 0; i++) a[i] = io[i];
}

__kernel void bound_from_a_variable(__global int *io, int n, uint u) {
    int a[6], rest = n & 31;
    for (int i = 0; i < rest / 5; i++) a[i] = 0;
    for (int i = 0; i < rest / 4; i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < (rest + 4) / 5; i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < min(n, 20) / 3; i++) a[i] = 0;
    for (int i = 0; i < min(n, 21) / 3; i++) a[i] = 0; // out-of-bounds
    for (int i = 0; i < rest / 4 && rest * rest < 700; i++) a[i] = 0;
    if (rest * rest < 700) for (int i = 0; i < rest / 4; i++) a[i] = 0;
    if (u <= 6) for (uint i = 0; i < min(u, 7u); i++) a[i] = 0;
    if (u <= 7) for (uint i = 0; i < min(u, 7u); i++) a[i] = 0; // out-of-bounds
    io[0] = a[((n & 7) - 1) / 2];
}

__kernel void two_lengths_that_fit_together(__global uint *io) {
    uchar line[32];
    uint indent = io[0] & 31, word = io[1] & 31;
    if (indent + word <= 32) for (uint i = 0; i < word; i++) line[indent + i] = 0;
    if (indent + word <= 33) for (uint i = 0; i < indent; i++) for (uint j = 0; j < word; j++) line[i + j] = 0;
    for (uint i = 0; i < word; i++) line[indent + i] = 0; // out-of-bounds
}

typedef struct { int kind; int count; } order;

__kernel void read_again(__global order *orders, __global int *io, order own) {
    int a[6], id = get_global_id(0), early = io[3] & 7;
    if (io[0] <= 6) for (int i = 0; i < min(io[0], 12); i++) a[i] = 0;
    if (io[1] <= 6) for (int i = 0; i < min(io[0], 12); i++) a[i] = 0; // out-of-bounds
    if (orders[id].count <= 6) for (int i = 0; i < min(orders[id].count, 12); i++) a[i] = 0;
    if (orders[id].kind <= 6) for (int i = 0; i < min(orders[id].count, 12); i++) a[i] = 0; // out-of-bounds
    if (own.count <= 6) for (int i = 0; i < min(own.count, 12); i++) a[i] = 0;
    for (int i = 0; i < min(io[2], 12); i++) if (io[2] <= 6) a[i] = 0;
    if ((uint)io[3] < 6) a[early] = a[io[3] & 7];
    for (int i = 0; (uint)io[i] < 6; i++) a[io[i] & 7] = 0;
    if (io[4] > 6) { io[4] = 0; a[io[4]] = 0; }
}
