/* Puts the figures of a flow's explanation into sentences. */
#pragma once

#include <jansson.h>

/* Returns NULL if memory ran out. */
json_t *explanation_text(const json_t *explanation);
