/* The image of one of Docker's containers, in the classic store or in containerd's. */
#pragma once

#include "engine/engine.h"

/* Notes where the image lies, from the container's config.v2.json. False if that does not say. */
bool docker_image_locate(struct json *container, struct engine_info *engine);

MUST_CHECK int docker_image_read(const struct spec *spec, struct engine_info *engine,
                                 struct errors *errors);
