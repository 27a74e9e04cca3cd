/*
 * How `idshimctl check` gets the verdict on the spec that an engine really makes: it runs the image
 * with an entry point that cannot exist. The runtime then judges as if enforcing, stores nothing,
 * and fails the start with its report. Whoever else uses that entry point only stops their own
 * container.
 */
#pragma once

#include "policy/subject.h"

#define PROBE_ENTRY_POINT "/proc/idshim-check"

/* Before the report, which is in hex so that no engine's quoting can change it. */
#define PROBE_MARK "idshim-check:"

bool probe_requested(const struct subject *subject);

/*
 * The keys are "identity" (a record or null), "violations" (as from refusal_json), "config" (a path
 * or null) and "id". An engine may quote a report that the image forged, but that lacks the ID.
 */
struct json *probe_report(const struct subject *subject, const struct errors *violations);

/* The message that carries a report through an engine. */
const char *probe_encode(struct json *report);

/* Finds a report in what an engine printed; or NULL. */
struct json *probe_decode(const char *output);
