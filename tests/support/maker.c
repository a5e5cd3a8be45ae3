#include "support/maker.h"

int between(Maker *maker, int low, int high)
{
    return low + (int)gsl_rng_uniform_int(maker->rng, (unsigned long)high - low + 1);
}

void add(Maker *maker, const char *pattern)
{
    for (const char *open; (open = strchr(pattern, '<'));) {
        const char *close = strchr(open, '>'), *choice = open + 1;
        int choices = 1;
        for (const char *letter = open; letter < close; letter++)
            choices += *letter == '|';
        for (int skip = between(maker, 0, choices - 1); skip; skip--)
            choice = strchr(choice, '|') + 1;
        maker->yaml = textf("%s%.*s%.*s", maker->yaml, (int)(open - pattern), pattern,
                            (int)strcspn(choice, "|>"), choice);
        pattern = close + 1;
    }
    maker->yaml = textf("%s%s", maker->yaml, pattern);
}
