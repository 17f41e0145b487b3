/* The least that `info` could do with one device: a second process starts the drivers and builds a
   kernel, whose work-group multiple clinfo prints. It asks nothing else and prints nothing, and
   nobody waits for the drivers to unload. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <unistd.h>

/* The loader is opened at run time, as clscope opens it. */
#define CALL(function) ((__typeof__(&function))dlsym(loader, #function))

/* scripts/benchmark takes status 1 for a result. */
enum { FAILED = 2 };

static bool build_on_first_device(void) {
    const char *source = "__kernel void one(__global float *out) { out[0] = 1; }";
    cl_platform_id platform;
    cl_device_id device;
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (!loader) return false;
    if (CALL(clGetPlatformIDs)(1, &platform, NULL)) return false;
    if (CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return false;
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    if (CALL(clBuildProgram)(program, 1, &device, NULL, NULL, NULL)) return false;
    return CALL(clCreateKernel)(program, "one", NULL) != NULL;
}

int main(void) {
    bool built = false;
    int ends[2];
    if (pipe(ends)) return FAILED;
    int reader = ends[0], writer = ends[1];
    if (fork() == 0) {
        built = build_on_first_device();
        _exit(write(writer, &built, sizeof built) < 0);
    }
    close(writer);
    bool has_answered = read(reader, &built, sizeof built) > 0;
    return has_answered && built ? 0 : FAILED;
}
