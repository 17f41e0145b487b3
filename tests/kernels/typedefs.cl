// A line that ends in the id of a finding must get it, and no other line may get any.
// A typedef that lowers an alignment excuses its own accesses, and no others.
typedef float4 loose4 __attribute__((aligned(4)));
typedef ushort any16 __attribute__((aligned(1)));
typedef int roomy __attribute__((aligned(64)));
#define AS(type, place) (*(type *)&(place))

__kernel void lowered(__global float4 *io, __global float *floats, roomy n) {
    float values[8] __attribute__((aligned(16)));
    uchar bytes[16] __attribute__((aligned(8)));
    loose4 *loose = (loose4 *)&values[1];
    io[0] = *(loose4 *)&values[1] + *(__global loose4 *)(floats + 1) + AS(loose4, values[2]);
    *(__global float4 *)floats = *loose;
    *loose = *(float4 *)&values[4];
    io[1] = *(any16 *)&bytes[1] + AS(any16, bytes[3]);
    io[2] = *(float4 *)&values[1]; // misaligned-access
    *(float4 *)&values[3] = io[3]; // misaligned-access
    io[4] = ((const float4 *)&values[1])[0]; // misaligned-access
    io[5] = AS(uint, bytes[1]); // misaligned-access
    io[6] = AS(float2, values[1]).x; // misaligned-access
}
