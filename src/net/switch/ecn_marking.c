#include "net/switch/ecn_marking.h"

static double draw(RocesimQueue *queue)
{
    return gsl_rng_uniform(queue->random);
}

void ecn_mark(Switch *sw, uint32_t port, Packet *packet, uint32_t depth, Time now)
{
    if (packet->type != PACKET_DATA || packet->flags & PACKET_MARKED)
        return;
    const FabricPort *out = ports_in_fabric(&sw->ports, port);
    const EcnSettings *ecn = port_ecn(out, packet->priority);
    char *state = sw->marking_states ? sw->marking_states + (port * PRIORITIES + packet->priority) *
                                                                ecn_state_stride(sw->marking)
                                     : NULL;
    RocesimQueue queue = {
        sw->marking->parameters, state,     now,  depth,  (double)out->rate, (double)ecn->kmin,
        (double)ecn->kmax,       ecn->pmax, draw, sw->rng};
    if (((const RocesimMarking *)sw->marking->algorithm)->should_mark(&queue)) {
        packet->flags |= PACKET_MARKED;
        sw->ports.tx_queues[packet->priority][port].ecn_marks++;
    }
}
