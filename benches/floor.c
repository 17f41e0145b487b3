/* The least that `info` could do with one device: a second process starts the drivers and builds a kernel, whose
   work-group multiple clinfo prints. It asks nothing else, prints nothing, and nobody waits for the drivers to unload. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#define CALL(function) ((__typeof__(&function))dlsym(loader, #function))

static int build_on_first_device(void) {
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    const char *source = "__kernel void one(__global float *out) { out[0] = 1; }";
    cl_platform_id platform;
    cl_device_id device;
    if (!loader || CALL(clGetPlatformIDs)(1, &platform, NULL)) return 0;
    if (CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 0;
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    return !CALL(clBuildProgram)(program, 1, &device, NULL, NULL, NULL) && CALL(clCreateKernel)(program, "one", NULL);
}

int main(int count, char **words, char **environment) {
    char built = 0;
    if (count > 1) {
        built = build_on_first_device();
        _exit(write(STDIN_FILENO, &built, 1) != 1);
    }
    int ends[2];
    char *worker[] = {words[0], "worker", NULL};
    if (pipe(ends) || dup2(ends[1], STDIN_FILENO) < 0 || posix_spawn(NULL, words[0], NULL, NULL, worker, environment)) return 2;
    close(ends[1]);
    close(STDIN_FILENO);
    return read(ends[0], &built, 1) == 1 && built ? 0 : 2;
}
