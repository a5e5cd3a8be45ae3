/* Tells what the columns of a cable list hold, from the words of their headings. Spreadsheets and
 * NetBox's versions all name them differently. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum CableField {
    /* Each end of a cable has its own of these. */
    FIELD_DEVICE,
    FIELD_PORT,
    FIELD_ROLE,
    FIELD_SPEED,
    /* These are of the whole cable, and are stored as end A's. */
    FIELD_LENGTH,
    FIELD_LENGTH_UNIT,
    FIELD_TYPE,
    FIELD_STATUS,
    CABLE_FIELDS
} CableField;

typedef struct CableHeader {
    size_t column[CABLE_FIELDS][2]; /* by end: 1 + the column's index, or 0 if there is none */
    const char *speed_unit, *length_unit; /* that a heading gives, or NULL */
} CableHeader;

/* Returns whether the headings include a device and a port for both ends. */
bool cable_header_read(CableHeader *header, char *const *headings, size_t count);
