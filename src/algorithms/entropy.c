/* The load balancers, which choose each packet's entropy. *Oblivious* spraying takes a fixed set of
 * values in turn. REPS (Bonato et al., "REPS: Recycled Entropy Packet Spraying", arXiv 2407.21625)
 * uses again the values that came back unmarked, and explores with oblivious spraying when it has
 * none. */
#include "rocesim/plugin.h"

enum { ENTROPIES, FREEZE_TIME };
enum { REPS_BUFFER = 8, EXPLORING_AFTER_FREEZE = 16 };

// clang-format off
#define DECLARE_ENTROPIES [ENTROPIES] = {"entropies", ROCESIM_COUNT, "256", "How many values a queue pair uses", "1", "65536"}
static const RocesimParameter oblivious_parameters[] = {DECLARE_ENTROPIES, {NULL}};
static const RocesimParameter reps_parameters[] = {
    DECLARE_ENTROPIES,
    [FREEZE_TIME] = {"freeze_time", ROCESIM_TIME, "10ms", "After a timeout, which suggests a failed link, it keeps to the values that it knows for so long"},
    {NULL},
};
// clang-format on

typedef struct Oblivious {
    uint32_t next, left; /* in this round of all the values */
} Oblivious;

typedef struct Reps {
    Oblivious exploration; /* first, so that the state is also an Oblivious */
    uint16_t entropies[REPS_BUFFER];
    uint8_t head; /* where the next good value goes */
    uint8_t known,
        unused; /* how many the buffer holds, and how many of the latest have not been used again */
    uint8_t frozen_next, to_explore;
    int64_t frozen_until; /* 0 unless it is frozen */
} Reps;

/* Each round starts at a random value, so that queue pairs do not keep in step. */
static uint16_t take_in_turn(RocesimPaths *paths)
{
    Oblivious *turn = paths->state;
    uint32_t count = (uint32_t)paths->parameters[ENTROPIES];
    if (!turn->left)
        *turn = (Oblivious){(uint32_t)(paths->random % count), count};
    turn->left--;
    return (uint16_t)(turn->next++ % count);
}

static uint16_t recycle(RocesimPaths *paths)
{
    Reps *reps = paths->state;
    if (reps->to_explore) {
        reps->to_explore--;
        return take_in_turn(paths);
    }
    if (reps->unused)
        return reps->entropies[(reps->head + REPS_BUFFER - reps->unused--) % REPS_BUFFER];
    return reps->frozen_until && reps->known ? reps->entropies[reps->frozen_next++ % reps->known]
                                             : take_in_turn(paths);
}

static void remember(RocesimPaths *paths, uint16_t entropy, RocesimPathNews news)
{
    Reps *reps = paths->state;
    if (news == ROCESIM_PATH_TIMEOUT && !reps->frozen_until && !reps->to_explore)
        reps->frozen_until = paths->now + (int64_t)paths->parameters[FREEZE_TIME];
    if (reps->frozen_until && paths->now > reps->frozen_until)
        *reps = (Reps){reps->exploration, .to_explore = EXPLORING_AFTER_FREEZE};
    if (news != ROCESIM_PATH_GOOD)
        return;
    reps->entropies[reps->head] = entropy;
    reps->head = (reps->head + 1) % REPS_BUFFER;
    reps->known += reps->known < REPS_BUFFER;
    reps->unused += reps->unused < REPS_BUFFER;
}

const RocesimLoadBalancer oblivious_ops = {{"oblivious", oblivious_parameters, sizeof(Oblivious)},
                                           take_in_turn};
const RocesimLoadBalancer reps_ops = {{"reps", reps_parameters, sizeof(Reps)}, recycle, remember};
