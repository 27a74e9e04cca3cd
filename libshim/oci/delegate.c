#include "oci/delegate.h"

#include <string.h>

#include "base/mem.h"
#include "base/path.h"
#include "base/spawn.h"

static const struct known_flag runc_flags[] = {{"criu", 0, true}, {"version", 'v', false}, {0}};

static const struct known_flag crun_flags[] = {
    {"cgroup-manager", 0, true}, {"help", '?', false},    {"log-level", 0, true},
    {"usage", 0, false},         {"version", 'V', false}, {0},
};

static const struct known_flag no_flags[] = {{0}};

const struct delegate delegates[] = {
    {"runc", runc_flags, "*", "*/state.json", "init_process_pid"},
    {"crun", crun_flags, "*", "*/status", "pid"},
    {"youki", no_flags, "*", "*/state.json", "pid"},
    {"runsc", no_flags, "*", "*/state.json", "pid"},
};

const size_t delegate_count = ARRAY_SIZE(delegates);

bool delegate_may_run_vms(const char *path)
{
    struct reply version = spawn_run(WORDS(path, "--version"));
    for (size_t i = 0; i < delegate_count; i++)
        if (text_equal(path_base(path), delegates[i].name) ||
            strstr(version.out.data, text_format("%s version", delegates[i].name)))
            return false;
    return version.ok;
}
