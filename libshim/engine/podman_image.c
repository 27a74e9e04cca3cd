#include "engine/podman_image.h"

#include <string.h>

#include "base/mem.h"
#include "base/path.h"
#include "base/table.h"
#include "engine/records.h"

/* containers/storage names a file after its key: "=" and the key in padded base64. */
static const char *big_data_name(const char *key)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strlen(key);
    char *name = mem_alloc(length * 2 + 6, 1);
    char *end = stpcpy(name, "=");
    for (size_t i = 0; i < length; i += 3) {
        uint32_t group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < length ? (unsigned char)key[i + j] : 0);
        for (size_t j = 0; j < 4; j++)
            *end++ = (char)(i + j <= length ? digits[group >> (18 - 6 * j) & 63] : '=');
    }
    return name;
}

void podman_image_locate(const struct strings *stores, const char *driver, const char *image,
                         struct engine_info *engine)
{
    engine->image_id = text_format("sha256:%s", image);
    const char *name = big_data_name(engine->image_id);
    for (size_t i = 0; i < stores->count; i++)
        strings_add(&engine->image_sources,
                    text_format("%s/%s-images/%s/%s", stores->items[i], driver, image, name));
}

/* Of several stores that hold the image, Podman too takes the first. */
static const char *find_config(const struct engine_info *engine)
{
    for (size_t i = 0; i < engine->image_sources.count; i++)
        if (file_may_exist(engine->image_sources.items[i]))
            return engine->image_sources.items[i];
    return NULL;
}

static struct json *load_entry(const char *config)
{
    struct json *images = records_load(path_join(path_parent(config, 2), "images.json"), NULL);
    return records_find_entry(images, path_base(path_parent(config, 1)));
}

int podman_image_read(const struct spec *spec, struct engine_info *engine, struct errors *errors)
{
    (void)spec;
    if (!engine->image_id) {
        engine->declaration = "";
        return 0;
    }
    const char *config = find_config(engine);
    if (!config)
        return FAIL(errors, ERROR_ENGINE_UNREADABLE,
                    "the config of image %s is in no store that idshim knows; list Podman's other "
                    "image stores under \"image_stores\"",
                    engine->image_id);

    /* The store computes these from the content. An image's names may hold any digest. */
    struct json *digests = json_object(json_lookup(load_entry(config), "big-data-digests"));
    records_add_digest(engine, engine->image_id);
    for (size_t i = 0; i < json_count(digests); i++)
        if (text_after(json_key(json_at(digests, i)), "manifest"))
            records_add_digest(engine, json_string(json_at(digests, i)));
    return records_read_config(config, engine, errors);
}

/* The layers of every store, by their IDs. An image's may lie in several. */
static struct table index_layers(const struct engine_info *engine)
{
    struct table by_id = {0};
    for (size_t i = engine->image_sources.count; i-- > 0;) {
        const char *images = path_parent(engine->image_sources.items[i], 2);
        int length = (int)(strlen(images) - strlen("images"));
        struct json *layers =
            records_load(text_format("%.*slayers/layers.json", length, images), NULL);
        for (size_t j = 0; j < json_count(json_array(layers)); j++) {
            const char *id = json_string(json_lookup(json_at(layers, j), "id"));
            if (id)
                table_put(&by_id, id, json_at(layers, j));
        }
    }
    return by_id;
}

/*
 * Podman 4 loads an archive that puts one image's config on another's layers, and files it under
 * the first one's ID. The store does record each layer's real digest, so those are compared here.
 */
bool podman_image_layers_match(const struct engine_info *engine)
{
    const char *config = find_config(engine);
    struct json *image = config ? load_entry(config) : NULL;
    struct table layers = index_layers(engine);
    struct strings listed =
        json_strings(json_get(json_get(engine->image_config, "rootfs"), "diff_ids"));
    const char *id = json_string(json_lookup(image, "layer"));
    for (size_t i = listed.count; i-- > 0;) {
        struct json *layer = id ? table_get(&layers, id) : NULL;
        if (!text_equal(json_string(json_lookup(layer, "diff-digest")), listed.items[i]))
            return false;
        id = json_string(json_lookup(layer, "parent"));
    }
    return image && !id;
}

/* The manifest lies beside the config. */
bool podman_image_lacks_annotation(const struct engine_info *engine, const char *name)
{
    for (size_t i = 0; i < engine->image_sources.count; i++) {
        const char *path = path_join(path_parent(engine->image_sources.items[i], 1), "manifest");
        struct json *manifest = json_object(records_load(path, NULL));
        if (manifest)
            return !json_lookup(json_get(manifest, "annotations"), name) && !json_fault(manifest);
    }
    return !engine->image_id;
}
