/*
 * What the logged containers needed, each thing once. The log may have any length, so this is kept
 * outside the pool, which the reader empties after each line.
 */
#pragma once

#include "config/config.h"
#include "log/event_log.h"

/* With more than this many, the rest are only counted. */
enum { NEEDS_LIMIT = 20000 };

/*
 * `engine` is NULL for any. Returns a list. Each need has "image" (with "name", "id" and "refusal",
 * any of which may be null), the "digests" of that image, and one of these, or none for an image
 * that was only seen:
 *
 *     "settings"  members for a rule
 *     "grant"     a grant; with "pattern" too, if several generated names fit that
 *     "problem"   a code that no setting mends, with its "message"
 *     "allow"     true: audit mode ran it, and an allow-list would not have
 */
MUST_CHECK struct json *needs_collect(const struct config *config, const char *engine,
                                      int64_t since, struct errors *errors);
