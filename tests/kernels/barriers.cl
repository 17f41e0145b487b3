// A line that ends in the id of a finding must get it, and no other line may get any.
#define GID get_global_id(0)
#define LID get_local_id(0)
#define WAIT barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP(n) __attribute__((reqd_work_group_size(n, 1, 1)))

void uneven(void) { WAIT; } // divergent-barrier
void even(void) { WAIT; }
bool is_leader(void) { return LID == 0; }
int sign_of(int x) { if (x < 0) return -1; return 1; }

__kernel void unsized(__global int *io, int n) {
    __local int flag;
    if (n > 0 || get_group_id(0) == 2 || io[0] || flag) even();
    if (is_leader()) uneven();
    if (LID == 0) flag = sign_of(io[GID]);
    WAIT;
    if (io[GID] > 0) WAIT; // divergent-barrier
    if ((float)io[GID] > 0.5f) WAIT; // divergent-barrier
    if (sign_of(io[GID]) > 0) WAIT; // divergent-barrier
    if (GID - LID < n || GID / get_local_size(0) == 1) WAIT;
    for (int i = LID; i < n; i += get_local_size(0)) WAIT; // divergent-barrier
    for (int s = get_local_size(0) / 2; s > 0; s >>= 1) { if (LID < s) io[LID] += io[LID + s]; WAIT; }
    for (int i = 0; i < n; i++) { if (io[GID] == i) continue; WAIT; } // divergent-barrier
    for (int i = 0; i < n; i++) { WAIT; if (io[GID] == i) break; } // divergent-barrier
    for (int i = 0; i < n; i++) { for (int j = 0; j < LID; j++) io[j] = 0; WAIT; }
    int rounds = 2;
    if (LID & 1) rounds = 3;
    while (rounds--) WAIT; // divergent-barrier
    int limit = LID;
    limit = n;
    if (limit) WAIT;
    if (atomic_inc(io) == 0) WAIT; // divergent-barrier
    switch (LID % 3) { case 1: WAIT; } // divergent-barrier
    switch (n) { case 1: WAIT; }
}

__kernel GROUP(64) void sized(__global int *io, uint blocks) {
    if (LID < 64 && get_local_id(1) == 0) WAIT;
    if (GID < 1024 || GID < blocks * 64 || GID / 64 == 3) WAIT;
    if (GID < 1000) WAIT; // divergent-barrier
    for (int i = LID; i < 256; i += 64) WAIT;
    if (LID < 32) io[0] = 1; else WAIT; // divergent-barrier
    WAIT;
}
