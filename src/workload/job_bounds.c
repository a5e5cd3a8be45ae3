#include "workload/job_bounds.h"

#include <math.h>
#include <stdlib.h>

/* Bytes out of and into one device's resource. */
typedef struct Load {
    double out, in;
} Load;

typedef struct DeviceLoads {
    Load nic, nvlink, cut[CUT_LEVELS];
} DeviceLoads;

static void add_pipe(DeviceLoads *loads, const Topology *topology, const Transport *transport,
                     const Pipe *pipe, Bytes bytes)
{
    if (pipe->via != pipe->from) {
        loads[pipe->from].nvlink.out += (double)bytes;
        loads[pipe->via].nvlink.in += (double)bytes;
    }
    if (pipe->first_queue_pair == NO_INDEX)
        return;
    double wire_bytes = (double)write_wire_bytes(&transport->framing, bytes,
                                                 transport->senders[pipe->first_queue_pair].mtu);
    loads[pipe->via].nic.out += wire_bytes;
    loads[pipe->to].nic.in += wire_bytes;
    for (int level = 0; level < CUT_LEVELS; level++) {
        uint32_t source = topology->cuts.part_of[level][pipe->via],
                 sink = topology->cuts.part_of[level][pipe->to];
        if (source != sink) {
            loads[source].cut[level].out += wire_bytes;
            loads[sink].cut[level].in += wire_bytes;
        }
    }
}

static void raise_to(double *bound, Load load, double rate)
{
    double bytes = fmax(load.out, load.in);
    if (bytes > 0)
        *bound = fmax(*bound, 8 * bytes / rate);
}

bool job_bounds(const Jobs *jobs, const Job *job, const Topology *topology, Rate nvlink,
                Bounds *bounds)
{
    const Fabric *fabric = &topology->fabric;
    DeviceLoads *loads = calloc(fabric_device_count(fabric), sizeof *loads);
    if (!loads)
        return false;
    for (uint32_t i = 0; i < job_pipe_count(job); i++)
        add_pipe(loads, topology, jobs->transport, &jobs->pipes.items[job->first_pipe + i],
                 job->schedule->pipe(&job->collective, i).bytes);
    *bounds = (Bounds){0};
    for (uint32_t device = 0; device < fabric_device_count(fabric); device++) {
        raise_to(&bounds->nic, loads[device].nic, (double)fabric_device_rate(fabric, device));
        raise_to(&bounds->nvlink, loads[device].nvlink, (double)nvlink);
        for (int level = 0; level < CUT_LEVELS; level++)
            raise_to(&bounds->uplinks, loads[device].cut[level],
                     topology->cuts.capacity[level][device]);
    }
    free(loads);
    return true;
}

double job_bus_factor(const Job *job)
{
    double ranks = job->collective.ranks;
    return (job->collective.kind == COLLECTIVE_ALL_REDUCE ? 2 : 1) * (ranks - 1) / ranks;
}
