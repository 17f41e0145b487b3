// A line that ends in the id of a finding must get it, and no other line may get any.
#define GID get_global_id(0)
#define LID get_local_id(0)
#define GROUP(n) __attribute__((reqd_work_group_size(n, 1, 1)))
typedef struct { uint head[4]; uint length; uint tail[4]; } packet;
typedef struct { uint *words; uint used; } writer;
typedef struct { float x[2]; float y; } point;
__constant uchar order[4] = {0, 2, 4, 1};
__constant uint boxes[128] = {1};

uint last(const uint *words, int count) { return words[count]; } // out-of-bounds
uint previous(const uint *words, int count) { return words[count - 1]; }
void put(writer *w, uint value) { w->words[w->used++] = value; } // out-of-bounds
void put_safely(writer *w, uint value) { if (w->used < 2) w->words[w->used++] = value; }
void pad(uint *words, uint length) { switch (length) { case 1: words[1] = 1; break; case 9: words[9] = 1; break; } }
int wrap(int index) { return index % 9; }
uint peek(packet p) { return p.head[4]; } // out-of-bounds

__kernel void loops(__global uint *io, uint n) {
    uint a[8], big[5000];
    for (int i = 0; i < 8; i++) a[i] = io[i];
    for (int i = 7; i >= 0; i--) io[i] = a[i - 1]; // out-of-bounds
    for (int i = 7; i > 0; i--) io[i] = a[i - 1];
    for (int i = 0; i <= 5000; i++) big[i] = 0; // out-of-bounds
    for (int i = 0; i < 5000; i += 3) big[i + 1] = 0;
    for (int i = 0; i < 5000; i += 3) big[i + 2] = 0; // out-of-bounds
    for (int i = 0; i < 4999; i++) if (i % 2 == 0) big[i + 1] = 0;
    for (uint i = 0; i < n; i++) a[i] = 0;
    for (uint i = 0; i < n; i++) io[i] = a[i - 1]; // out-of-bounds
    for (uint i = 0; i < n && i < 8; i++) a[i] = 0;
    for (uint i = 0; i < 64; i++) { if (i >= n) break; a[i] = 0; }
    for (uint i = 0; i < min(n, 8u); i++) a[i] = 0;
    for (uint s = 1; s <= 8; s <<= 1) a[s] = 0; // out-of-bounds
    for (uint *p = a; p <= a + 8; p++) *p = 0; // out-of-bounds
    for (uint *p = a; p != a + 8; p++) *p = 0;
    int k = 0;
    do a[k] = 1; while (++k < 9); // out-of-bounds
    for (int i = 0; i < 8; i++) for (int j = 0; i + j < 8; j++) a[i + j] = 0;
    for (int i = 0; i < 4; i++) for (int j = 0; j < 3; j++) a[i * 2 + j] = 0; // out-of-bounds
    for (int i = 0; i < 100; i++) for (int j = 0; j < 100; j++) if (i + j < 8) a[i + j] = 0;
}

__kernel void data(__global uint *io, __global uchar *bytes, uint n, int m) {
    uint a[16], x = io[GID];
    io[0] = a[x] + a[bytes[0]] + a[x & 15] + a[x % 16] + a[x >> 28] + a[(x >> 4) & 15] + a[x & 12];
    io[1] = a[x & 31]; // out-of-bounds
    io[2] = a[GID % 17]; // out-of-bounds
    io[3] = boxes[x >> 24]; // out-of-bounds
    io[4] = a[(x & 15) + 1]; // out-of-bounds
    if (x <= 16) io[5] = a[x]; // out-of-bounds
    if (x < 16) io[6] = a[x] + a[x & 31] + a[15 - x];
    io[7] = a[clamp(m, 0, 16)]; // out-of-bounds
    io[8] = a[clamp(m, 0, 15)] + a[min(x, 15u)] + a[x < 16 ? x : 0];
    uint y = x & 31;
    if (y < 16) io[9] = a[y];
    if (x < 16) io[10] = a[y];
    if (y < n) io[11] = a[y];
    if ((x & 16) == 0) io[12] = a[y];
    io[13] = a[(y + 1) / 4 * 2 - (y > 27 ? 2 : 0)] + a[y - (y & 16)];
    uint z = x;
    if (z > 16) z = 16;
    io[14] = a[z]; // out-of-bounds
    uint w = x & 15;
    if (w != 15) io[15] = a[w + 1];
    if (w) io[16] = a[w - 1];
    if (m >= -1 && m < 16) io[17] = a[m]; // out-of-bounds
    if (n) io[18] = a[16]; // out-of-bounds
    uint b[8];
    io[19] = b[wrap(x & 255)]; // out-of-bounds
    for (int i = 0; i < 4; i++) io[20] += ((uint *)&x)[order[i] / 4]; // out-of-bounds
}

__kernel void structs(__global uint *io, __global packet *packets, uint n) {
    packet p, all[2];
    uint two[2], grid[3][4];
    for (int i = 0; i < 9; i++) ((uint *)&p)[i] = 0;
    p.head[4] = 1; // out-of-bounds
    io[0] = last(p.head, 4) + previous(p.head, 4) + peek(p);
    io[1] = p.tail[-1]; // out-of-bounds
    for (int i = 0; i <= 2; i++) all[i].length = 0; // out-of-bounds
    all[n & 1] = p;
    io[2] = packets[GID].head[4]; // out-of-bounds
    io[3] = packets[GID].tail[40];
    for (int i = 0; i < 4; i++) io[4] += grid[i][2]; // out-of-bounds
    for (int i = 0; i <= 4; i++) io[5] += grid[1][i]; // out-of-bounds
    for (int i = 0; i < 12; i++) (&grid[0][0])[i] = 0;
    writer w = {two, 0}, v = {two, 0};
    for (int i = 0; i < 3; i++) { put(&w, i); put_safely(&v, i); }
    pad(two, n);
    *(packet *)two = p; // out-of-bounds
    point q;
    vstore3((float3)(1.0f), 0, q.x); // out-of-bounds
    ushort halves[6];
    vstore_half4((float4)(0.0f), 1, (half *)halves); // out-of-bounds
}

__kernel GROUP(64) void sized(__global uint *io, uint n) {
    __local uint tile[64], few[32];
    int lid = LID;
    tile[lid] = tile[63 - lid] + tile[lid ^ 1] + tile[GID % 64] + few[lid / 2] + tile[(lid + 1) & 63];
    io[0] = tile[lid - 1]; // out-of-bounds
    io[1] = lid > 0 ? tile[lid - 1] : 0;
    int right = lid < 63 ? lid + 1 : lid;
    io[2] = tile[right];
    if (lid < n) few[lid] = 0;
    if (GID < n) tile[lid + 1] = 0; // out-of-bounds
    if (lid <= 32) few[lid] = 0; // out-of-bounds
    for (int s = 32; s > 0; s /= 2) if (lid < s) tile[lid] += tile[lid + s];
    for (int s = 64; s > 0; s /= 2) if (lid < s) tile[lid] += tile[lid + s]; // out-of-bounds
    for (int i = lid; i < 32; i += get_local_size(0)) few[i] = 0;
    atomic_inc(&few[lid]); // out-of-bounds
    event_t done = async_work_group_copy(few, io, 64, 0); // out-of-bounds
    wait_group_events(1, &done);
}

__kernel __attribute__((reqd_work_group_size(8, 4, 1))) void plane(__global uint *io) {
    __local uint tile[4][8];
    tile[get_local_id(1)][get_local_id(0)] = 0;
    tile[get_local_id(0)][get_local_id(1)] = 0; // out-of-bounds
}

__kernel void unsized(__global uint *io) {
    __local uint tile[64];
    tile[LID] = tile[63 - LID] + tile[LID + 1];
    io[0] = tile[LID - 1]; // out-of-bounds
    if (LID > 0) io[1] = tile[LID - 1];
    for (uint i = LID; i < 64; i += get_local_size(0)) tile[i] = 0;
    for (uint i = LID; i <= 64; i += get_local_size(0)) tile[i] = 0; // out-of-bounds
}

__kernel void blocks(__global uint *io, int length) {
    uint one_block[16] = {0};
    for (int done = 0, word = 0; done < length - 64; done += 64, word += 16) io[0] += one_block[word];
    uint masked = io[2] & 31;
    for (uint i = 0; i < masked; i++) io[1] += one_block[i]; // out-of-bounds
}

typedef struct { int kind; } base;
typedef struct { base first; int pair[2]; } derived;
int second_of(base *any) { return ((derived *)any)->pair[1]; }

__kernel void cast_from_a_field(__global int *out) {
    derived whole = {{1}, {2, 3}};
    out[0] = second_of(&whole.first);
    out[1] = ((derived *)whole.pair)->pair[1]; // out-of-bounds
}
