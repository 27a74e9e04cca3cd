/* All that idshimctl prints for people passes through here, and comes out as printable ASCII. */
#pragma once

#include "base/json.h"
#include "identity/identity.h"

/* Exit statuses, from best to worst. */
enum status {
    STATUS_FINE,
    STATUS_REFUSED, /* or not found */
    STATUS_ERROR,
};

/* Prints "idshimctl: what is wrong; what to do" on stderr, and returns `status`. */
enum status complain(enum status status, const char *format, ...) PRINTF_LIKE(2);

/* Prints libshim's errors on stderr, and returns STATUS_ERROR. */
enum status complain_of(const struct errors *errors);

void output_line(const char *text);
void output_json(struct json *value);

/* "1000:1001", or "-" for NULL. */
const char *output_ids(const struct identity *identity);

/* A container's ID, cut as the engines cut it. */
const char *output_id(const char *id);

/* Shows only on a terminal. */
enum tone {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_DOUBTFUL,
    TONE_BAD,
    TONE_HEADING,
};

struct cell {
    const char *text; /* NULL prints as "-" */
    enum tone tone;
};

/* Cells, row after row. Set `columns` and leave the rest zero. */
struct grid {
    size_t columns;
    struct cell *cells;
    size_t count;
};

/* A grid whose first row is `titles`, which has a comma between them. */
struct grid grid_titled(const char *titles);
void grid_add(struct grid *grid, const char *text, enum tone tone);
/* A row of a two-column grid. */
void grid_add_field(struct grid *grid, const char *label, const char *value);
void grid_print(const struct grid *grid);
