/*
 * The pool that owns every allocation in libshim.
 *
 * Each program judges one container and then calls execve or exits, so nothing is freed on the
 * way: a pointer that libshim returns stays valid until mem_release. Running out of memory ends the
 * process, which starts no container.
 */
#pragma once

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* Grows a pool array by one element and names it: MEM_APPEND(list, count) = value. */
#define MEM_APPEND(items, count)                                                                   \
    (*((items) = mem_grow((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++]))

/* Returns `count` zeroed elements of `size` bytes. */
void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Returns `items` or a larger copy, with room for element `count`. `items` starts as NULL. */
void *mem_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* The exit status for running out of memory: EXIT_FAILURE, unless a main sets another. */
extern int mem_failure_status;

/* Says that memory has run out, and exits with that status. */
_Noreturn void mem_exhausted(void);

/* For a loop over input of any length: frees all that was allocated since the mark was taken. */
struct mem_mark {
    const void *block;
    size_t used;
};
struct mem_mark mem_mark(void);
void mem_release_to(struct mem_mark mark);

/* Frees the whole pool. */
void mem_release(void);
