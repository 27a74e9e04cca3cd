#include "guest/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

static bool can_run(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 || access(path, X_OK) < 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode);
}

const char *program_find(const char *name)
{
    struct strings places = path_search(name, getenv("PATH"));
    int reason = ENOENT;
    for (size_t i = 0; i < places.count; i++) {
        if (can_run(places.items[i]))
            return places.items[i];
        if (errno != ENOENT)
            reason = errno;
    }
    errno = reason;
    return NULL;
}
