#include "config/topology/memory_estimate.h"

#include "core/base/memory_limit.h"

/* These were measured as address space, on runs that stop at once and are then stored. */
enum { LINK_BYTES = 9000, FLOW_BYTES = 930, JOB_QUEUE_PAIR_BYTES = 360 };

/* An event of 32 B, in an array that grows by doubling. */
enum { PACKET_BYTES = 64 };

bool memory_estimate_check(const Fabric *fabric, MemoryEstimate estimate, Error *error)
{
    double links = estimate.links > 0 ? estimate.links : (double)fabric->port_count / 2,
           in_flight = PACKET_BYTES * estimate.packets,
           bytes = PROGRAM_BYTES + fabric->table_bytes + LINK_BYTES * links +
                   FLOW_BYTES * estimate.flows + JOB_QUEUE_PAIR_BYTES * estimate.job_queue_pairs +
                   in_flight + estimate.other_bytes;
    return bytes <= fabric->memory_limit ||
           fail_input(error,
                      "the run would need about %s of memory, and this machine allows %s; %s, or "
                      "use a larger machine",
                      format_bytes(bytes).text, format_bytes(fabric->memory_limit).text,
                      in_flight > bytes / 2 ? "most is for packets in flight, so make the links "
                                              "shorter or the packets larger"
                                            : "make it smaller");
}
