/* Running other programs: from an argument list, never through a shell. */
#pragma once

#include "base/file.h"
#include "base/mem.h"
#include "base/text.h"

/* A list that lasts to the end of the block. Do not add to it: use words_join. */
#define WORDS(...)                                                                                 \
    ((struct strings){(const char *[]){__VA_ARGS__}, ARRAY_SIZE(((const char *[]){__VA_ARGS__}))})

/* Returns a new list in the pool. */
struct strings words_join(struct strings first, struct strings second);

struct reply {
    bool ok; /* it ran, and exited with 0 */
    struct bytes out;
    const char *err; /* its stderr, or why it did not run */
};

/* Runs the program at the absolute path that comes first in `words`, and waits for it. */
struct reply child_run(struct strings words);
struct reply child_feed(struct strings words, struct bytes input);

/* Runs a program that is looked up by its name. */
struct reply child_run_tool(const char *name, struct strings arguments);

/* The line of a failed program's stderr that says why. Untrusted. */
const char *child_complaint(const struct reply *reply);

/* The first line of its stdout, or "". */
const char *child_first_line(const struct reply *reply);

/*
 * Between these two, an interrupt reaches only the children, and ends idshimctl at the second. So
 * whatever is created between them is also removed.
 */
void child_hold_interrupts(void);
void child_release_interrupts(void);

/* "idshim-PURPOSE-RANDOM": a name for something temporary. */
const char *child_unique_name(const char *purpose);
