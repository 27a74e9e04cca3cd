/* The main of every test program, and the life of a test. */
#include "unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"

struct errors errors;

static struct CMUnitTest tests[64];
static char scratch[PATH_MAX];
static int root = -1;
static size_t row_number;
static uint64_t seed, generator;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

static int reset(void)
{
    errors = (struct errors){0};
    file_close(&root);
    root = -1;
    umask(022);
    return chdir(scratch) == 0 ? nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT)
                               : -1;
}

static int set_up(void **state)
{
    (void)state;
    generator = seed;
    row_number = 0;
    return reset();
}

static int tear_down(void **state)
{
    (void)state;
    if (row_number)
        print_message("# the next test failed in row %zu\n", row_number);
    mem_release();
    return reset();
}

void add_test(const char *name, CMUnitTestFunction function)
{
    static size_t count;
    if (count == ARRAY_SIZE(tests))
        abort();
    tests[count++] = (struct CMUnitTest){name, function, set_up, tear_down, NULL};
}

bool begin_row(size_t index, size_t count)
{
    assert_int_equal(reset(), 0);
    row_number = index < count ? index + 1 : 0;
    return index < count;
}

const char *expand(const char *shorthand)
{
    size_t size = 1;
    for (const char *next = shorthand; *next; next++)
        size += *next == '@' ? strlen(scratch) : *next == '#' ? 63 : 1;

    char *text = mem_alloc(size, 1), *end = text;
    for (const char *next = shorthand; *next; next++) {
        if (*next == '@' || *next == '#')
            end = stpcpy(end, *next == '@' ? scratch : repeat("0", 63));
        else
            *end++ = (char)(*next == '\'' ? '"' : *next);
    }
    return text;
}

int open_root(const char *path)
{
    file_close(&root);
    root = open(expand(path), O_PATH | O_DIRECTORY | O_CLOEXEC);
    assert_true(root >= 0);
    return root;
}

int in_child(int (*function)(void))
{
    int status;
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* cmocka's handlers would go on with the next test, in the child. */
        for (int number = 1; number < SIGRTMIN; number++)
            (void)signal(number, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        exit(function());
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Knuth's linear congruential generator, whose high bits are the good ones. */
size_t random_below(size_t limit)
{
    generator = generator * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(generator >> 32) % limit;
}

int main(void)
{
    const char *given = getenv("IDSHIM_SEED"), *parent = getenv("TMPDIR");
    if (given && !text_to_number(given, strlen(given), UINT64_MAX, &seed)) {
        (void)fputs("IDSHIM_SEED is no number; give it one, or leave it unset\n", stderr);
        return EXIT_FAILURE;
    }
    char *folder = text_format("%s/unit.XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder) || !realpath(folder, scratch)) {
        perror("cannot make a scratch folder in TMPDIR");
        return EXIT_FAILURE;
    }
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(scratch) < 0 || failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
