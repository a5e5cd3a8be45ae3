/* Fuzzes `import` of several files, such as SimAI's topology and a workload. The input is two
 * files, separated by `~`; an empty second one is left out. The first is also read as an nccl-tests
 * log. */
#include "io/formats/import.h"
#include "fuzz.h"
#include "io/formats/nccl_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *names[] = {"first.txt", "second.txt"}, *preamble;
    const uint8_t *separator = memchr(data, '~', size);
    /* With a slash, a config could name any file on the machine. */
    if (!separator || memchr(data, '/', size))
        return 0;
    size_t first = (size_t)(separator - data);
    fuzz_write_file(names[0], data, first);
    fuzz_write_file(names[1], separator + 1, size - first - 1);
    Simulation simulation = {0};
    Error error;
    NcclLogs logs = {0};
    nccl_logs_read(&logs, names[0], &error);
    nccl_logs_free(&logs);
    fuzz_run(&simulation,
             import_files(&simulation.raw, (NameList){names, separator + 1 == data + size ? 1 : 2},
                          (NameList){0}, &preamble, &error),
             &error);
    return 0;
}
