#include "apps/cli/options.h"

#include <string.h>

#define AT(field) offsetof(Arguments, field)

// clang-format off
const Option options[] = {
    {"set", "KEY=VALUE", OPTION_LIST, AT(settings), "Override a key, as in ecn.kmin=400KB or jobs.0.size=1GiB; may be repeated"},
    {"plugin", "PATH.so", OPTION_LIST, AT(plugin_paths), "Load an algorithm that scenarios may then name; may be repeated"},
    {"vary", "KEY=A,B,...", OPTION_LIST, AT(varied), "Try each value; A+B=1+2,3+4 moves keys together; may be repeated"},
    {"seeds", "N", OPTION_TEXT, AT(seeds), "Seeds for each setting; by default 5 in compare and 1 in tune"},
    {"alone", "", OPTION_FLAG, AT(alone), "Also run each job by itself, and give its interference: its time shared over its time alone"},
    {"fit", "KEY", OPTION_LIST, AT(fitted), "Fit this key of server or nic, and not the usual ones; may be repeated"},
    {"runs", "N", OPTION_TEXT, AT(runs), "The budget, confirmation included; by default 120 a scenario and seed"},
    {"range", "KEY=LOW..HIGH", OPTION_LIST, AT(ranges), "Bound kmin, kmax or pmax, or search another key too; may be repeated"},
    {"metric", "PATH", OPTION_LIST, AT(metrics), "Judge by this figure of the summary, as in jobs.train.jct_s"},
    {"limit", "PATH=MAX", OPTION_LIST, AT(limits), "Rule out more than this, as in totals.peak_queue_bytes=2MB; may be repeated"},
    {"at-least", "PATH=MIN", OPTION_LIST, AT(minimums), "Rule out less than this, as in flows.bulk.goodput_Gbps=90; may be repeated"},
    {"minimize", "PATH", OPTION_TEXT, AT(minimized), "Seek the least of this figure, and not of the p99 queue"},
    {"maximize", "PATH", OPTION_TEXT, AT(maximized), "Seek the most of this figure"},
    {"tolerance", "SHARE", OPTION_TEXT, AT(tolerance), "How far from the best the metric may be; 5% by default"},
    {"workers", "N", OPTION_TEXT, AT(workers), "Runs at a time; one a core by default, or one a rank under MPI"},
    {"threads", "N", OPTION_TEXT, AT(threads), "Use at most N threads; by default, the cores that are allowed"},
    {"flow", "ROW", OPTION_TEXT, AT(flow), "A row of the run's flows, from 0; by default `worst`, the largest slowdown"},
    {"as", "FORMAT", OPTION_TEXT, AT(format), "What to write"},
    {"node", "NAME", OPTION_TEXT, AT(node), "The switch to configure; the first by default"},
    {"port", "N", OPTION_TEXT, AT(port), "8791 by default; 0 takes a free one"},
    {"host", "ADDRESS", OPTION_TEXT, AT(host), "Listen here and not on loopback; 0.0.0.0 opens it to a class"},
    {"output", "PATH", OPTION_TEXT, AT(output), "Where to write; -o for short"},
    {"json", "", OPTION_FLAG, AT(json), "Print one JSON object and nothing else"},
};
// clang-format on

bool command_takes(const Command *command, const char *name)
{
    for (const char *word = command->options; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (length == strlen(name) && !strncmp(word, name, length))
            return true;
        word += length;
    }
    return false;
}
