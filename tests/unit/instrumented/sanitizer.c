/*
 * The sanitizers' options for the host's programs. They are compiled in because a hook gets no
 * variables of ours, and reports go to files because a runtime may throw a hook's stderr away.
 */

#ifndef SANITIZER_REPORTS
#define SANITIZER_REPORTS "."
#endif
#define OPTIONS "log_path=\"" SANITIZER_REPORTS "/report\":exitcode=99"

const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
    return OPTIONS ":detect_stack_use_after_return=1";
}

const char *__ubsan_default_options(void)
{
    return OPTIONS ":print_stacktrace=1";
}
