// A line that ends in the id of a finding must get it, and no other line may get any.
// Clang 14 and 15 write the address of a whole constant as that of its first field.
#define GID get_global_id(0)
typedef struct { short channel; float gains[5]; } mixer;
typedef struct { uchar name[3]; float tempo; mixer desk; } track;
typedef union { uchar first; uchar all[8]; } either;
__constant track silence = {{9}, 120.0f, {6, {0.5f, 0.25f}}};
__constant uchar accents[40] = {7, 8};

__kernel void play(__global float *sound) {
    mixer m = {.gains = {0.1f, 0.2f, 0.4f, 0.8f, 1.6f}, .channel = 11};
    track t = {"ab", 90.0f}, album[2] = {{{5}}, {{6}}};
    ushort beats[30] = {440, 880};
    char title[32] = "x";
    either u = {1};
    sound[0] = m.gains[4] + t.name[2] + album[GID & 1].tempo + beats[29] + title[31] + u.all[7];
    sound[1] = m.gains[5]; // out-of-bounds
    sound[2] = beats[30]; // out-of-bounds
    sound[3] = accents[GID % 40] + accents[39];
    sound[4] = accents[GID % 41]; // out-of-bounds

    __local track shared;
    shared = album[GID & 1];
    t = shared;
    m = shared.desk;
    for (int i = 0; i < sizeof(track); i++) sound[5] += ((__local uchar *)&shared)[i] + ((__constant uchar *)&silence)[i];
    sound[6] = ((__local uchar *)&shared)[9];
    sound[7] = ((__local uchar *)&shared)[sizeof(track)]; // out-of-bounds
    sound[8] = shared.desk.gains[GID % 6]; // out-of-bounds
}
