#include "base/mem.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 4 };

/* One malloc a block, not a bump allocator, so that AddressSanitizer sees every overrun. */
struct block {
    struct block *next;
    alignas(max_align_t) char data[];
};

static struct block *pool;

int mem_failure_status = EXIT_FAILURE;

/* The one place where the library speaks: there is no memory left to carry an error in. */
static _Noreturn void exit_out_of_memory(void)
{
    (void)fputs("idshim: system-error: out of memory; free some, or raise the limit\n", stderr);
    _exit(mem_failure_status);
}

void *mem_alloc(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) ||
        __builtin_add_overflow(total, sizeof(struct block), &total))
        exit_out_of_memory();

    struct block *block = calloc(1, total);
    if (!block)
        exit_out_of_memory();
    block->next = pool;
    pool = block;
    return block->data;
}

void *mem_grow(void *items, size_t count, size_t size)
{
    if (!items)
        return mem_alloc(FIRST_CAPACITY, size);

    /* Capacity is not stored: it is always the next power of two. */
    bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    return full ? memcpy(mem_alloc(count * 2, size), items, count * size) : items;
}

const void *mem_mark(void)
{
    return pool;
}

void mem_release_to(const void *mark)
{
    while (pool && pool != mark) {
        struct block *next = pool->next;
        free(pool);
        pool = next;
    }
}

void mem_release(void)
{
    mem_release_to(NULL);
}
