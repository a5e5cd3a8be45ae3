#include "run/port_readings.h"

#include <string.h>

const char *const port_reading_names[READING_COUNT] = {
    "queue_bytes", "ingress_bytes", "tx_bytes",  "tx_packets", "ecn_marks",  "drops", "paused_s",
    "pauses",      "cnps",          "rate_Gbps", "kmin_bytes", "kmax_bytes", "pmax"};

/* A change that is due now counts, although the nodes take it up only with the next step. */
static double read_threshold(const Simulator *sim, PortName name, PortReading reading)
{
    const Fabric *fabric = &sim->topology.fabric;
    FabricPort port =
        config_epochs_port_at(&sim->topology.epochs, fabric, (uint32_t)name.port, sim->now);
    const EcnSettings *ecn = port_ecn(&port, (unsigned)name.priority);
    if (port.device < fabric->endpoints || !(ecn->priorities >> name.priority & 1))
        return NAN;
    return reading == READING_KMIN   ? (double)ecn->kmin
           : reading == READING_KMAX ? (double)ecn->kmax
                                     : ecn->pmax;
}

static double read_counter(Counters counters, PortReading reading)
{
    switch (reading) {
    case READING_TX_BYTES:
        return (double)counters.tx_bytes;
    case READING_TX_PACKETS:
        return (double)counters.tx_packets;
    case READING_MARKS:
        return (double)counters.ecn_marks;
    case READING_DROPS:
        return (double)counters.drops;
    case READING_PAUSED:
        return seconds_of(counters.rx_pause_duration + counters.credit_wait);
    case READING_PAUSES:
        return (double)(counters.pauses + counters.credit_waits);
    default:
        return (double)counters.rp_cnp_handled;
    }
}

static double read_row(const Simulator *sim, const PortRow *row, PortReading reading)
{
    const Network *network = &sim->network;
    uint32_t device = network->fabric->ports[row->name.port].device;
    const Ports *ports = network_ports(network, fabric_node_of(network->fabric, device));
    const Switch *sw = network_switch_of(network, device);
    uint32_t port = (uint32_t)row->name.port - ports->first;
    unsigned priority = (unsigned)row->name.priority;
    if (reading == READING_QUEUE)
        return sw ? sw->egress[priority][port].gauge.depth : 0;
    if (reading == READING_INGRESS)
        return sw ? ingress_bytes(&sw->ingress[priority][port]) : 0;
    if (reading == READING_RATE)
        return row->rate_gbps;
    if (reading >= READING_KMIN)
        return read_threshold(sim, row->name, reading);
    return read_counter(ports_read_counters(ports, port, priority, sim->now), reading);
}

bool port_readings_read(const Simulator *sim, const char *name, double *values, Error *error)
{
    PortReading reading = 0;
    while (reading < READING_COUNT && strcmp(name, port_reading_names[reading]) != 0)
        reading++;
    if (reading == READING_COUNT)
        return fail_input(error,
                          "ports have no figure '%.100s'; choose one that rocesim_port_figure "
                          "names, such as queue_bytes",
                          name);
    for (size_t i = 0; i < sim->results.ports.count; i++)
        values[i] = read_row(sim, &sim->results.ports.items[i], reading);
    return true;
}
