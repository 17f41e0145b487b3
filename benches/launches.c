/* A correct program whose kernels are typical of those that `sanitize` meets: a tiled product of
 * matrices, a stencil, a scan in local memory, and a histogram with atomics.
 *
 * Usage: launches SIDE ROUNDS, where SIDE is a multiple of 16. The status is 0 if the results are
 * right. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 16, GROUP = TILE * TILE, BINS = 64 };

static const char *source =
    "#define TILE 16\n"
    "kernel void square(global const float *m, global float *result, uint side) {\n"
    "    local float left[TILE * TILE], right[TILE * TILE];\n"
    "    uint column = get_local_id(0), row = get_local_id(1);\n"
    "    float dot = 0;\n"
    "    for (uint done = 0; done < side; done += TILE) {\n"
    "        left[row * TILE + column] = m[get_global_id(1) * side + done + column];\n"
    "        right[row * TILE + column] = m[(done + row) * side + get_global_id(0)];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        for (uint i = 0; i < TILE; i++) dot += left[row * TILE + i] * right[i * TILE + column];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    result[get_global_id(1) * side + get_global_id(0)] = dot;\n"
    "}\n"
    "kernel void relax(global const float *old, global float *next, uint side) {\n"
    "    uint x = get_global_id(0), y = get_global_id(1), at = y * side + x;\n"
    "    if (x == 0 || y == 0 || x + 1 == side || y + 1 == side) next[at] = old[at];\n"
    "    else next[at] = (old[at - 1] + old[at + 1] + old[at - side] + old[at + side]) / 4;\n"
    "}\n"
    "kernel void scan(global const float *values, global uint *sums, uint side) {\n"
    "    local uint running[TILE * TILE];\n"
    "    uint me = get_local_id(0);\n"
    "    running[me] = values[get_global_id(0)] / side;\n"
    "    for (uint reach = 1; reach < TILE * TILE; reach *= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        uint before = me >= reach ? running[me - reach] : 0;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        running[me] += before;\n"
    "    }\n"
    "    sums[get_global_id(0)] = running[me];\n"
    "}\n"
    "kernel void count(global const uint *sums, global uint *bins, uint bin_count) {\n"
    "    atomic_add(bins + sums[get_global_id(0)] % bin_count, 1);\n"
    "}\n";

static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void require(cl_int code, const char *what) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s: error %d\n", what, code);
        exit(2);
    }
}

static void open_first_device(void) {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    cl_device_id device = NULL;
    cl_int code = CL_DEVICE_NOT_FOUND;
    require(clGetPlatformIDs(8, platforms, &count), "platforms");
    for (cl_uint i = 0; i < count && i < 8 && code != CL_SUCCESS; i++)
        code = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    require(code, "devices");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require(code, "context");
    queue = clCreateCommandQueue(context, device, 0, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "build");
}

static cl_mem buffer(size_t bytes) { return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL); }

/* Every kernel here takes an input, an output and a number. */
static void launch(const char *name, cl_uint dimensions, const size_t *global, const size_t *local, cl_mem in,
                   cl_mem out, cl_uint number) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clSetKernelArg(kernel, 0, sizeof in, &in);
    clSetKernelArg(kernel, 1, sizeof out, &out);
    clSetKernelArg(kernel, 2, sizeof number, &number);
    require(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL), name);
    clReleaseKernel(kernel);
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: launches SIDE ROUNDS\n", stderr), 2;
    const size_t side = strtoul(argv[1], NULL, 10), cells = side * side, group = GROUP;
    const size_t plane[] = {side, side}, tile[] = {TILE, TILE};
    const float one = 1;
    const cl_uint zero = 0;
    cl_uint counted[BINS];
    int is_right = 1;

    open_first_device();
    cl_mem first = buffer(4 * cells), second = buffer(4 * cells), bins = buffer(sizeof counted);
    for (int round = atoi(argv[2]); round > 0; round--) {
        clEnqueueFillBuffer(queue, first, &one, sizeof one, 0, 4 * cells, 0, NULL, NULL);
        clEnqueueFillBuffer(queue, bins, &zero, sizeof zero, 0, sizeof counted, 0, NULL, NULL);
        launch("square", 2, plane, tile, first, second, side);
        launch("relax", 2, plane, tile, second, first, side);
        launch("scan", 1, &cells, &group, first, second, side);
        launch("count", 1, &cells, &group, second, bins, BINS);
        require(clEnqueueReadBuffer(queue, bins, CL_TRUE, 0, sizeof counted, counted, 0, NULL, NULL), "read");
        for (int bin = 0; bin < BINS; bin++) is_right &= counted[bin] == cells / BINS;
    }
    clReleaseMemObject(first);
    clReleaseMemObject(second);
    clReleaseMemObject(bins);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return is_right ? 0 : 3;
}
