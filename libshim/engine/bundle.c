/* A bundle with no engine behind it. Its spec is the only record, so no mount is proven. */
#include "engine/caller.h"

static int bundle_read(const struct config *config, const struct spec *spec, struct facts *facts,
                       struct errors *errors)
{
    (void)config, (void)errors;
    facts->creator_maps = spec->user_namespace.present;
    return 0;
}

static int bundle_read_image(const struct spec *spec, struct facts *facts, struct errors *errors)
{
    struct json *annotation = json_lookup(spec->annotations, "io.idshim.image-user");
    facts->declaration = annotation ? caller_declaration(annotation) : spec->process.user_text;
    return spec_check(spec->json, "the bundle's spec", errors);
}

const struct caller caller_bundle = {
    .name = "bundle",
    .read = bundle_read,
    .read_image = bundle_read_image,
};
