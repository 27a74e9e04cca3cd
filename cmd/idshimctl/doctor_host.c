#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/host.h"
#include "base/lsm.h"
#include "base/path.h"
#include "base/rights.h"
#include "base/rootfs.h"
#include "doctor.h"

static void check_config(struct exam *exam)
{
    const struct config *config = &exam->config;
    struct errors errors = {0};
    if (config_load(exam->options->choice, &exam->config, &errors) < 0) {
        doctor_say(exam, "config", HEALTH_FAIL, "%s", errors.items[0].message);
        return;
    }
    const char *source = config->path ? config->path : "the defaults";
    const char *mode = config->fixed ? text_format("fixed mode as %u:%u", config->fixed_ids.uid,
                                                   config->fixed_ids.gid)
                                     : "image mode";
    if (config->audit)
        doctor_say(exam, "config", HEALTH_WARN,
                   "%s: %s, but only audited, so new containers run untouched; set \"enforcement\" "
                   "to \"enforce\" when ready",
                   source, mode);
    else
        doctor_say(exam, "config", HEALTH_OK, "%s: %s, enforcing", source, mode);
}

static const char *program_problem(const char *name)
{
    const char *path = host_sibling(name);
    if (!path)
        return text_format("%s is missing from beside idshimctl", name);
    struct reply reply = spawn_run(WORDS(path, "--version"));
    const char *line = child_first_line(&reply);
    if (text_equal(line, text_format("%s version " IDSHIM_VERSION, name)))
        return NULL;
    return text_format("%s is not of version " IDSHIM_VERSION " (%s)", path,
                       *line ? line : child_complaint(&reply));
}

static void check_programs(struct exam *exam)
{
    const char *problem = program_problem("idshim");
    if (problem || (problem = program_problem("idshim-init")) ||
        (problem = program_problem("idshim-hook")))
        doctor_say(exam, "programs", HEALTH_FAIL, "%s; install idshim again", problem);
    else
        doctor_say(exam, "programs", HEALTH_OK, "version " IDSHIM_VERSION " in %s",
                   path_parent(host_sibling("idshim"), 1));
}

static void check_runtime(struct exam *exam)
{
    struct errors errors = {0};
    const char *runtime = config_runtime(&exam->config, &errors);
    if (!runtime) {
        doctor_say(exam, "runtime", HEALTH_FAIL, "%s", errors.items[0].message);
        return;
    }
    struct reply reply = spawn_run(WORDS(runtime, "--version"));
    if (!reply.ok) {
        doctor_say(exam, "runtime", HEALTH_FAIL, "%s does not run (%s); install it again", runtime,
                   child_complaint(&reply));
        return;
    }
    exam->runtime = runtime;
    doctor_say(exam, "runtime", HEALTH_OK, "%s: %s", runtime, child_first_line(&reply));
}

/* Why an event could not be appended, or NULL. It creates nothing. */
static const char *log_problem(const char *log)
{
    const char *path = log;
    while (!file_may_exist(path))
        path = path_parent(path, 1);
    struct stat status;
    struct statvfs disk;
    if (access(path, W_OK) < 0 || stat(path, &status) < 0 || statvfs(path, &disk) < 0)
        return text_errno(errno);
    if (S_ISDIR(status.st_mode) == text_equal(path, log))
        return text_errno(S_ISDIR(status.st_mode) ? EISDIR : ENOTDIR);
    return disk.f_blocks > 0 && disk.f_bavail == 0 ? "its disk is full" : NULL;
}

static void check_log(struct exam *exam)
{
    const char *log = exam->config.audit_log;
    const char *problem = log ? log_problem(log) : "HOME is not set";
    if (problem)
        doctor_say(exam, "log", HEALTH_WARN,
                   "cannot write %s: %s, so events are lost; correct that, or set \"audit_log\"",
                   log ? log : "the log", problem);
    else
        doctor_say(exam, "log", HEALTH_OK, "%s", log);
}

/* Tried, since a version number says nothing of backports, or of a filter that we run under. */
static struct strings missing_kernel_features(void)
{
    struct strings missing = {0};
    AUTO_CLOSE int root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
    AUTO_CLOSE int again = rootfs_open(root, "/", O_PATH);
    if (again < 0)
        strings_add(&missing, "openat2");
    struct statx status;
    if (statx(root, "", AT_EMPTY_PATH, STATX_MNT_ID, &status) < 0 ||
        !(status.stx_mask & STATX_MNT_ID))
        strings_add(&missing, "mount IDs in statx");
    if (rights_check(root, F_OK) < 0)
        strings_add(&missing, "faccessat2");
    /* A kernel that has filters gets as far as reading this one. */
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0, 0) < 0 && errno != EFAULT)
        strings_add(&missing, "seccomp filters");
    return missing;
}

static void check_kernel(struct exam *exam)
{
    struct utsname host = {0};
    uname(&host);
    struct strings missing = missing_kernel_features();
    if (missing.count > 0)
        doctor_say(exam, "kernel", HEALTH_FAIL,
                   "%s lacks %s; use Linux 5.12 or later, with seccomp", host.release,
                   strings_join(&missing, ", "));
    else
        doctor_say(exam, "kernel", HEALTH_OK, "Linux %s", host.release);
}

static void check_security_module(struct exam *exam)
{
    enum selinux_mode selinux = selinux_mode();
    const char *apparmor = apparmor_mode();
    if (selinux != SELINUX_OFF)
        doctor_say(exam, "security", HEALTH_OK, "SELinux, %s",
                   selinux == SELINUX_ENFORCING ? "enforcing" : "permissive");
    else if (apparmor)
        doctor_say(exam, "security", HEALTH_OK, "AppArmor, %s",
                   text_equal(apparmor, "enforce") ? "enforcing" : apparmor);
    else
        doctor_say(exam, "security", HEALTH_OK, "neither SELinux nor AppArmor is on");
}

void doctor_host(struct exam *exam)
{
    check_config(exam);
    check_programs(exam);
    check_runtime(exam);
    check_log(exam);
    check_kernel(exam);
    check_security_module(exam);
}
