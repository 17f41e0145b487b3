// A line that ends in the id of a finding must get it, and no other line may get any.
// That only some work-items read a value does not make it differ between them.
#define GID get_global_id(0)
#define LID get_local_id(0)
#define WAIT barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { int rounds; int mode; } settings;

void helper(__global int *io, int count) { if (LID == 0) io[0] = count; if (count > 1) WAIT; }

__kernel void readers(__global int *io, int a, int b, uchar c, long d, int e, float f, settings s) {
    if (LID == 0) io[0] = a;
    if (a) WAIT;
    if (LID < 4) io[1] = b; else io[2] = b;
    for (int i = 0; i < b; i++) WAIT;
    io[3] = io[GID] > 0 ? c : 0;
    if (c == 3) WAIT;
    for (int i = LID; i < 64; i += get_local_size(0)) io[i] = d;
    if (d > 4) WAIT;
    int loaded = io[4], converted = f;
    switch (LID) { case 0: io[5] = loaded; break; case 1: io[6] = converted; }
    if (loaded || converted) WAIT;
    if (LID & 1) io[7] = s.rounds; else io[8] = s.rounds;
    if (s.rounds) WAIT;
    settings own;
    own.mode = f * e;
    if (LID == 0) io[9] = own.mode;
    if (own.mode) WAIT;
    helper(io, io[10]);
    int left = io[11];
    while (left > 0) { if (LID == 0) io[12] = left; WAIT; left /= 3; }
}

__kernel void writers(__global int *io, int a, int b, int c, settings s) {
    if (LID == 0) a = b;
    if (a) WAIT; // divergent-barrier
    int copy = 0;
    if (LID == 0) copy = c;
    if (copy) WAIT; // divergent-barrier
    io[0] = s.rounds;
    if (LID < 8) s.rounds = 1;
    if (s.rounds) WAIT; // divergent-barrier
    int maybe;
    if (c) maybe = LID;
    if (c && maybe) WAIT; // divergent-barrier
}
