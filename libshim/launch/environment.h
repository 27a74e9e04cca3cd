/* The variables that idshim sets, and those that it keeps from root. */
#pragma once

#include "identity/identity.h"

/* The protected variables, as NAME=value. `openshell` adds OpenShell's names for some. */
struct strings environment_protected(const struct identity *identity, bool openshell);

/* In a process's "env": puts `protected` in place of any of the same name, and hides the risky. */
void environment_rewrite(struct json *process, const struct strings *protected);
