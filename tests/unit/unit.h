/*
 * What the unit tests share. Each test, and each row of a table, starts in an empty scratch folder
 * with no errors.
 *
 * Text that these functions take is shorthand: ' stands for ", @ for the scratch folder, and # for
 * 63 zeros, so that "#a" is a container's ID or a digest.
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "json/json.h"

/* Defines a test, and adds it to the program's list. */
#define TEST(name)                                                                                 \
    static void name(void **no_state);                                                             \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        add_test(#name, name);                                                                     \
    }                                                                                              \
    static void name(__attribute__((unused)) void **no_state)
void add_test(const char *name, CMUnitTestFunction function);

/* Loops over a table. A failure is told with the row's number. */
#define FOR_EACH(row, rows)                                                                        \
    for (__typeof__(&(rows)[0]) row = (rows); begin_row((size_t)(row - (rows)), ARRAY_SIZE(rows)); \
         row++)
bool begin_row(size_t index, size_t count);

extern struct errors errors;

/*
 * Checks a result and `errors`, and empties those. `expected` is NULL for success. Else it is
 * "CODE: part of the message", or only the code, and one of the errors must be that.
 */
#define assert_outcome(result, expected) assert_outcome_at(result, expected, __FILE__, __LINE__)
void assert_outcome_at(int result, const char *expected, const char *file, int line);

/* In both, `expected` is shorthand, or NULL to expect NULL. */
#define assert_text(text, expected) assert_text_at(text, expected, true, __FILE__, __LINE__)
#define assert_holds(text, expected) assert_text_at(text, expected, false, __FILE__, __LINE__)
void assert_text_at(const char *text, const char *expected, bool whole, const char *file, int line);

/* The call returns -1 with this errno. */
#define assert_errno(call, number) assert_int_equal((call) == -1 ? errno : 0, number)

const char *expand(const char *shorthand);
struct bytes bytes_of(const char *shorthand);
/* The same, with a NUL for each blank. */
struct bytes with_nuls(const char *shorthand);
char *repeat(const char *text, size_t times);
/* With blanks between; and "UID:GID". */
const char *joined(struct strings list);
const char *pair(uint32_t uid, uint32_t gid);
/* An argument list that ends in NULL, from words with blanks between. */
char **words_of(const char *shorthand);

struct json *parsed(const char *shorthand);
/* On one line, with no newline; NULL for NULL. */
const char *written(struct json *value);
/* Follows keys and indexes, such as "mounts/0/source". */
struct json *member(struct json *value, const char *path);
/* Merges members, without braces, into `base`: null removes, "+key" adds to the list "key". */
const char *patched(const char *base, const char *patch);

/*
 * Makes entries, given with blanks between, and the folders on their way: "file", "folder/",
 * "fifo|", "link>target". ":MODE" may follow a file or a folder. NULL makes nothing.
 */
void make_tree(const char *entries);
void make_file(const char *path, const char *content);
/* A sparse file. */
void make_sized_file(const char *path, size_t size);
/* NULL if it cannot be read. */
const char *content_of(const char *path);
/* The permission bits, or -1 if there is nothing. */
int mode_of(const char *path);
/* Opens a folder for the rest of the row or test. */
int open_root(const char *path);

/* Runs `function` in a child, where assertions do not work. Returns its result, or 128+signal. */
int in_child(int (*function)(void));

/* From the sequence that IDSHIM_SEED picks, which starts anew for each test. */
size_t random_below(size_t limit);
#define RANDOM_ITEM(array) ((array)[random_below(ARRAY_SIZE(array))])
