/* Volumes' names in the log. They are the creator's text. */
#pragma once

#include <stdbool.h>

/* True for a name that the engines take, and so one with no "*" in it. */
bool volume_name_is_plain(const char *name);

/* The name with a "*" for each part that looks generated; NULL with none, or too little else. */
const char *volume_name_pattern(const char *name);
