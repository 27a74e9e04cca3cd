/* Every process enters the container as root, in a program that idshim mounted. */
#pragma once

#include "oci/process.h"

struct entry {
    struct strings words; /* the command that takes the place of the first `replaced` words */
    size_t replaced;
    struct strings bounding;  /* as the engine gave it */
    struct strings protected; /* variables */
    bool operator_program;    /* it holds what the creator gave, and keeps the working directory */
};

/* The words that run a command through `idshim-init VERB`. `notice` may be NULL. */
struct strings entry_through_init(const char *verb, const char *cwd, const char *notice);

/* The mask of capabilities that idshim-init needs and `bounding` lacks. It gives them up again. */
uint64_t entry_lent_capabilities(const struct strings *bounding);

/* Rewrites the user, capabilities, environment and command of a process. */
void entry_rewrite(const struct process *process, const struct entry *entry);
