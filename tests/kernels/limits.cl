// Checked against a device with 32 KiB of local memory, groups of 1024 x 1024 x 64, and no doubles.
__kernel void roomy(__global float *io) {
    __local float all[8192], unused[100];
    all[get_local_id(0)] = io[0] * 0.1;
}

__kernel void crowded(__global float *io) {
    __local float first[8000];
    __local float second[200]; // local-memory-limit
    __local float third[10];
    io[0] = first[0] + second[0] + third[0];
}

__kernel __attribute__((reqd_work_group_size(2, 2, 128))) void deep(void) {} // work-group-limit
__kernel __attribute__((reqd_work_group_size(4, 4, 64))) void full(void) {}

__kernel void precise(__global float *io) {
#ifdef cl_khr_fp16
    io[0] = ((float[1]){0})[5];
#endif
    io[0] = convert_double(io[1]); // missing-fp64
}
