// A line that ends in the id of a finding must get it, and no other line may get any.
// A long helper is followed again whenever something that it can see has changed.
#define LID get_local_id(0)
#define STIR(h) for (uint turn = 0; turn < 50; turn++) h = h * 31 + turn
typedef struct { ushort colour; ushort column; } pen;
typedef struct { pen *held; uchar *line; } plotter;

uint ink_at(const pen *p, const uchar *line, uint h) { STIR(h); return h ^ line[p->column]; } // out-of-bounds
uint ink_of_copy(pen p, const uchar *line, uint h) { STIR(h); return h ^ line[p.column]; } // out-of-bounds
uint ink_under_arm(const plotter *m, uint h) { STIR(h); return h ^ m->line[m->held->column]; } // out-of-bounds
uint ink_at_margin(const plotter *m, uint h) { STIR(h); return h ^ m->line[11]; } // out-of-bounds
uint ink_to_the_left(__local uchar *strip, uint h) { STIR(h); return h ^ strip[LID - 1]; } // out-of-bounds
uint ink_on_paper(const pen *p, const uchar *line, uint h) { STIR(h); return h ^ line[p->column]; }

__kernel void plot(__global uint *digests, uint h) {
    __local uchar strip[96];
    uchar wide[20], narrow[6];
    pen red;
    plotter machine;
    machine.held = &red;
    machine.line = wide;
    red.column = 3;
    digests[0] = ink_at(&red, wide, h) + ink_of_copy(red, wide, h) + ink_on_paper(&red, wide, h);
    digests[1] = ink_under_arm(&machine, h) + ink_at_margin(&machine, h);
    red.column = 19;
    digests[2] = ink_on_paper(&red, wide, h);
    red.column++;
    digests[3] = ink_at(&red, wide, h) + ink_of_copy(red, wide, h) + ink_under_arm(&machine, h);
    machine.line = narrow;
    digests[4] = ink_at_margin(&machine, h);
    if (LID > 0) digests[5] = ink_to_the_left(strip, h);
    digests[6] = ink_to_the_left(strip, h);
}
