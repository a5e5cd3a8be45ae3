/* The steady state of `paper-incast`, against the fluid model's. */
#include "comparison.h"
#include "experiment.h"
#include "fluid.h"

#define FRAME_BYTES (1024.0 + 62)
#define WIRE_BITS (8 * (FRAME_BYTES + 20))
#define FROM 0.1
#define END 0.2

/* Of the queue to gpu0, which is the first. */
static double mean_queue(const Timeline *timeline)
{
    size_t rows = 0;
    double sum = 0, interval = seconds_of(timeline->interval);
    for (size_t row = (size_t)ceil(FROM / interval); row < (size_t)(END / interval); row++, rows++)
        sum += timeline->values[QUEUE_DEPTH_MEAN][row * timeline->columns[GROUP_QUEUES]];
    return sum / (double)rows;
}

static void compare_steady_state(const Validation *validation, int flows, bool has_step)
{
    double kmax = has_step ? 200e3 : 2e6, pmax = 0.01 * (kmax - 5e3) / 195e3;
    FluidModel model = {.flows = flows,
                        .capacity = 40e9 / WIRE_BITS,
                        .additive_step = 40e6 / WIRE_BITS,
                        .kmin = 5e3 / FRAME_BYTES,
                        .kmax = kmax / FRAME_BYTES,
                        .pmax = pmax,
                        .g = 1.0 / 256,
                        .recovery_steps = 5,
                        .byte_counter = 8 * 10e6 / WIRE_BITS,
                        .cnp_interval = 50e-6,
                        .alpha_period = 55e-6,
                        .increase_period = 55e-6,
                        .loop_delay = 4e-6};
    FluidMeans fluid;
    if (!fluid_solve(&model, FROM, END, &fluid))
        fluid = (FluidMeans){NAN, NAN, NAN};
    Experiment *run = experiment("paper-incast", phrase("flows.incast.from=1-%d", flows),
                                 phrase("ecn={kmax: %.0fB, pmax: %.9f}", kmax, pmax));
    Phrase name = phrase_make("%d flows%s", flows, has_step ? "" : " with no step");
    compare(validation, phrase("%s: mean queue, KB", name.text), "Fluid model",
            fluid.queue * FRAME_BYTES / 1e3, mean_queue(&run->sim->results.timeline) / 1e3,
            .share = 0.2, .known_gap = has_step && flows > 8 ? "d" : NULL);
    compare(validation, phrase("%s: a flow's rate, Gb/s", name.text), "Fluid model",
            fluid.rate * WIRE_BITS / 1e9,
            experiment_result(run, "flows.incast.goodput_Gbps") / flows * WIRE_BITS / (8 * 1024),
            .share = 0.03);
}

void against_fluid_model(const Validation *validation)
{
    static const int flows[] = {2, 4, 8, 12, 19};
    for (size_t i = 0; i < (validation->is_quick ? 2 : COUNT_OF(flows)); i++) {
        compare_steady_state(validation, flows[i], true);
        if (flows[i] > 8)
            compare_steady_state(validation, flows[i], false);
    }
}
