// A line that ends in the id of a finding must get it, and no other line may get any.
int elsewhere(int *value);
int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); } // not-checked

void tangled(__global int *io) { // not-checked
    if (io[0]) goto inside;
    while (io[1]) { io[2]++; inside: io[3]++; }
}

__kernel void gaps(__global int *io) {
    int index = 9, few[2];
    io[0] = elsewhere(&index); // not-checked
    io[1] = factorial(io[2]) + few[index];
    printf("%d\n", index);
    tangled(io);
}
