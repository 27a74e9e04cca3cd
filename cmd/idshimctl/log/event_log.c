#include "log/event_log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/host.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/spawn.h"
#include "common/output.h"

/* Well above the longest event. A longer line is read in pieces, none of which is an event. */
enum { LINE_LIMIT = 8 << 20 };

struct event event_parse(struct bytes line)
{
    struct json *json = json_object(json_parse(line, NULL));
    struct json *container = json_lookup(json_lookup(json, "device"), "container");
    struct json *unmapped = json_lookup(json, "unmapped");
    return (struct event){
        .line = line,
        .json = json,
        .time = json_number(json_lookup(json, "time"), INT64_MAX),
        .id = json_string(json_lookup(container, "uid")),
        .name = json_string(json_lookup(container, "name")),
        .image = json_string(json_lookup(json_lookup(container, "image"), "name")),
        .engine = json_string(json_lookup(unmapped, "caller")),
        .outcome = json_string(json_lookup(unmapped, "outcome")),
        .treatment = json_string(json_lookup(unmapped, "treatment")),
        .rule = json_string(json_lookup(unmapped, "rule")),
        .image_id = json_string(json_lookup(json_lookup(container, "image"), "uid")),
        .digests = json_array(json_lookup(unmapped, "digests")),
        .warnings = json_array(json_lookup(unmapped, "warnings")),
        .released = unmapped && !memmem(json_source(unmapped).data, json_source(unmapped).size,
                                        "\"rule\":", strlen("\"rule\":")),
        .violations = json_array(json_lookup(unmapped, "violations")),
    };
}

static bool may_match(const char *line, const struct strings *starts)
{
    for (size_t i = 0; i < starts->count; i++)
        if (strstr(line, text_format("\"%s", starts->items[i])))
            return true;
    return starts->count == 0;
}

/* Closes `fd`. */
static int read_stream(const char *path, int fd, const struct event_reader *reader)
{
    static char line[LINE_LIMIT];
    FILE *stream = fdopen(fd, "r");
    if (!stream) {
        file_close(&fd);
        return -1;
    }
    size_t number = 0;
    for (struct mem_mark mark = mem_mark(); fgets(line, sizeof line, stream);
         mem_release_to(mark)) {
        number++;
        if (!may_match(line, &reader->starts) || (*line && !line[strspn(line, " \t\r\n")]))
            continue;
        size_t bom = text_bom_length(line);
        struct event event = event_parse((struct bytes){line + bom, strlen(line + bom)});
        if (event.id)
            reader->visit(&event, reader->context);
        else if (reader->reports_damage && !event.outcome)
            print_error(EXIT_OK, "line %zu of %s is no event, and is passed over", number, path);
    }
    int result = ferror(stream) ? -1 : 0;
    return fclose(stream) == 0 ? result : -1;
}

static bool read_compressed(const char *path, int fd, const struct event_reader *reader)
{
    const char *gzip = host_find_program("gzip");
    int ends[2], status;
    if (!gzip || pipe2(ends, O_CLOEXEC) < 0)
        return false;
    pid_t child = spawn_start(WORDS(gzip, "-dc"), (const int[]){fd, ends[1], STDERR_FILENO});
    close(ends[1]);
    bool whole = read_stream(path, ends[0], reader) == 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0 && whole;
}

static int unreadable(const char *path, struct errors *errors)
{
    return FAIL(errors, ERROR_SYSTEM,
                "cannot read %s: %m; run idshimctl as the user that the engine runs as", path);
}

static int read_file(const char *path, const struct event_reader *reader, struct errors *errors)
{
    int fd = file_open(path);
    if (fd < 0)
        return errno == ENOENT ? 0 : unreadable(path, errors);
    if (!text_ends_with(path, ".gz"))
        return read_stream(path, fd, reader) < 0 ? unreadable(path, errors) : 0;

    bool whole = read_compressed(path, fd, reader);
    close(fd);
    return whole ? 0
                 : FAIL(errors, ERROR_SYSTEM,
                        "cannot unpack %s; install gzip, or move the file away", path);
}

/* logrotate adds ".1" or "-20250131", and perhaps ".gz". */
static bool is_rotated(const char *name, const char *log_name)
{
    const char *suffix = text_after(name, log_name);
    if (!suffix || (*suffix != '.' && *suffix != '-'))
        return false;
    size_t length = strspn(++suffix, "0123456789-");
    return length > 0 && (!suffix[length] || text_equal(suffix + length, ".gz"));
}

int event_log_read(const char *path, const struct event_reader *reader, struct errors *errors)
{
    const char *parent = path_parent(path, 1);
    DIR *directory = opendir(parent);
    if (!directory)
        return errno == ENOENT ? 0 : unreadable(parent, errors);
    int result = 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(directory));)
        if (is_rotated(entry->d_name, path_base(path)))
            result = read_file(path_join(parent, entry->d_name), reader, errors);
    closedir(directory);
    return result < 0 ? -1 : read_file(path, reader, errors);
}

void event_keep_text(char **kept, const char *text)
{
    free(*kept);
    *kept = strdup(text);
    if (!*kept)
        mem_exhausted();
}
