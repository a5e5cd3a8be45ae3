/* Divides a traffic entry's delay among its causes. First come those whose cost can be worked out:
 * a slow GPU, and each step's bottleneck. Then come stalls, pauses from elsewhere and resends, each
 * up to what its evidence allows. Time that senders were throttled or paused beyond that is charged
 * to whatever filled the queues. No cause is charged for more than the ranks waited. */
#include "analysis/diagnosis/delay.h"

/* A cause must have added this share to a step's bottleneck, to be blamed for its congestion. */
#define LEAST_OVERLOAD 0.02

/* Senders that are held back at different times each delay the whole collective. So it can lose
 * this many times what the worst NIC lost. */
enum { COUPLING = 3 };

/* These make no queue in a switch. */
static bool fills_queues(Cause cause)
{
    return cause != CAUSE_WINDOW && cause != CAUSE_SHARED_NIC;
}

static double waited_beyond_alone(const StepDelay *step)
{
    return fmax(step->exposed - step->exposed_alone, 0);
}

static double sum_of(const double costs[CAUSES])
{
    double sum = 0;
    for (Cause cause = 0; cause < CAUSES; cause++)
        sum += costs[cause];
    return sum;
}

/* Sets the steps' direct costs, to no more than `most` in all. Returns their sum. */
static double charge_bottlenecks(Delay *delay, double most)
{
    double all = 0;
    for (size_t i = 0; i < delay->steps.count; i++)
        all +=
            fmin(sum_of(delay->steps.items[i].gains), waited_beyond_alone(&delay->steps.items[i]));
    for (StepDelay *step = delay->steps.items;
         all > 0 && step < delay->steps.items + delay->steps.count; step++) {
        double gains = sum_of(step->gains);
        for (Cause cause = 0; gains > 0 && cause < CAUSES; cause++)
            step->direct[cause] = step->gains[cause] * fmin(waited_beyond_alone(step) / gains, 1) *
                                  fmin(most / all, 1);
    }
    return fmin(all, most);
}

/* Where throttling is not recorded, marks are the only sign of it. */
static bool marks_show_throttling(const Delay *delay, const StepDelay *step)
{
    return !delay->traffic->job && step->congested.marks &&
           !queue_pair_view(delay->diagnosis->transport, delay->traffic->first_queue_pair)
                .records_throttling;
}

static double overload_of(const StepDelay *step, Cause cause)
{
    return fills_queues(cause) && step->gains[cause] > LEAST_OVERLOAD * step->needed
               ? step->gains[cause]
               : 0;
}

static double overloads_of(const StepDelay *step)
{
    double sum = 0;
    for (Cause cause = 0; cause < CAUSES; cause++)
        sum += overload_of(step, cause);
    return sum;
}

/* Returns the cause that was on a step's paths without overloading them, or CAUSES. A faulty part
 * comes before the links between switches, and a window or a bond, which fill no queue, after. */
static Cause suspect_of(const Delay *delay, const StepDelay *step)
{
    static const Cause order[] = {
        CAUSE_SLOW_LINK, CAUSE_SLOW_NIC, CAUSE_LINK_DOWN, CAUSE_OVERSUBSCRIPTION,
        CAUSE_COLLISION, CAUSE_WINDOW,   CAUSE_BOND};
    if (delay->diagnosis->sim->scenario->settings.routing == ROUTING_FLOWLET &&
        step->descriptions[CAUSE_COLLISION].facts)
        return CAUSE_COLLISION;
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (step->descriptions[order[i]].facts)
            return order[i];
    return CAUSES;
}

/* What a step lost beyond its bottleneck. Where the time on a perfect network is known, all of that
 * is the network's doing. Otherwise it has latency in it, so it counts only as far as throttling,
 * pauses or a window can account for it. */
static double congestion_seconds(const Delay *delay, const StepDelay *step)
{
    double rest =
        fmin(waited_beyond_alone(step), step->busy - step->busy_alone) - sum_of(step->direct);
    if (rest < SIGNIFICANT_FRACTION * step->busy)
        return 0;
    bool has_cause = overloads_of(step) > 0 || suspect_of(delay, step) != CAUSES ||
                     marks_show_throttling(delay, step);
    return fmax(delay->is_alone_known && has_cause
                    ? rest
                    : fmin(rest, COUPLING * (step->throttled + delay->paused) + step->windowed -
                                     step->direct[CAUSE_WINDOW]),
                0);
}

/* Returns the step, among those of the same groups, whose links were most overloaded. Such steps
 * share their queue pairs, which stay throttled from one to the next. */
static StepDelay *most_overloaded_sibling(const Delay *delay, StepDelay *step)
{
    const Job *job = delay->traffic->job;
    StepDelay *most = step;
    for (StepDelay *each = delay->steps.items;
         job && each < delay->steps.items + delay->steps.count; each++)
        if (job->steps.items[each->step].settings.group ==
                job->steps.items[step->step].settings.group &&
            overloads_of(each) > overloads_of(most))
            most = each;
    return most;
}

/* Returns what could not be charged. */
static double charge_congestion(Delay *delay, StepDelay *step, double seconds)
{
    StepDelay *origin = overloads_of(step) > 0 ? step : most_overloaded_sibling(delay, step);
    Cause suspect = suspect_of(delay, step);
    bool is_throttled = step->throttled > 0 || marks_show_throttling(delay, step);
    if (overloads_of(origin) > 0 &&
        (suspect != CAUSE_COLLISION ||
         delay->diagnosis->sim->scenario->settings.routing != ROUTING_FLOWLET)) {
        for (Cause cause = 0; cause < CAUSES; cause++)
            origin->indirect[cause] += seconds * overload_of(origin, cause) / overloads_of(origin);
        /* Nothing in the fabric can cure an incast of flows. So where congestion control left the
         * receiver's link idle for longer than the incast cost, its settings are the thing to
         * change. */
        if (is_throttled && !delay->traffic->job &&
            fmin(origin->indirect[CAUSE_INCAST], delay->traffic->elapsed - delay->receiver_busy) >
                origin->direct[CAUSE_INCAST]) {
            step->over_throttled += origin->indirect[CAUSE_INCAST];
            origin->indirect[CAUSE_INCAST] = 0;
        }
    } else if (suspect != CAUSES &&
               ((fills_queues(suspect) && suspect != CAUSE_BOND) || !is_throttled)) {
        step->indirect[suspect] += seconds;
    } else if (is_throttled) {
        step->over_throttled += seconds;
    } else if (delay->paused > 0) {
        step->self_blocked += seconds;
    } else {
        return seconds;
    }
    return 0;
}

/* Returns what is left of `left`. `direct` is what the bottlenecks cost. */
static double charge_steps_congestion(Delay *delay, double direct, double left)
{
    double all = 0, uncharged = 0;
    for (size_t i = 0; i < delay->steps.count; i++)
        all += congestion_seconds(delay, &delay->steps.items[i]);
    /* Queues fill behind a stall, with resends, and when a late rank lets all the others go at
     * once. */
    double *largest = delay->stalled > delay->blocked ? &delay->stalled : &delay->blocked;
    largest = delay->slow_gpu > *largest ? &delay->slow_gpu : largest;
    largest = delay->lost > *largest ? &delay->lost : largest;
    if (*largest > direct && *largest > LEAST_OVERLOAD * delay->traffic->elapsed) {
        double charged = fmin(delay->traffic->job ? all : left, left);
        *largest += charged;
        delay->traffic->after_stall += largest == &delay->stalled ? charged : 0;
        return left - charged;
    }
    for (StepDelay *step = delay->steps.items;
         all > 0 && step < delay->steps.items + delay->steps.count; step++)
        uncharged +=
            charge_congestion(delay, step, congestion_seconds(delay, step) * fmin(left / all, 1));
    return left - fmin(all, left) + uncharged;
}

/* Limits a cost to what is left, and takes it from that. */
static void take(double *cost, double *left)
{
    *cost = fmin(*cost, *left);
    *left -= *cost;
}

void delay_charge(Delay *delay)
{
    TrafficEntry *traffic = delay->traffic;
    Outcome outcome = delay->diagnosis->sim->results.outcome;
    double left = fmax(traffic->elapsed - delay->alone, 0);
    take(&delay->slow_gpu, &left);
    /* Links do not explain why traffic stopped for good. Nor did a flow that was blocked for half
     * its time compete with what others sent meanwhile. */
    bool is_stuck =
        !traffic->is_finished && outcome != OUTCOME_TIME_LIMIT && outcome != OUTCOME_INTERRUPTED;
    if (is_stuck || (!traffic->job && fmax(delay->stalled, delay->blocked) > traffic->elapsed / 2))
        delay->steps.count = 0;
    double direct = charge_bottlenecks(delay, left);
    left -= direct;
    take(&delay->stalled, &left);
    take(&delay->blocked, &left);
    take(&delay->lost, &left);
    left = charge_steps_congestion(delay, direct, left);
    delay->unexplained = is_stuck ? 0
                                  : fmin(left + fmax(delay->alone - traffic->ideal, 0),
                                         traffic_entry_delay(traffic));
    traffic->blocked = delay->blocked;
    traffic->stalled = delay->stalled;
}
