// One instruction, with a pointer that only the device knows, and then with a null one.

// Launch: {"kernel": "follow", "global": [1], "local": [1], "args": [{"buffer": 8, "data": {"ulong": [268435456]}}]}
// Launch: {"kernel": "follow", "global": [1], "local": [1], "args": [{"buffer": 8}]}
__kernel void follow(__global const ulong *address)
{
    *(__global int *)*address = 1;
}
