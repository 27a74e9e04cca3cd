/* The text of /proc/PID/uid_map, against strtoull and wide arithmetic; and a pair of IDs. */
#include <stdlib.h>

#include "base/idmap.h"
#include "fuzz.h"

static int64_t reference(const struct idmap *map, int64_t id)
{
    for (size_t i = 0; i < map->count; i++) {
        struct id_range range = map->ranges[i];
        if (id >= range.inside && id < (int64_t)range.inside + range.size)
            return id - range.inside + range.outside;
    }
    return UINT32_MAX;
}

static void check_translation(const struct idmap *map, uint32_t id)
{
    uint32_t outside;
    int64_t expected = reference(map, id);
    REQUIRE(idmap_translate(map, id, &outside) ? outside == expected && outside != UINT32_MAX
                                               : expected >= UINT32_MAX);
}

void fuzz(struct bytes input)
{
    struct ids ids;
    char *next = text_copy(input.data, input.size);
    if (ids_parse(input.data, &ids)) {
        REQUIRE(ids.uid <= ID_MAX && ids.uid == strtoull(next, &next, 10) && *next++ == ':');
        REQUIRE(ids.gid <= ID_MAX && ids.gid == strtoull(next, &next, 10) && !*next);
    }

    struct idmap map;
    if (!idmap_parse(input.data, &map))
        return;
    fuzz_check_text(idmap_describe(&map));
    for (size_t i = 0; i < map.count; i++) {
        struct id_range range = map.ranges[i];
        REQUIRE(range.inside == strtoull(next, &next, 10));
        REQUIRE(range.outside == strtoull(next, &next, 10));
        REQUIRE(range.size == strtoull(next, &next, 10));
        check_translation(&map, range.inside - 1);
        check_translation(&map, range.inside);
        check_translation(&map, range.inside + range.size - 1);
        check_translation(&map, range.inside + range.size);
    }
    REQUIRE(text_equal(next, map.count ? "\n" : ""));
}
