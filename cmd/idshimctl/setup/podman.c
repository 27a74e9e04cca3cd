/*
 * A drop-in for containers.conf. --default needs no enforce_since: a container keeps the runtime
 * that it was created with.
 */
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "base/path.h"
#include "clients/podman_conf.h"
#include "clients/toml.h"
#include "setup/setup.h"

const char *setup_drop_in(const char *name)
{
    const char *only = getenv("CONTAINERS_CONF");
    if (!only || !*only)
        return edit_engine_path(text_format("containers/containers.conf.d/%s", name));
    print_error(EXIT_ERROR, "with CONTAINERS_CONF set, Podman reads no drop-in; unset it");
    return NULL;
}

const char *setup_extend_list(const char *drop_in, const char *key, const char *item)
{
    struct strings items = podman_conf_get(key, drop_in).values;
    if (!strings_contain(&items, item))
        strings_add(&items, item);
    return text_format("%s = %s\n", strrchr(key, '.') + 1, toml_list(&items));
}

enum exit_status setup_check_not_overridden(const char *drop_in, const char *key)
{
    struct errors errors = {0};
    if (podman_conf_check(&errors) < 0)
        return print_failure(&errors);
    const char *file = podman_conf_get(key, drop_in).file;
    if (!file || !text_equal(path_parent(file, 1), path_parent(drop_in, 1)) ||
        strcmp(file, drop_in) < 0)
        return EXIT_OK;
    return print_error(EXIT_ERROR, "%s sets %s, and would override %s; rename it to 50-%s", file,
                       key, path_base(drop_in), path_base(file));
}

static enum exit_status add(const struct options *options, const char *drop_in, struct plan *plan)
{
    if (options->choice.path)
        return print_error(EXIT_ERROR, "Podman cannot register a runtime with arguments; leave out "
                                       "--idshim-config, and put the file in its usual place");
    const char *program = setup_program("idshim");
    bool as_default = options->make_default || podman_conf_sets(drop_in, PODMAN_RUNTIME);
    if (!program || setup_check_not_overridden(drop_in, PODMAN_IDSHIM) != EXIT_OK ||
        setup_check_not_overridden(drop_in, PODMAN_JSON_RUNTIMES) != EXIT_OK ||
        setup_check_not_overridden(drop_in, PODMAN_NO_CGROUP_RUNTIMES) != EXIT_OK ||
        (as_default && setup_check_not_overridden(drop_in, PODMAN_RUNTIME) != EXIT_OK))
        return EXIT_ERROR;

    if (options->make_default)
        strings_add(&plan->notes, SETUP_DEFAULT_NOTE);
    const char *text =
        text_format(SETUP_DROP_IN_HEADER "[engine]\n%s%s%s\n[engine.runtimes]\nidshim = %s\n",
                    as_default ? "runtime = \"idshim\"\n" : "",
                    setup_extend_list(drop_in, PODMAN_JSON_RUNTIMES, "idshim"),
                    setup_extend_list(drop_in, PODMAN_NO_CGROUP_RUNTIMES, "idshim"),
                    toml_list(&WORDS(program)));
    return setup_own_file(drop_in, text, plan);
}

enum exit_status setup_podman(const struct options *options, struct plan *plan)
{
    const char *drop_in = setup_drop_in("idshim.conf");
    if (!drop_in)
        return EXIT_ERROR;
    strings_add(&plan->notes, text_format(SETUP_PODMAN_RELOAD, host_rootless() ? "--user " : ""));
    if (!options->undo)
        return add(options, drop_in, plan);
    enum exit_status status = file_may_exist(drop_in) ? setup_check_unused("podman") : EXIT_OK;
    return status == EXIT_OK ? setup_own_file(drop_in, NULL, plan) : status;
}
