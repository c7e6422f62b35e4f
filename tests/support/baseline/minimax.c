/* Perfect play by visiting every line. For each position it prints the mover's final discs, and then SQUARE:DISCS
   for each first move, where square 64 is the pass. */
#include "board.h"

static int final_discs(u64 mover, u64 other) {
    if (count(mover) == count(other)) return 32;
    return count(mover) > count(other) ? 64 - count(other) : count(mover);
}

static int minimax(u64 mover, u64 other);

static int after(u64 mover, u64 other, int s) {
    u64 f = flips(mover, other, s);
    return 64 - minimax(other ^ f, mover | f | BIT(s));
}

static int minimax(u64 mover, u64 other) {
    if (!~(mover | other)) return count(mover);
    u64 legal = moves(mover, other);
    if (!legal) return moves(other, mover) ? 64 - minimax(other, mover) : final_discs(mover, other);
    int best = 0;
    EACH(s, legal) {
        int discs = after(mover, other, s);
        if (discs > best) best = discs;
    }
    return best;
}

int main(void) {
    make_tables();
    for (u64 mover, other; read_position(&mover, &other); puts("")) {
        u64 legal = moves(mover, other);
        int best = legal ? 0 : minimax(mover, other), values[64];
        EACH(s, legal) if ((values[s] = after(mover, other, s)) > best) best = values[s];
        printf("%d", best);
        EACH(s, legal) printf(" %d:%d", (int)s, values[s]);
        if (!legal) printf(" 64:%d", best);
    }
}
