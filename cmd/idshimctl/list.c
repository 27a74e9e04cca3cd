/* idshimctl list: the containers that use idshim. */
#include "commands.h"
#include "dossier.h"
#include "identity/record.h"

static const enum tone tones[] = {
    [STANDING_PENDING] = TONE_PLAIN,
    [STANDING_MANAGED] = TONE_GOOD,
    [STANDING_LEGACY] = TONE_DOUBTFUL,
    [STANDING_DAMAGED] = TONE_BAD,
};

static void add_row(struct grid *grid, const struct container *container,
                    const struct dossier *dossier)
{
    bool managed = dossier->standing == STANDING_MANAGED;
    grid_add(grid, output_id(container->id), TONE_PLAIN);
    grid_add(grid, container->name, TONE_PLAIN);
    grid_add(grid, container->image, TONE_PLAIN);
    grid_add(grid, container->state, TONE_PLAIN);
    grid_add(grid, standing_name(dossier->standing), tones[dossier->standing]);
    grid_add(grid, output_ids(managed ? &dossier->identity : NULL), TONE_PLAIN);
}

static struct json *describe(const struct container *container, const struct dossier *dossier)
{
    bool managed = dossier->standing == STANDING_MANAGED;
    struct json *json = json_new_object();
    json_set_string(json, "id", container->id);
    json_set_string(json, "name", container->name);
    json_set_string(json, "image", container->image);
    json_set_string(json, "state", container->state);
    json_set_string(json, "runtime", container->runtime);
    json_set_string(json, "treatment", standing_name(dossier->standing));
    json_set(json, "identity", managed ? record_json(&dossier->identity) : json_new_string(NULL));
    return json;
}

static bool is_gone(const struct client *client, const struct container *container)
{
    struct container again;
    return !container_find(client, container->id, &again) && !again.id;
}

enum status command_list(const struct options *options)
{
    struct client client;
    struct containers containers;
    const char *problem = client_open(options->engine, &client);
    if (problem || (problem = container_list(&client, &containers)))
        return complain(STATUS_ERROR, "%s", problem);

    struct config config;
    config_load(options->choice, &config, &(struct errors){0});
    struct grid grid = grid_titled("CONTAINER,NAME,IMAGE,STATE,TREATMENT,IDENTITY");
    struct json *json = json_new_array();
    for (size_t i = 0; i < containers.count; i++) {
        const struct container *container = &containers.items[i];
        struct dossier dossier;
        problem = dossier_read(&client, container, &config, &dossier);
        if (problem && !is_gone(&client, container))
            return complain(STATUS_ERROR, "%s", problem);
        if (problem || dossier.standing == STANDING_FOREIGN)
            continue;
        add_row(&grid, container, &dossier);
        json_append(json, describe(container, &dossier));
    }

    if (options->json)
        output_json(json);
    else
        grid_print(&grid);
    return STATUS_FINE;
}
