// A line that ends in the id of a finding must get it, and no other line may get any.
// An array that every id indexes shows the largest group. Branches for larger ones are dead.
#define LID get_local_id(0)
#define SIZE get_local_size(0)

__kernel void any_size(__global float *io) {
    __local float part[32];
    int lid = LID;
    part[lid] = io[get_global_id(0)];
    if (lid >= 32) part[lid - 32] += part[lid];
    if (lid > 31 && lid < 48) part[lid] = 0;
    if (lid == 32) io[0] = part[32];
    if (SIZE >= 128) { if (lid < 64) part[lid] += part[lid + 64]; }
    if (SIZE > 32 && lid < 32) part[lid] += part[lid + 32];
    if (lid + 32 < SIZE) part[lid] += part[lid + 32];
    if (SIZE >= 32 && lid < 32) part[lid] += part[lid + 32]; // out-of-bounds
    if (lid >= 16) part[lid + 16] = 0; // out-of-bounds
    if (lid == 31) io[1] = part[lid + 1]; // out-of-bounds
}

__kernel void rows(__global float *io) {
    __local float tile[4][8];
    int x = LID, y = get_local_id(1);
    tile[y][x] = 0;
    if (x >= 8) io[0] = tile[0][x];
    if (y >= 4) io[1] = tile[y][0];
    if (x >= 4) io[2] = tile[x][0]; // out-of-bounds
}

__kernel void second_array_too_small(__global float *io) {
    __local float large[64], small[32];
    large[LID] = 0;
    if (LID >= 32) small[LID] = 0; // out-of-bounds
}

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void required(__global float *io) {
    __local float part[32];
    if (LID < 32) part[LID] = 0;
    if (LID >= 32) io[0] = part[LID]; // out-of-bounds
}
