/*
 * The two seccomp filters. This is a program that runs during the build and prints them as C, so
 * that no container start pays for libseccomp.
 */
#include <errno.h>
#include <linux/filter.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"
#include "guest/filters.h"

static const int supervisor_calls[] = {
    SCMP_SYS(rt_sigtimedwait), SCMP_SYS(rt_sigtimedwait_time64),
    SCMP_SYS(wait4),           SCMP_SYS(kill),
    SCMP_SYS(write),           SCMP_SYS(close),
    SCMP_SYS(restart_syscall), SCMP_SYS(exit_group),
};

/* The other ABIs that a machine runs. A call through one that is not listed kills the agent. */
static const struct {
    uint32_t native, other;
} companions[] = {
    {SCMP_ARCH_X86_64, SCMP_ARCH_X86},
    {SCMP_ARCH_X86_64, SCMP_ARCH_X32},
    {SCMP_ARCH_AARCH64, SCMP_ARCH_ARM},
    {SCMP_ARCH_S390X, SCMP_ARCH_S390},
};

static void must(int result)
{
    if (result < 0) {
        (void)fprintf(stderr, "cannot compile a seccomp filter: %s\n", strerror(-result));
        exit(EXIT_FAILURE);
    }
}

static scmp_filter_ctx agent_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    uint32_t native = seccomp_arch_native();
    must(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
    for (size_t i = 0; i < ARRAY_SIZE(companions); i++)
        if (companions[i].native == native)
            must(seccomp_arch_add(filter, companions[i].other));

    unsigned clone_flags = native == SCMP_ARCH_S390X ? 1 : 0;
    must(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 1,
                          SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER)));
    must(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                          SCMP_CMP(clone_flags, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER)));
    /* A filter cannot read clone3's flags. On ENOSYS, a C library goes back to clone. */
    must(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0));
    return filter;
}

static scmp_filter_ctx supervisor_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    for (size_t i = 0; i < ARRAY_SIZE(supervisor_calls); i++)
        must(seccomp_rule_add(filter, SCMP_ACT_ALLOW, supervisor_calls[i], 0));
    return filter;
}

static void print_filter(const char *name, scmp_filter_ctx filter)
{
    must(seccomp_rule_add(filter, SCMP_ACT_ERRNO(FILTER_PROBE_ERRNO), SCMP_SYS(getpgid), 1,
                          SCMP_A0(SCMP_CMP_EQ, FILTER_PROBE_PID, 0)));
    FILE *program = tmpfile();
    must(program ? seccomp_export_bpf(filter, fileno(program)) : -EIO);
    rewind(program);

    printf("static struct sock_filter %s[] = {\n", name);
    for (struct sock_filter step; fread(&step, sizeof step, 1, program) == 1;)
        printf("    {%#x, %u, %u, %#x},\n", step.code, step.jt, step.jf, step.k);
    printf("};\n");
    must(fclose(program) == 0 && fflush(stdout) == 0 ? 0 : -EIO);
    seccomp_release(filter);
}

int main(void)
{
    print_filter("agent_filter", agent_filter());
    print_filter("supervisor_filter", supervisor_filter());
    return EXIT_SUCCESS;
}
