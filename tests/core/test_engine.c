/* Tests of the event engine on synthetic nodes, without the network model. */
#include "core/base/hash.h"
#include "core/engine/engine.h"
#include "support/check.h"
#include "support/oracle.h"

enum { NODES = 6, LOOKAHEAD = 1000, RX_CHANNELS = 64 };

/* A node whose actions are pseudo-random. They depend on every event that the node has handled and
 * on their order, so any reordering changes the digest. */
typedef struct TestNode {
    ThreadContext *thread;
    uint32_t node;
    bool time_went_back;
    uint64_t history;
    Time now, rx_channel_free_at[RX_CHANNELS];
    int64_t events, events_left;
} TestNode;

static void handle_event(TestNode *self, Time now, uint64_t event_data)
{
    self->time_went_back |= now < self->now;
    self->now = now;
    self->events++;
    self->history = hash_add(hash_add(self->history, (uint64_t)now), event_data);
    if (self->events_left-- <= 0)
        return;
    /* Coarse times make ties common. A few delays are long enough to reach the heap of distant
     * events. */
    uint64_t draw = self->history;
    Time wait = (Time)(draw >> 8 & 15) * (draw >> 12 & 15 ? 100 : 5000);
    if (draw & 1) {
        thread_set_timer(self->thread, self->node, now + wait, draw >> 16 & 7);
        return;
    }
    uint32_t rx_channel = draw >> 20 & (RX_CHANNELS - 1);
    self->rx_channel_free_at[rx_channel] =
        max_i64(self->rx_channel_free_at[rx_channel] + 1, now + LOOKAHEAD + wait);
    *(unsigned char *)thread_send_packet(
        self->thread, hash_pick(draw, NODES), self->node * RX_CHANNELS + rx_channel,
        self->rx_channel_free_at[rx_channel]) = (unsigned char)(draw >> 28);
}

static void route_early(const void *self, Event *event)
{
    event->payload[1] = event->payload[0] + ((const TestNode *)self)->node;
}

static void list_events(const void *self, ThreadContext *thread)
{
    thread_list_events(thread, route_early, self);
}

static void on_packet(void *self, const Event *event)
{
    handle_event(self, event->time, (uint64_t)event->payload[1] << 32 | event->key);
}

static void on_timer(void *self, Time now, uint32_t key)
{
    handle_event(self, now, key);
}

static void run_window(void *state, ThreadContext *thread)
{
    ((TestNode *)state)->thread = thread;
    thread_dispatch_events(thread, state, on_packet, on_timer);
}

static void prefetch_state(const void *state, uint32_t events)
{
    (void)events;
    prefetch(state);
}

static const NodeHandlers handlers = {route_early, on_packet,  on_timer,
                                      list_events, run_window, prefetch_state};

static uint64_t run_and_digest(EngineOptions options, uint32_t timers, Time stride)
{
    Engine engine;
    TestNode test_nodes[NODES];
    require(engine_init(&engine, NODES, LOOKAHEAD, options));
    for (uint32_t node = 0; node < NODES; node++) {
        test_nodes[node] = (TestNode){
            .thread = engine.threads, .node = node, .history = node, .events_left = 10000};
        engine.nodes[node] = (EngineNode){&handlers, &test_nodes[node]};
        for (uint32_t key = 0; key < timers; key++)
            thread_set_timer(engine.threads, node, 0, key);
    }
    for (Time now = 0; engine_next_time(&engine) != NEVER;)
        now = engine_run(&engine, now + stride, 100);
    uint64_t digest = 0;
    int64_t events = 0;
    for (uint32_t node = 0; node < NODES; node++) {
        digest = hash_add(digest, test_nodes[node].history);
        events += test_nodes[node].events;
        assert_false(test_nodes[node].time_went_back);
    }
    assert_between(events, 10000, NODES * (10000 + timers));
    engine_free(&engine);
    return digest;
}

TEST(windows_and_threads_keep_the_order_of_one_heap)
{
    for (uint32_t timers = 1; timers < 20000; timers *= 7) {
        Oracle oracle = oracle_make();
        uint64_t expected = run_and_digest(
            (EngineOptions){.reference_scheduler = &oracle.scheduler}, timers, SECOND);
        oracle_free(&oracle);
        for (uint32_t threads = 1; threads <= 4; threads++)
            assert_int_equal(
                run_and_digest((EngineOptions){threads, .force_threads = true}, timers, SECOND),
                expected);
        assert_int_equal(run_and_digest((EngineOptions){0}, timers, 333), expected);
    }
}

TEST(idle_time_costs_nothing)
{
    Engine engine;
    TestNode node = {0};
    require(engine_init(&engine, 1, LOOKAHEAD, (EngineOptions){0}));
    engine.nodes[0] = (EngineNode){&handlers, &node};
    thread_set_timer(engine.threads, 0, 0, 0);
    thread_set_timer(engine.threads, 0, 3600 * SECOND, 0);
    /* A budget of ten events is enough. Stepping through the hour would take 3.6e12 windows. */
    assert_int_equal(engine_run(&engine, LAST_TIME, 10), LAST_TIME);
    assert_int_equal(node.now, 3600 * SECOND);
    engine_free(&engine);
}

TEST(no_rx_channel_always_loses_a_tie)
{
    enum { SENDERS = 17, TIES = 17000 };
    int first[SENDERS] = {0};
    for (Time tie = 1; tie <= TIES; tie++) {
        uint32_t winner = 0, least = UINT32_MAX;
        for (uint32_t port = 0; port < SENDERS; port++) {
            uint32_t order =
                event_order(&(Event){.time = tie * 83560, .key = EVENT_PACKET | 2 * port});
            winner = order < least ? port : winner;
            least = order < least ? order : least;
        }
        first[winner]++;
    }
    for (int port = 0; port < SENDERS; port++)
        assert_between(first[port], 500, 2000);
}

TEST(an_overflowing_timer_wheel_slot_stays_in_order)
{
    enum { TIMERS = 4096 };
    EventList *list = arena_array(scratch_arena(), EventList, 1);
    event_list_init(list, LOOKAHEAD);
    for (uint64_t i = 0; i < TIMERS; i++)
        require(timer_wheel_add(&list->timers.wheel, i * 1237 % TIMERS));
    assert_between(list->timers.wheel.overflow.count, 1, TIMERS);
    for (uint64_t entry = 0; entry < TIMERS; entry++, timer_wheel_drop_first(&list->timers.wheel))
        assert_int_equal(list->timers.wheel.first, entry);
    assert_int_equal(list->timers.wheel.first, NO_SORT_KEY);
    event_list_free(list);
}

RUN_TESTS(CASE(windows_and_threads_keep_the_order_of_one_heap), CASE(idle_time_costs_nothing),
          CASE(no_rx_channel_always_loses_a_tie),
          CASE(an_overflowing_timer_wheel_slot_stays_in_order))
