/*
 * Refusals. A function that takes `struct errors *` returns 0, or returns -1 after adding at least
 * one entry. Nothing in libshim prints them.
 */
#pragma once

#include <stddef.h>

#include "base/text.h"

enum error_code {
    ERROR_USER_MISSING,
    ERROR_USER_ROOT,
    ERROR_USER_MALFORMED,
    ERROR_USER_UNKNOWN,
    ERROR_GROUP_UNKNOWN,
    ERROR_GROUP_REQUIRED,
    ERROR_ACCOUNT_FILE,
    ERROR_USER_OVERRIDE,
    ERROR_ID_UNMAPPED,
    ERROR_GROUPS_RETAINED,
    ERROR_MOUNT_FORBIDDEN,
    ERROR_HOST_ACCESS,
    ERROR_PATH_RESERVED,
    ERROR_RECORD_INVALID,
    ERROR_CONFIG_INVALID,
    ERROR_BUNDLE_INVALID,
    ERROR_ENGINE_UNREADABLE,
    ERROR_USAGE,
};

/* Podman passes on no more than 8 KiB of a runtime's message. */
enum { ERRORS_KEPT = 8 };

struct error {
    enum error_code code;
    const char *message; /* "what is wrong; what to do", in one line of ASCII */
};

struct errors {
    struct error items[ERRORS_KEPT];
    size_t count;
    size_t dropped; /* found after `items` was full */
};

/* Adds an entry. Untrusted text among the arguments must come through text_safe. */
void errors_add(struct errors *errors, enum error_code code, const char *format, ...)
    PRINTF_LIKE(3);

/* errors_add as an expression that is -1, in a way that static analysers can see. */
#define FAIL(...) (errors_add(__VA_ARGS__), -1)

/* The public name of a code, such as "user-root". */
const char *error_code_name(enum error_code code);

/* One "idshim: CODE: message" line an entry, with no newline after the last. */
char *errors_format(const struct errors *errors);
