/* The audit log: one OCSF 1.8.0 Device Config State Change event a line; and the journal. */
#pragma once

#include "policy/subject.h"

/*
 * Appends the event for a container: a refusal if `errors` holds any; else its audit findings, if
 * it has any; else its start. `subject` may be only partly filled, but needs its `config`. A log
 * that cannot be written stops nothing, so there is no result.
 */
void event_append(const struct subject *subject, const struct errors *errors);
