/* Events of release 0.1.0, whose violations are only a code and a message. */
#pragma once

#include "json/json.h"

/* Adds the "grant" or the "rule" that the message stands for, if any. */
void released_complete(struct json *violation);
