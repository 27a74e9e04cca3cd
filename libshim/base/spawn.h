/* Running other programs: from an argument list that begins with a path, never through a shell. */
#pragma once

#include "base/file.h"
#include "base/text.h"

enum { SPAWN_STREAMS = 3 };

/* Starts a child with these as its stdin, stdout and stderr. Returns its PID, or -1 and errno. */
pid_t spawn_start(struct strings words, const int streams[SPAWN_STREAMS]);

struct reply {
    bool ok; /* it ran, and exited with 0 */
    struct bytes out;
    const char *err; /* its stderr, or why it did not run */
};

/* Runs a program to its end, and keeps what it prints. */
struct reply spawn_run(struct strings words);
struct reply spawn_feed(struct strings words, struct bytes input);
