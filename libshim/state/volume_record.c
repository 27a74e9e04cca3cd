#include "state/volume_record.h"

#include "base/mem.h"
#include "base/path.h"

enum { VOLUME_RECORD_VERSION = 1 };

static const char *record_of(struct origin origin)
{
    return origin.directory && text_is_hex_id(origin.volume)
               ? path_join(origin.directory, "idshim.json")
               : NULL;
}

void volume_records_load(struct container *container)
{
    container->volumes = mem_alloc(container->spec.mount_count, sizeof *container->volumes);
    for (size_t i = 0; i < container->spec.mount_count; i++) {
        const char *path = record_of(container->engine.origins[i]);
        struct json *json = path ? json_load(path, ERROR_RECORD_INVALID, "", NULL) : NULL;
        struct volume_record record = {
            .ids.uid = (uint32_t)json_number(json_lookup(json, "uid"), ID_MAX),
            .ids.gid = (uint32_t)json_number(json_lookup(json, "gid"), ID_MAX),
            .image = json_string(json_lookup(json, "image")),
        };
        if (json_number(json_lookup(json, "version"), UINT32_MAX) == VOLUME_RECORD_VERSION &&
            !json_fault(json))
            container->volumes[i] = record;
    }
}

int volume_records_store(const struct container *container, struct errors *errors)
{
    const struct engine_info *engine = &container->engine;
    if (!engine->reference.repository || engine->creator_maps)
        return 0;
    struct json *json = json_new_object();
    json_set_number(json, "version", VOLUME_RECORD_VERSION);
    json_set_number(json, "uid", container->identity.ids.uid);
    json_set_number(json, "gid", container->identity.ids.gid);
    json_set_string(json, "image", engine->reference.repository);
    for (size_t i = 0; i < container->spec.mount_count; i++) {
        const char *path = record_of(engine->origins[i]);
        if (engine->origins[i].kind == ORIGIN_OWN_VOLUME && path && !file_may_exist(path) &&
            file_commit(path, json_write(json), 0600, NULL) < 0)
            return FAIL(errors, ERROR_SYSTEM, "cannot write %s: %m; make room there, and try again",
                        text_safe(path));
    }
    return 0;
}
