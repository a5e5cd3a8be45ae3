/* A scenario file. */
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    Rig rig = {0};
    Error error;
    /* With no slash, it can name no file outside the working folder. */
    if (!strchr(text, '/') && !strchr(text, '\\'))
        fuzz_try(&rig, draft_read(&rig.draft, text, "fuzz.yaml", &error), &error);
    free(text);
    return 0;
}
