/* The simulator: one run of a scenario. It advances in short steps, so that the caller can show
 * progress or stop the run between them. */
#pragma once

#include "run/fast/fast_run.h"
#include "run/flow_trace.h"
#include "run/packet_capture.h"
#include "run/record.h"
#include "run/sampler.h"
#include "run/termination.h"

/* Where the run is relative to the measurement interval (the scenario's `measure`). */
typedef enum MeasurementState {
    MEASUREMENT_PENDING,
    MEASUREMENT_ACTIVE,
    MEASUREMENT_DONE
} MeasurementState;

typedef struct Simulator {
    const Scenario *scenario;
    Topology topology;
    Workload workload;
    Network network;
    FaultInjector injector;
    Termination termination;
    Sampler sampler;
    Capture capture;
    FlowTrace flow_trace;
    Results results;
    Record record;
    FastRun *fast; /* NULL unless the scenario's fidelity is `fast` */
    Time now;      /* every event before this time has been handled */
    MeasurementState measurement;
    bool is_at_limit; /* of a step, where what is due at `now` has not been done */
    bool is_out_of_memory;
} Simulator;

/* Builds the topology, the workload and the network, which also finds any remaining mistakes in the
 * scenario. The scenario must outlive the simulator. Returns NULL on error. */
Simulator *simulator_create(const Scenario *scenario, EngineOptions options, Error *error);
void simulator_free(Simulator *sim);

/* Simulates for a few milliseconds of wall-clock time. Returns false once the run has ended. */
bool simulator_advance(Simulator *sim);

/* Like simulator_advance, but goes no further than `limit`, which must be later than `sim->now`.
 * What is due there waits for the next call, so that a change can still be added at that time. */
bool simulator_step(Simulator *sim, Time limit);

/* Like simulator_advance, but goes no further than `limit`, which must be later than `sim->now`,
 * and checks for termination on reaching it. */
bool simulator_advance_to(Simulator *sim, Time limit);

/* Estimates the fraction of the run that is done, from 0 to 1. */
double simulator_progress(const Simulator *sim);

/* Completes `sim->results`. A run that has not ended is marked as interrupted. Call it once. */
bool simulator_finish(Simulator *sim, Error *error);
