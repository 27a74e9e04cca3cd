/* What the harnesses share. Each is one function, `fuzz`, which aborts where a property fails. */
#pragma once

#include "base/error.h"
#include "json/json.h"

/* `input` lives in the pool, which is released after each call. */
void fuzz(struct bytes input);

#define REQUIRE(property) ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property))
_Noreturn void fuzz_fail(const char *file, int line, const char *property);

/* Returns a copy of the input up to the next line of "%%", and takes both off the input. */
struct bytes fuzz_take(struct bytes *input);

/* Requires one line of printable ASCII, or NULL. */
void fuzz_check_text(const char *text);

/* Requires errors for a negative result and only then, each fit to print and with advice. */
void fuzz_check_result(int result, const struct errors *errors);

/* Requires that text came back from JSON the same, unless bytes beyond ASCII were replaced. */
void fuzz_check_kept(const char *text, const char *returned);

/* Requires that `text` parses. */
struct json *fuzz_reparse(struct bytes text);

/* Spells out the shorthand of seeds: "@" is a scratch folder, and "#a" a 64-digit ID. */
struct bytes fuzz_expand(struct bytes text);
const char *fuzz_path(const char *shorthand);

/* Writes a file, and the folders on its way. `path` is shorthand. */
void fuzz_write(const char *path, struct bytes content);
