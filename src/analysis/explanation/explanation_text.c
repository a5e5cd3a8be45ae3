#include "analysis/explanation/explanation_text.h"

#include "analysis/summary/summary.h"

#include <stdlib.h>
#include <string.h>

#define SECONDS(object, path) format_seconds(number_at(object, path)).text
#define WHOLE(object, path) format_whole(number_at(object, path)).text

static void say_outcome(FILE *text, const json_t *flow)
{
    fprintf(text, "Flow %.0f (%s) delivered %s from %s to %s", number_at(flow, "flow"),
            string_at(flow, "name"), format_bytes(number_at(flow, "delivered_bytes")).text,
            string_at(flow, "from"), string_at(flow, "to"));
    if (isnan(number_at(flow, "fct_s")))
        fputs(strcmp(string_at(flow, "state"), "failed") != 0 ? ", and did not finish."
                                                              : ", and then ran out of retries.",
              text);
    else
        fprintf(text, " in %s, which is %.2f times its ideal of %s.", SECONDS(flow, "fct_s"),
                number_at(flow, "slowdown"), SECONDS(flow, "ideal_s"));
}

static void say_parts(FILE *text, const json_t *flow)
{
    const json_t *path = json_object_get(flow, "path");
    if (isnan(number_at(flow, "fct_s")) || !json_array_size(path))
        return;
    double at_nic = number_at(json_array_get(path, 0), "wait_s"), in_switches = 0;
    for (size_t i = 1; i < json_array_size(path); i++)
        in_switches += number_at(json_array_get(path, i), "wait_s");
    double on_links = number_at(flow, "fct_s") - at_nic - in_switches - number_at(flow, "ack_s");
    fprintf(text,
            " Sending at the NIC's full rate and crossing the links took %s. Its last packet was "
            "held back for %s at the NIC and waited %s in switches, and the ACK took %s.",
            format_seconds(on_links).text, format_seconds(at_nic).text,
            format_seconds(in_switches).text, SECONDS(flow, "ack_s"));
    if (number_at(flow, "paths") > 1)
        fprintf(text, " Its packets took %s paths.", WHOLE(flow, "paths"));
}

/* A pause and a rate cut can overlap, so these need not add up to the wait at the NIC. */
static void say_sender(FILE *text, const json_t *flow)
{
    const json_t *sender = json_object_get(flow, "sender"),
                 *nic = json_array_get(json_object_get(flow, "path"), 0);
    double paused = nic ? number_at(nic, "paused_s") : 0, held = nic ? number_at(nic, "wait_s") : 0;
    if (paused > 0)
        fprintf(text, " The NIC was paused for %s.", format_seconds(paused).text);
    if (number_at(sender, "throttled_s") > 0 && json_is_string(json_object_get(sender, "cc")))
        fprintf(
            text,
            " %s cut its rate to as little as %s, which cost %s; %s of its packets arrived marked.",
            string_at(sender, "cc"), format_rate(1e9 * number_at(sender, "lowest_rate_Gbps")).text,
            SECONDS(sender, "throttled_s"), WHOLE(sender, "marks"));
    if (number_at(sender, "resends") > 0)
        fprintf(text, " Packets sent again: %s.", WHOLE(sender, "resends"));
    if (number_at(sender, "timeouts") > 0)
        fprintf(text, " It waited %s for timeouts.", SECONDS(sender, "timeout_s"));
    double rest = held - paused - number_at(sender, "throttled_s") - number_at(sender, "timeout_s");
    if (rest > held / 4 && held > number_at(flow, "fct_s") / 20)
        fprintf(text,
                " For %s of its time at the NIC, it was %swaiting for its window or its rate "
                "limit, or taking turns with other traffic.",
                format_seconds(rest).text, number_at(sender, "resends") > 0 ? "resending, " : "");
}

static void say_queue(FILE *text, const json_t *queue)
{
    enum { NAMED = 3 };
    if (!json_is_object(queue)) {
        fputs(" None of its packets waited to leave a switch.", text);
        return;
    }
    fprintf(text, " Its worst queue was from %s to %s, where its packets waited %s on average.",
            string_at(queue, "from"), string_at(queue, "to"), SECONDS(queue, "mean_wait_s"));
    const json_t *sharers = json_object_get(queue, "sharers");
    double count = number_at(queue, "sharer_count");
    if (!count) {
        fputs(" It had that queue to itself.", text);
        return;
    }
    fprintf(text, " It had %.0f%% of the bytes there, and shared it with %s other%s:",
            100 * number_at(queue, "own_share"), format_whole(count).text, count > 1 ? "s" : "");
    for (size_t i = 0; i < NAMED && i < json_array_size(sharers); i++) {
        const json_t *sharer = json_array_get(sharers, i);
        fprintf(text, "%s %s from %s to %s (%.0f%%)", i ? "," : "", string_at(sharer, "name"),
                string_at(sharer, "from"), string_at(sharer, "to"),
                100 * number_at(sharer, "share"));
    }
    fputs(count > NAMED ? ", and smaller ones." : ".", text);
}

json_t *explanation_text(const json_t *explanation)
{
    char *written = NULL;
    size_t size;
    FILE *text = open_memstream(&written, &size);
    if (!text)
        return NULL;
    say_outcome(text, explanation);
    say_parts(text, explanation);
    say_sender(text, explanation);
    say_queue(text, json_object_get(explanation, "worst_queue"));
    const json_t *root = json_object_get(explanation, "pause_root");
    if (json_is_object(root))
        fprintf(text, " The pauses on its path began mostly at the port from %s to %s%s.",
                string_at(root, "from"), string_at(root, "to"),
                json_is_true(json_object_get(root, "is_on_path")) ? "" : ", which it does not use");
    json_t *string = fclose(text) ? NULL : json_string(written);
    free(written);
    return string;
}
