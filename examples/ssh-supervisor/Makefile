# Where the supervisor listens, in the container's network namespace.
ADDRESS ?= 127.0.0.1
PORT ?= 2222

OUTPUT ?= ssh-supervisor
CFLAGS ?= -O2 -Wall -Wextra -Wconversion -Wshadow -Wwrite-strings

# Static, because it runs as root and must not use the image's loader or libraries.
$(OUTPUT): ssh-supervisor.c Makefile
	$(CC) -std=c11 -D_GNU_SOURCE -DSSH_ADDRESS='"$(ADDRESS)"' -DSSH_PORT=$(PORT) \
		$(CPPFLAGS) $(CFLAGS) -fPIE -static-pie $(LDFLAGS) -o $@ $<

.PHONY: clean
clean:
	rm -f $(OUTPUT)
