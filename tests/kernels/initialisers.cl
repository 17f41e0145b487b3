// A line that ends in the id of a finding must get it, and no other line may get any.
// Clang 14 and 15 write the address of a whole constant as that of its first field.
#define GID get_global_id(0)
typedef struct { char tag; long bounds[3]; } rule;
typedef struct { uchar name[3]; float weight; rule inner; } entry;
typedef union { uchar first; uchar all[8]; } either;
__constant entry standard = {{1}, 2.0f, {3, {4, 5, 6}}};
__constant uchar sparse[40] = {7, 8};

__kernel void copies(__global long *io) {
    rule r = {1, {2, 3, 4}};
    entry e = {"ab", 1.0f}, all[2] = {{{1}}, {{2}}};
    uchar padded[24] = {0x80};
    char text[32] = "x";
    either u = {1};
    io[0] = r.bounds[2] + e.name[2] + all[GID & 1].weight + padded[23] + text[31] + u.all[7];
    io[1] = r.bounds[3]; // out-of-bounds
    io[2] = padded[24]; // out-of-bounds
    io[3] = sparse[GID % 40] + sparse[39];
    io[4] = sparse[GID % 41]; // out-of-bounds

    __local entry shared;
    shared = all[GID & 1];
    e = shared;
    r = shared.inner;
    for (int i = 0; i < sizeof(entry); i++) io[5] += ((__local uchar *)&shared)[i] + ((__constant uchar *)&standard)[i];
    io[6] = ((__local uchar *)&shared)[9];
    io[7] = ((__local uchar *)&shared)[sizeof(entry)]; // out-of-bounds
    io[8] = shared.inner.bounds[GID & 3]; // out-of-bounds
}
