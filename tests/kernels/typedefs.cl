// A line that ends in the id of a finding must get it, and no other line may get any.
// A typedef that lowers an alignment excuses its own accesses, and no others.
typedef int2 stereo __attribute__((aligned(2)));
typedef ushort tag __attribute__((aligned(1)));
typedef long ticks __attribute__((aligned(32)));
#define AT(type, place) (*(type *)(place))

__kernel void demux(__global int2 *frames, __global short *stream, ticks start) {
    short samples[24] __attribute__((aligned(8)));
    uchar header[10] __attribute__((aligned(4)));
    stereo *cursor = (stereo *)(samples + 5);
    frames[0] = *(stereo *)(samples + 3) - *(__global stereo *)(stream + 7) - AT(stereo, samples + 6);
    *(__global int2 *)stream = *cursor;
    *cursor = *(int2 *)(samples + 12);
    frames[1] = *(tag *)(header + 5) | AT(tag, header + 7);
    frames[2] -= *(int2 *)(samples + 10); // misaligned-access
    *(int2 *)(samples + 14) = frames[3]; // misaligned-access
    frames[4] = ((const int2 *)(samples + 9))[1]; // misaligned-access
    frames[5] = AT(uint, header + 3); // misaligned-access
    frames[6] = AT(short2, samples + 3).y; // misaligned-access
}

typedef float2 ufloat2 __attribute__((aligned(4)));

__kernel void spellings(__global int2 *frames, __global float2 *levels, int n) {
    short samples[24] __attribute__((aligned(8)));
    stereo *cursor = (stereo *)(samples + 5);
    levels[0] = *(ufloat2 *)(samples + 2);
    *(uint2 *)(samples + 2) = 0; // misaligned-access
    *(int2 *)samples = *(stereo *)(samples + 7) = frames[0];
    *(int2 *)samples = 1, *cursor = 2;
    *(int2 *)samples = n ? (*cursor = 3) : (*cursor += 4);
    *(int2 *)samples += (*cursor)++;
    *cursor = *(int2 *)(samples + 1) = frames[1]; // misaligned-access
    ((int2 *)(samples + 1))[min(1, 2)] = 5; // misaligned-access
}
