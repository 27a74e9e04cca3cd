#include "engine/docker_image.h"

#include <string.h>

#include "base/path.h"
#include "engine/records.h"

/* containerd's store takes no shorter start of an ID for one. */
enum { SHORTEST_ID = 4 };

/* Returns the hex of a "sha256:" digest, or NULL. */
static const char *digest_hex(struct json *value)
{
    const char *hex = text_after(json_string(value), "sha256:");
    return text_is_hex_id(hex) ? hex : NULL;
}

/*
 * The classic store names an image by its config. containerd's names it by an index, whose
 * platforms may declare different users; then the way leads through the container's own manifest,
 * and `image_id` stays NULL until docker_image_read has gone it.
 */
bool docker_image_locate(struct json *container, struct engine_info *engine)
{
    const char *manifest = digest_hex(json_get(json_get(container, "ImageManifest"), "digest"));
    const char *image = digest_hex(json_get(container, "Image"));
    const char *driver = json_string(json_get(container, "Driver"));
    records_add_digest(engine, json_string(json_get(container, "Image")));
    if (manifest) {
        strings_add(&engine->image_sources, manifest);
        records_add_digest(engine, text_format("sha256:%s", manifest));
    } else if (image && driver) {
        engine->image_id = text_format("sha256:%s", image);
        strings_add(&engine->image_sources, text_format("%s/image/%s/imagedb/content/sha256/%s",
                                                        engine->storage, driver, image));
    }
    /* The classic builder's steps on FROM scratch have no image. */
    return engine->image_sources.count > 0 ||
           text_equal(json_string(json_get(container, "Image")), "");
}

/* The reference is recorded as it was typed, and so may be the start of the image's ID. */
static bool may_be_id(const struct engine_info *engine)
{
    return engine->image_name && engine->digests.count > 0 &&
           text_after(text_after(engine->digests.items[0], "sha256:"), engine->image_name);
}

static int read_through_manifest(const struct spec *spec, struct engine_info *engine,
                                 struct errors *errors)
{
    if (may_be_id(engine) && strlen(engine->image_name) >= SHORTEST_ID)
        engine->reference = (struct image_name){0};
    /* The link leads to ROOT/io.containerd.runtime.v2.task/NAMESPACE/ID. */
    const char *work = path_real(path_join(spec->bundle, "work"));
    if (!work)
        return records_unreadable(spec->bundle, "the link to containerd's root is missing", errors);
    const char *blobs =
        path_join(path_parent(work, 3), "io.containerd.content.v1.content/blobs/sha256");

    const char *path = path_join(blobs, engine->image_sources.items[0]);
    struct json *manifest = records_load(path, errors);
    if (!manifest)
        return -1;
    const char *image = digest_hex(json_get(json_get(manifest, "config"), "digest"));
    if (json_fault(manifest))
        return FAIL(errors, ERROR_BUNDLE_INVALID, "in the image's manifest, %s; rebuild the image",
                    json_fault(manifest));
    if (!image)
        return records_unreadable(path, "the config has no SHA-256 digest", errors);
    engine->image_id = text_format("sha256:%s", image);
    return records_read_config(path_join(blobs, image), engine, errors);
}

/* Only a pull or a push writes a NAME@DIGEST there: `tag` and `load` refuse such a name. */
static void read_references(const char *path, struct engine_info *engine)
{
    struct json *repositories = json_lookup(records_load(path, NULL), "Repositories");
    bool named = false;
    for (size_t i = 0; i < json_count(repositories); i++) {
        struct json *references = json_at(repositories, i);
        struct bytes source = json_source(references);
        if (!memmem(source.data, source.size, engine->image_id, strlen(engine->image_id)))
            continue;
        for (size_t j = 0; j < json_count(json_object(references)); j++) {
            struct json *reference = json_at(references, j);
            if (!text_equal(json_string(reference), engine->image_id))
                continue;
            records_add_digest(engine, text_after(strchr(json_key(reference), '@'), "@"));
            named |= may_be_id(engine) &&
                     text_equal(text_after(json_key(reference), engine->image_name), ":latest");
        }
    }
    if (may_be_id(engine) && !named)
        engine->reference = (struct image_name){0};
}

int docker_image_read(const struct spec *spec, struct engine_info *engine, struct errors *errors)
{
    if (engine->image_sources.count == 0) {
        engine->declaration = "";
        return 0;
    }
    if (!engine->image_id)
        return read_through_manifest(spec, engine, errors);
    const char *config = engine->image_sources.items[0];
    read_references(path_join(path_parent(config, 4), "repositories.json"), engine);
    return records_read_config(config, engine, errors);
}
