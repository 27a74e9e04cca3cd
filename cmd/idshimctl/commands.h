/* One file a command. Each returns the exit status. */
#pragma once

#include "config/config.h"
#include "output.h"

struct options {
    struct config_choice choice;
    const char *engine; /* "docker", "podman" or NULL */
    bool json;
    const char *bundle;
    bool make_default;
    bool dry_run;
    bool undo;
    struct strings operands;
    struct strings run_flags; /* what follows "--" */
};

enum status command_check(const struct options *options);
enum status command_inspect(const struct options *options);
enum status command_list(const struct options *options);
enum status command_why(const struct options *options);
enum status command_setup(const struct options *options);
enum status command_doctor(const struct options *options);
