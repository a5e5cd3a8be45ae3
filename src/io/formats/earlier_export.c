#include "io/formats/earlier_export.h"

#include "core/base/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POINTS_HEADER "^scenario,([^\n]*,)?runs,completed,outcomes,"

/* How each format starts, in this release and in earlier ones. */
static const char *const heads[] = {
    "^name,(tier,id|from,to,priority,state|iteration,start_s),", /* nodes, flows, jobs */
    "^(time_s,)?(port,node,peer|gpu,node),", /* ports, pauses, capture, time series */
    "^time_s,flow,kind,",                    /* flow trace */
    "^name,rank,gpu,(compute_s,bubble_s|stream,operation),", /* ranks, timeline */
    "^[{]\"otherData\":[{]\"generator\":\"rocesim\"",        /* perfetto */
    POINTS_HEADER,
    "^label,seed,outcome,",                   /* a study's runs */
    "^(\x4d\x3c\xb2\xa1|\xa1\xb2\x3c\x4d)",   /* pcap with nanoseconds, in either byte order */
    "^(#[^\n]*\n)*# Simulated by rocesim",    /* nccl-tests */
    "^([0-9a-f]{8} ){2}[0-9]+( [0-9]+){5}\n", /* ns3-fct */
    "^[0-9]+( [0-9]+){4}\n",                  /* ns3-pfc */
    "^![^\n]* by rocesim",                    /* nxos */
    "^[{]\n  \"[A-Z_]+\": [{].*ROCESIM",      /* sonic */
    "^[{]\n  \"WRED_PROFILE\": [{][}],",      /* sonic, with neither ECN nor PFC */
};

/* An exported scenario has every default written out, so it has all of these sections. One that a
 * person wrote has only those that it changes. */
static bool is_exported_scenario(const char *path)
{
    static const char *const sections[] = {"framing:\n", "switch:\n", "nic:\n",     "server:\n",
                                           "pfc:\n",     "ecn:\n",    "credits:\n", "tcp:\n",
                                           "qos:\n",     "cc:\n",     "measure:\n", "trace:\n"};
    FILE *stream = file_head_matches(path, "^[a-z_]+:") ? fopen(path, "rb") : NULL;
    if (!stream)
        return false;
    unsigned missing = (1U << COUNT_OF(sections)) - 1;
    char *line = NULL;
    for (size_t size = 0; missing && getline(&line, &size, stream) > 0;)
        for (size_t i = 0; i < COUNT_OF(sections); i++)
            if (!strcmp(line, sections[i]))
                missing &= ~(1U << i);
    free(line);
    fclose(stream);
    return !missing;
}

static bool is_export(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        if (file_head_matches(path, heads[i]))
            return true;
    return is_exported_scenario(path);
}

static bool is_points_table(const char *path)
{
    return file_head_matches(path, POINTS_HEADER);
}

const OutputKind export_kind = {"an export", is_export};
const OutputKind points_table_kind = {"a study's table", is_points_table};
