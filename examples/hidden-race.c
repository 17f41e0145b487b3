/* Subtracts from each number its left neighbour, with a barrier missing. PoCL runs the work-items of
 * a group in their order, so its results are right. A GPU's are not.
 *
 *     gcc hidden-race.c -o hidden-race -lOpenCL && clscope sanitize -- ./hidden-race */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char *SOURCE =
    "kernel void steps(global const int *in, global int *out) {\n"
    "    local int tile[256];\n"
    "    size_t i = get_local_id(0);\n"
    "    tile[i] = in[get_global_id(0)];\n"
    "    out[get_global_id(0)] = i ? tile[i] - tile[i - 1] : 1;\n"
    "}\n";

enum { COUNT = 1 << 20 };
static cl_int numbers[COUNT];

int main(void) {
    cl_platform_id platforms[16];
    cl_device_id device = NULL;
    cl_uint found = 0;
    clGetPlatformIDs(16, platforms, &found);
    for (cl_uint i = 0; i < found && i < 16 && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    if (!device) return puts("no device"), 2;

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "steps", NULL);

    for (int i = 0; i < COUNT; i++) numbers[i] = i;
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof numbers, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof in, &in);
    clSetKernelArg(kernel, 1, sizeof out, &out);
    size_t global = COUNT, local = 256;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL) ||
        clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL))
        return puts("the launch failed"), 2;

    int wrong = 0;
    for (int i = 0; i < COUNT; i++) wrong += numbers[i] != 1;
    printf("%d of %d results are wrong\n", wrong, COUNT);
}
