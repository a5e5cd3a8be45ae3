/* RED on the instantaneous depth: Zhu et al., SIGCOMM 2015. */
#include "rocesim/plugin.h"

static bool should_mark(RocesimQueue *queue)
{
    return queue->depth > queue->kmax || queue->uniform(queue) * (queue->kmax - queue->kmin) <
                                             queue->pmax * (queue->depth - queue->kmin);
}

const RocesimMarking red_ops = {{"red"}, should_mark};
