/* What Podman tells conmon, which is the runtime's parent. */
#pragma once

/* The value of a global flag, such as "--root", that Podman runs `id` with; or NULL. */
const char *conmon_podman_flag(const char *id, const char *flag);

/* The path of the runtime that conmon runs for the container `id`; or NULL. */
const char *conmon_runtime(const char *id);
