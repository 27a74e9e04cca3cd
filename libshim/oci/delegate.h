/* The delegate: the runtime that idshim hands off to. */
#pragma once

#include <stdbool.h>

/*
 * True only if the program at `path` is known not to be one that ignores a spec's "vm" section. A
 * name proves little, so this also runs it with --version.
 */
bool delegate_may_run_vms(const char *path);
