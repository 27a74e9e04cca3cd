/* Callers where a platform, a build file or a hypervisor assigns identity. CRI-O is in podman.c. */
#include <string.h>

#include "base/path.h"
#include "engine/caller.h"

static bool kubernetes_owns(const struct spec *spec, const char *id)
{
    (void)id;
    return text_equal(caller_containerd_namespace(spec), "k8s.io");
}

static bool buildah_owns(const struct spec *spec, const char *id)
{
    (void)id;
    const char *number = text_after(path_base(spec->bundle), "buildah");
    return number && *number && !number[strspn(number, "0123456789")];
}

static bool vm_owns(const struct spec *spec, const char *id)
{
    (void)id;
    return spec->vm;
}

const struct caller caller_kubernetes = {.name = "kubernetes", .owns = kubernetes_owns};
const struct caller caller_buildah = {.name = "buildah", .owns = buildah_owns};
const struct caller caller_vm = {.name = "vm", .owns = vm_owns};
