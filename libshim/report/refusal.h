/* Getting a refusal past the engine, to the person at the terminal. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The refusal's lines, with nothing in them that makes an engine replace the message. */
const char *refusal_text(const struct errors *errors);

/* Appends one entry to a runtime's --log, in its --log-format. Either may be NULL. */
void refusal_log(const char *destination, const char *format, const char *text);

/*
 * For a hook under crun, which gives it /dev/null and reports only its exit code: puts the text
 * where the process `runtime` itself would, on its stderr and in its --log.
 */
void refusal_send_through(pid_t runtime, const char *text);

/* [{"code": ..., "message": ...}, ...] */
struct json *refusal_json(const struct errors *errors);
