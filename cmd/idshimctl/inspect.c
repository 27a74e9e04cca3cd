/* idshimctl inspect: a container's record. */
#include "commands.h"
#include "dossier.h"
#include "identity/record.h"

static void print_record(const struct container *container, const struct identity *identity)
{
    struct grid grid = {.columns = 2};
    grid_add_field(&grid, "Container",
                   text_format("%s (%s)", container->name, output_id(container->id)));
    grid_add_field(&grid, "State", container->state);
    grid_add_field(&grid, "Identity", output_ids(identity));
    grid_add_field(&grid, "User", identity->presentation_user);
    grid_add_field(&grid, "Source", identity_source(identity));
    grid_add_field(&grid, "Declaration", identity->declaration);
    grid_add_field(&grid, "Image ID", identity->image_id);
    grid_print(&grid);
}

static const char *explain_absence(const struct container *container, enum standing standing)
{
    if (standing == STANDING_LEGACY)
        return "it is legacy, and runs untouched for life; create it again to have it managed";
    if (standing == STANDING_PENDING)
        return text_format("it has never started; start it, or see idshimctl why %s",
                           container->name);
    return text_format("its runtime is %s; create it again with --runtime idshim",
                       container->runtime);
}

enum status command_inspect(const struct options *options)
{
    const char *word = options->operands.items[0];
    struct client client;
    struct container container;
    const char *problem = client_open(options->engine, &client);
    if (problem || (problem = container_find(&client, word, &container)))
        return complain(STATUS_ERROR, "%s", problem);
    if (!container.id)
        return complain(STATUS_REFUSED, "%s has no container %s; see idshimctl list", client.name,
                        word);

    /* A typo in the configuration must not hide a record. */
    struct config config;
    struct dossier dossier;
    config_load(options->choice, &config, &(struct errors){0});
    if ((problem = dossier_read(&client, &container, &config, &dossier)))
        return complain(STATUS_ERROR, "%s", problem);
    if (dossier.standing == STANDING_DAMAGED)
        return complain(STATUS_ERROR, "record-invalid: %s", dossier.damage);
    if (dossier.standing != STANDING_MANAGED)
        return complain(STATUS_REFUSED, "%s has no record: %s", container.name,
                        explain_absence(&container, dossier.standing));

    if (options->json)
        output_json(record_json(&dossier.identity));
    else
        print_record(&container, &dossier.identity);
    return STATUS_FINE;
}
