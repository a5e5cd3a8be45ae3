/* The experiments of Zhu et al., "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM
 * 2015. Its rates are taken to be on the wire. Each seed is one draw of ECMP's paths. */
#include "comparison.h"
#include "experiment.h"

#include <gsl/gsl_statistics_double.h>

enum { SEEDS = 15, INCAST_SEEDS = 5 };
#define WIRE_PER_PAYLOAD ((1024.0 + 82) / 1024)
#define SOURCE "Paper"
#define WITH_T3 "flows.incast.from=[1-4, 7, 8]"
/* Under PFC alone the shares settle at once. */
#define BRIEFLY "stop=20ms", "measure={from: 10ms, to: 20ms}"

static double wire_gbps(const Experiment *run, const char *flow)
{
    return WIRE_PER_PAYLOAD * experiment_figure(run, phrase("flows.%s.goodput_Gbps", flow));
}

static void compare_unfairness(const Validation *validation)
{
    double local_most = 0, local_least = INFINITY, others_most = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        Experiment *run = experiment("paper-unfairness-pfc", phrase("seed=%d", seed), BRIEFLY);
        local_most = fmax(local_most, wire_gbps(run, "H4"));
        local_least = fmin(local_least, wire_gbps(run, "H4"));
        for (int host = 1; host <= 3; host++)
            others_most = fmax(others_most, wire_gbps(run, phrase("H%d", host)));
        experiment_free(run);
    }
    compare(validation, "Parking lot, PFC alone: H4's best, Gb/s", SOURCE, 20, local_most,
            .share = 0.05);
    compare(validation, "Parking lot, PFC alone: H4's worst over the others' best", SOURCE, 1,
            local_least / others_most, .share = 0.02, .claim = AT_LEAST);
    Experiment *run = experiment("paper-unfairness");
    for (int host = 1; host <= 4; host += 3)
        compare(validation, phrase("Parking lot, DCQCN: H%d, Gb/s", host), SOURCE, 10,
                wire_gbps(run, phrase("H%d", host)), .share = 0.15);
    experiment_free(run);
}

static double victim_median(bool has_dcqcn, const char *senders)
{
    double rates[SEEDS];
    for (int i = 0; i < SEEDS; i++) {
        Experiment *run =
            has_dcqcn ? experiment("paper-victim", phrase("seed=%d", i + 1), senders)
                      : experiment("paper-victim-pfc", phrase("seed=%d", i + 1), senders, BRIEFLY);
        rates[i] = wire_gbps(run, "victim");
        experiment_free(run);
    }
    return gsl_stats_median(rates, 1, SEEDS);
}

static void compare_victim(const Validation *validation)
{
    const char *from_t1 = "flows.incast.from=1-4";
    compare(validation, "Victim, PFC alone: median, Gb/s", SOURCE, 10,
            victim_median(false, from_t1), .share = 0.15);
    compare(validation, "Victim, PFC alone, with T3's senders: median, Gb/s", SOURCE, 4.5,
            victim_median(false, WITH_T3), .share = 0.15);
    double alone = victim_median(true, from_t1);
    compare(validation, "Victim, DCQCN: median, Gb/s", "Paper: what its uplink has left", 20, alone,
            .share = 0.15);
    compare(validation, "Victim, DCQCN: with T3's senders, over without", SOURCE, 1,
            victim_median(true, WITH_T3) / alone, .share = 0.05, .known_gap = "c");
}

static void compare_incast(const Validation *validation, int senders)
{
    double throughput = 0, queue = 0;
    for (int seed = 1; seed <= INCAST_SEEDS; seed++) {
        Experiment *run = experiment("paper-incast", phrase("flows.incast.from=1-%d", senders),
                                     phrase("seed=%d", seed));
        throughput += wire_gbps(run, "incast") / INCAST_SEEDS;
        queue += experiment_result(run, "totals.queue_p99_bytes") / 1e3 / INCAST_SEEDS;
    }
    compare(validation, phrase("%d:1 incast: throughput, Gb/s", senders), SOURCE, 39, throughput,
            .claim = AT_LEAST, .known_gap = senders > 16 ? "b" : NULL);
    compare(validation, phrase("%d:1 incast: p99 queue, KB", senders), SOURCE, 100, queue,
            .claim = AT_MOST, .known_gap = senders > 2 ? "b" : NULL);
}

static double lesser_share(Experiment *run)
{
    double first = wire_gbps(run, "first"), second = wire_gbps(run, "second");
    experiment_free(run);
    return 100 * fmin(first, second) / (first + second);
}

static void compare_convergence(const Validation *validation)
{
    compare(validation, "Two flows: the lesser's share, %", "Paper: fair", 50,
            lesser_share(experiment("paper-convergence")), .share = 0.1);
    compare(validation, "Two flows, first settings: the lesser's share, %",
            "Paper: unfair, read as under 40%", 40,
            lesser_share(experiment("paper-convergence",
                                    "cc={increase_bytes: 150KB, increase_period: 1.5ms, g: 1/16}",
                                    "ecn={kmin: 40KB, kmax: 40KB}")),
            .claim = AT_MOST);
}

void against_paper(const Validation *validation)
{
    compare_convergence(validation);
    if (validation->is_quick)
        return;
    compare_unfairness(validation);
    compare_victim(validation);
    static const int senders[] = {1, 2, 4, 8, 12, 16, 19};
    for (size_t i = 0; i < COUNT_OF(senders); i++)
        compare_incast(validation, senders[i]);
}
