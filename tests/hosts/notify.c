/* Tells systemd that the service is ready. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

int main(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = getenv("NOTIFY_SOCKET");
    int fd = socket(AF_UNIX, SOCK_DGRAM, 0);
    if (fd < 0 || !path || snprintf(address.sun_path, sizeof address.sun_path, "%s", path) < 0)
        return EXIT_FAILURE;
    return sendto(fd, "READY=1", strlen("READY=1"), 0, (const struct sockaddr *)&address,
                  sizeof address) < 0;
}
