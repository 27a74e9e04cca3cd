#include "oci/delegate.h"

#include <string.h>

#include "base/mem.h"
#include "base/path.h"
#include "base/spawn.h"

static const char *const container_runtimes[] = {"runc", "crun", "runsc", "youki"};

bool delegate_may_run_vms(const char *path)
{
    struct reply version = spawn_run(WORDS(path, "--version"));
    for (size_t i = 0; i < ARRAY_SIZE(container_runtimes); i++)
        if (text_equal(path_base(path), container_runtimes[i]) ||
            strstr(version.out.data, text_format("%s version", container_runtimes[i])))
            return false;
    return version.ok;
}
