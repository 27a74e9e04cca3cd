/* Tries each way to make a user namespace, and prints "WAY=ok" or "WAY=ERRNO" for each. */
#include <errno.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each way returns 0 or more, or a negated errno. */
static long checked(long result)
{
    return result < 0 ? -errno : result;
}

static long by_unshare(unsigned long flags)
{
    return checked(syscall(SYS_unshare, flags));
}

static long by_clone(unsigned long flags)
{
    return checked(syscall(SYS_clone, flags | SIGCHLD, 0, 0, 0, 0));
}

static long by_clone3(unsigned long flags)
{
    struct clone_args arguments = {.flags = flags, .exit_signal = SIGCHLD};
    return checked(syscall(SYS_clone3, &arguments, sizeof arguments));
}

#ifdef __x86_64__
enum { I386_CLONE = 120, I386_UNSHARE = 310, I386_CLONE3 = 435 };

/* A 64-bit program can use the 32-bit ABI, whose calls have other numbers. */
static long call_i386(int number, unsigned long first)
{
    __asm__ volatile("int $0x80"
                     : "+a"(number)
                     : "b"(first), "c"(0), "d"(0), "S"(0), "D"(0)
                     : "r8", "r9", "r10", "r11", "memory");
    return number;
}

static long by_unshare_i386(unsigned long flags)
{
    return call_i386(I386_UNSHARE, flags);
}

static long by_clone_i386(unsigned long flags)
{
    return call_i386(I386_CLONE, flags | SIGCHLD);
}

/* With no arguments the kernel answers EINVAL, which shows that the call reached it. */
static long by_clone3_i386(unsigned long flags)
{
    (void)flags;
    return call_i386(I386_CLONE3, 0);
}
#endif

/* In a child, so that each attempt starts from the same namespace. */
static void report(const char *name, long (*way)(unsigned long), unsigned long flags)
{
    pid_t child = fork();
    if (child == 0) {
        long result = way(flags);
        _exit(result < 0 ? (int)-result : 0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
        printf("%s=killed\n", name);
    else
        printf("%s=%s\n", name, WEXITSTATUS(status) ? strerrorname_np(WEXITSTATUS(status)) : "ok");
}

int main(void)
{
    report("unshare", by_unshare, CLONE_NEWUSER);
    report("unshare-with-mounts", by_unshare, CLONE_NEWUSER | CLONE_NEWNS);
    report("clone", by_clone, CLONE_NEWUSER);
    report("clone3", by_clone3, CLONE_NEWUSER);
    report("harmless-unshare", by_unshare, CLONE_FILES);
    report("harmless-clone", by_clone, 0);
#ifdef __x86_64__
    report("i386-unshare", by_unshare_i386, CLONE_NEWUSER);
    report("i386-clone", by_clone_i386, CLONE_NEWUSER);
    report("i386-clone3", by_clone3_i386, CLONE_NEWUSER);
    report("i386-harmless-clone", by_clone_i386, 0);
#endif
    return 0;
}
