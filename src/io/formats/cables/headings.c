#include "io/formats/cables/headings.h"

#include "core/base/units.h"

#include <ctype.h>
#include <string.h>

enum {
    END_A,
    END_B,
    DEVICE,
    PORT,
    NAME,
    ROLE,
    TYPE,
    SPEED,
    LENGTH,
    UNIT,
    STATUS,
    FILLER,
    MEANINGS
};

static const char *const vocabulary[MEANINGS] = {
    [END_A] = " a 1 source src from local near ",
    [END_B] = " b z 2 destination dest dst to remote peer far target neighbor neighbour ",
    [DEVICE] = " device host hostname node server switch ",
    [PORT] = " port interface intf iface termination nic ",
    [NAME] = " name ",
    [ROLE] = " role kind ",
    [TYPE] = " type ",
    [SPEED] = " speed rate bandwidth ",
    [LENGTH] = " length len distance ",
    [UNIT] = " unit units ",
    [STATUS] = " status ",
    [FILLER] = " side end cable link in s ",
};

static const struct {
    const char *words, *unit;
} units[] = {
    {" g gb gbit gbps gbe ", "Gbps"},       {" mb mbit mbps ", "Mbps"}, {" kb kbit kbps ", "Kbps"},
    {" m meter meters metre metres ", "m"}, {" ft feet ", "ft"},        {" cm ", "cm"}};

typedef struct Heading {
    unsigned meanings; /* a bit for each that one of its words has */
    const char *unit;
} Heading;

/* Copies the next word, with a space on each side. "srcPort" and "device1" are two words each. */
static const char *next_word(const char *text, char *word, size_t size)
{
    const unsigned char *at = (const unsigned char *)text;
    while (*at && !isalnum(*at))
        at++;
    size_t length = 0;
    word[length++] = ' ';
    for (; isalnum(*at) && length + 2 < size; at++) {
        if (length > 1 &&
            (!isdigit(*at) != !isdigit(at[-1]) || (length > 3 && isupper(*at) && islower(at[-1]))))
            break;
        word[length++] = (char)tolower(*at);
    }
    memcpy(word + length, " ", 2);
    return length > 1 ? (const char *)at : NULL;
}

/* A heading with an unknown word, such as "Rack A", has no meanings. */
static Heading read_heading(const char *text)
{
    Heading heading = {0};
    for (char word[32]; (text = next_word(text, word, sizeof word));) {
        size_t meaning = 0, unit = 0;
        while (meaning < MEANINGS && !strstr(vocabulary[meaning], word))
            meaning++;
        while (unit < COUNT_OF(units) && !strstr(units[unit].words, word))
            unit++;
        if (meaning < MEANINGS)
            heading.meanings |= 1U << meaning;
        else if (unit < COUNT_OF(units))
            heading.unit = units[unit].unit;
        else
            return (Heading){0};
    }
    return heading;
}

static bool has(Heading heading, int meaning)
{
    return heading.meanings >> meaning & 1;
}

/* Returns CABLE_FIELDS for a column to skip. */
static CableField field_of(Heading heading, const CableHeader *header)
{
    bool has_end = has(heading, END_A) || has(heading, END_B);
    if (has(heading, SPEED))
        return FIELD_SPEED;
    if (has(heading, LENGTH))
        return has(heading, UNIT) ? FIELD_LENGTH_UNIT : FIELD_LENGTH;
    if (has(heading, STATUS))
        return has_end ? CABLE_FIELDS : FIELD_STATUS;
    if (has(heading, ROLE) || (has(heading, TYPE) && has_end && !has(heading, PORT)))
        return FIELD_ROLE;
    if (has(heading, TYPE))
        return has_end ? CABLE_FIELDS : FIELD_TYPE;
    if (has(heading, PORT))
        return FIELD_PORT;
    /* NetBox's side_a_name is the port, and follows side_a_device. */
    if (has(heading, NAME) && has_end && !has(heading, DEVICE) &&
        header->column[FIELD_DEVICE][has(heading, END_B)])
        return FIELD_PORT;
    return has(heading, DEVICE) || has_end ? FIELD_DEVICE : CABLE_FIELDS;
}

bool cable_header_read(CableHeader *header, char *const *headings, size_t count)
{
    *header = (CableHeader){0};
    for (size_t i = 0; i < count; i++) {
        Heading heading = read_heading(headings[i]);
        CableField field = field_of(heading, header);
        if (field == CABLE_FIELDS)
            continue;
        /* Of two headings that name no end, the first is end A's. */
        bool is_b = field <= FIELD_SPEED &&
                    (has(heading, END_B) || (!has(heading, END_A) && header->column[field][0]));
        if (header->column[field][is_b] && !has(heading, ROLE))
            continue;
        header->column[field][is_b] = i + 1;
        if (heading.unit && (field == FIELD_SPEED || field == FIELD_LENGTH))
            *(field == FIELD_SPEED ? &header->speed_unit : &header->length_unit) = heading.unit;
    }
    return header->column[FIELD_DEVICE][0] && header->column[FIELD_DEVICE][1] &&
           header->column[FIELD_PORT][0] && header->column[FIELD_PORT][1];
}
