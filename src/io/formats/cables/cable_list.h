/* Reads the rows of a cable list, which is a CSV file. */
#pragma once

#include "config/scenario/raw_config.h"
#include "config/scenario/settings.h"

typedef enum Role { ROLE_UNKNOWN, ROLE_SERVER, ROLE_STORAGE, ROLE_SWITCH } Role;

typedef struct CableEnd {
    const char *device, *port;
    Role role;
} CableEnd;

typedef struct Cable {
    CableEnd ends[2];
    Rate rate;     /* UNSET if the list has no speeds */
    double metres; /* UNSET if the row has no length */
    uint32_t row;  /* as a spreadsheet numbers it */
} Cable;

typedef struct CableList {
    const char *path;
    RawConfig *raw; /* takes the notes, and its arena holds the texts */
    ARRAY(Cable) cables;
    size_t mistakes; /* `error` lists the first few */
    Error *error;
} CableList;

bool cable_list_recognize(const char *path);

/* Fills `cables`, which the caller frees even on failure. A row with a mistake is counted and left
 * out, so that one try reports several. */
bool cable_list_read(CableList *list);

void cable_list_mistake(CableList *list, uint32_t row, const char *format, ...) PRINTF_LIKE(3);
void cable_list_note(CableList *list, const char *format, ...) PRINTF_LIKE(2);

/* Fails if there has been a mistake. */
bool cable_list_check(CableList *list);
