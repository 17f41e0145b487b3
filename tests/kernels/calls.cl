// A line that ends in the id of a finding must get it, and no other line may get any.
// A long helper is followed again whenever something that it can see has changed.
#define LID get_local_id(0)
#define WORK(io) for (int i = 0; i < 64; i++) io[i] += i
typedef struct { int slot; } job;
typedef struct { int *table; job *next; } queue;

void by_pointer(__global int *io, int *table, const job *j) { WORK(io); table[j->slot] = 0; } // out-of-bounds
void by_value(__global int *io, int *table, job j) { WORK(io); table[j.slot] = 0; } // out-of-bounds
void by_link(__global int *io, queue *q) { WORK(io); q->table[q->next->slot] = 0; } // out-of-bounds
void by_table(__global int *io, queue *q) { WORK(io); q->table[5] = 0; } // out-of-bounds
void by_id(__global int *io, __local int *tile) { WORK(io); tile[LID - 1] = 0; } // out-of-bounds
void in_range(__global int *io, int *table, const job *j) { WORK(io); table[j->slot] = 0; }

__kernel void twice(__global int *io) {
    __local int tile[64];
    int table[8], few[2];
    job j;
    queue q;
    q.table = table;
    q.next = &j;
    j.slot = 0;
    by_pointer(io, table, &j); by_value(io, table, j); by_link(io, &q); by_table(io, &q); in_range(io, table, &j);
    j.slot = 7;
    in_range(io, table, &j);
    j.slot = 8;
    by_pointer(io, table, &j); by_value(io, table, j); by_link(io, &q);
    q.table = few;
    by_table(io, &q);
    if (LID > 0) by_id(io, tile);
    by_id(io, tile);
}
