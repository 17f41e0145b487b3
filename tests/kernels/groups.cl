// A line that ends in the id of a finding must get it, and no other line may get any.
// An array that every id indexes shows the largest group. Branches for larger ones are dead.
#define ME get_local_id(0)
#define CREW get_local_size(0)

__kernel void election(__global uint *tally) {
    __local uint votes[24];
    uint seat = ME;
    votes[seat] = seat * seat;
    if (seat > 23) tally[seat] = votes[seat];
    if (seat > 26 && seat < 40) votes[seat] = 1;
    if (seat == 24) tally[0] = votes[24];
    if (CREW >= 96) { if (seat < 48) tally[seat] = votes[seat + 48]; }
    if (CREW > 24 && seat < 12) tally[seat] = votes[seat + 24];
    if (seat + 24 < CREW) tally[seat] = votes[seat + 24];
    if (CREW >= 24 && seat < 12) tally[seat] = votes[seat + 24]; // out-of-bounds
    if (seat >= 10) votes[seat + 14] = 1; // out-of-bounds
    if (seat == 23) tally[1] = votes[seat + 1]; // out-of-bounds
}

__kernel void board(__global uchar *moves) {
    __local uchar squares[3][5];
    int file = ME, rank = get_local_id(1);
    squares[rank][file] = 0;
    if (file > 4) moves[0] = squares[0][file];
    if (rank > 2) moves[1] = squares[rank][0];
    if (file > 2) moves[2] = squares[file][0]; // out-of-bounds
}

__kernel void second_array_too_small(void) {
    __local short stalls[50], balcony[20];
    stalls[ME] = 0;
    if (ME > 19) balcony[ME] = 0; // out-of-bounds
}

__kernel __attribute__((reqd_work_group_size(48, 1, 1))) void required(__global uint *tally) {
    __local uint votes[24];
    if (ME < 24) votes[ME] = 0;
    if (ME > 23) tally[0] = votes[ME]; // out-of-bounds
}

__kernel void each_branch_has_its_own(__global uint *tally, int is_local, uint voters) {
    __local uint ward[6], county[60], spoilt[60];
    if (is_local) ward[ME] = 0;
    else if (ME > 29) county[ME + 30] = 0; // out-of-bounds
    if (!is_local && ME > 29) county[60] = 0; // out-of-bounds
    if (get_global_id(0) < voters) spoilt[ME] = 1;
    if (ME > 59) tally[0] = county[ME];
}

__kernel void both_branches(__global uint *tally, int is_local) {
    __local uint ward[6], county[60], total[2];
    if (is_local) ward[ME] = 0; else county[ME] = 0;
    if (ME > 59) tally[0] = total[2];
    if (ME > 58) tally[1] = total[2]; // out-of-bounds
}

void enrol(__local uint *roll) { for (int year = 0; year < 50; year++) roll[ME] += year; }

__kernel void through_a_long_helper(__global uint *tally, int is_local) {
    __local uint ward[6], total[2];
    if (is_local) enrol(ward); else enrol(ward);
    if (ME > 5) tally[0] = total[2];
}
