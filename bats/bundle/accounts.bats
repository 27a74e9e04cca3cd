#!/usr/bin/env bats
# The image's /etc/passwd and /etc/group, as untrusted input.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

# Prints this many letters.
letters() {
	head -c "$1" /dev/zero | tr '\0' x
}

@test "junk, comments, blank lines, NIS lines, CRLF and a missing last newline change nothing" {
	printf '%s\r\n' '# app:x:0:0::/:/bin/sh' '' junk ':::' '+app::0:0:::' '-app' '+' 'other:x:none:0' \
		'apple:x:7:7::/:/bin/sh' 'twice:x:8:8::/:' 'twice:x:8:8::/:' >"$ROOTFS/etc/passwd"
	printf '\0\377\napp:x:1000:1001::/home/app:/bin/sh' >>"$ROOTFS/etc/passwd"
	printf '%s\r\n' '#staff:x:0:' '+staff::0:' junk 'staff:x:50:' >"$ROOTFS/etc/group"
	run_declared app:staff
	assert_agent 1000 50
	run_declared 1000
	assert_agent 1000 1001
}

@test "a line of 70 KB before the entry is read past, and one above 1 MiB is refused" {
	{ echo "crowd:x:7:$(letters 70000)" && echo staff:x:50:; } >"$ROOTFS/etc/group"
	run_declared app:staff
	assert_agent 1000 50
	{ echo staff:x:50: && echo "crowd:x:7:$(letters 1048576)"; } >"$ROOTFS/etc/group"
	run_bundle
	assert_refused account-file 'line 2 ' /etc/group '1 MiB'
}

@test "a second entry for the name or the ID is refused, with both lines" {
	echo app:x:0:0::/:/bin/sh >>"$ROOTFS/etc/passwd"
	run_declared app
	assert_refused account-file 'line 3 ' /etc/passwd 'line 2'
	sed -i '$c alias:x:1000:7::/:/bin/sh' "$ROOTFS/etc/passwd"
	run_declared 1000
	assert_refused account-file 'line 3 ' 'line 2'
	run_declared app
	assert_agent 1000 1001
	echo staff:x:51: >>"$ROOTFS/etc/group"
	run_declared app:staff
	assert_refused account-file 'line 5 ' /etc/group 'line 3'
}

@test "a malformed matching entry is refused, with its line" {
	local entry
	bundle_declares app
	for entry in app app:x:1000:1001 app:x:1000:1001::/:/bin/sh:more app:x::1001::/: app:x:1000:::/: \
		app:x:-1:1001::/: app:x:4294967296:1001::/: app:x:1000:2147483648::/: app:x:0x3e8:1001::/:; do
		printf '%s\n' '# accounts' "$entry" >"$ROOTFS/etc/passwd"
		run_bundle
		assert_refused account-file 'line 2 ' /etc/passwd
	done
	echo staff:x:fifty: >"$ROOTFS/etc/group"
	run_declared 1000:staff
	assert_refused account-file 'line 1 ' /etc/group
}

@test "a sparse passwd of 1 GiB is refused in little memory" {
	bundle_declares app
	truncate -s 1G "$ROOTFS/etc/passwd"
	run prlimit --as=$((12 << 20)) "$BUILD/idshim" --root "$RUNTIME_ROOT" run --bundle "$BUNDLE" box
	assert_refused account-file '16 MiB'
}

@test "an account file that is no regular file is refused without blocking" {
	local file make
	bundle_declares app:staff
	for file in passwd group; do
		mv "$ROOTFS/etc/$file" "$ROOTFS/etc/real"
		for make in 'ln -s real' 'ln -s /etc/real' 'ln -s nowhere' mkfifo mkdir; do
			$make "$ROOTFS/etc/$file"
			run timeout 120 "$BUILD/idshim" --root "$RUNTIME_ROOT" run --bundle "$BUNDLE" box
			assert_refused account-file "/etc/$file" 'USER 1000:1000'
			rm -d "$ROOTFS/etc/$file"
		done
		mv "$ROOTFS/etc/real" "$ROOTFS/etc/$file"
	done
}

@test "a link on the way to the files is refused" {
	mv "$ROOTFS/etc" "$ROOTFS/store"
	ln -s store "$ROOTFS/etc"
	run_declared app
	assert_refused account-file 'symbolic link'
}

@test "a pair opens no account file" {
	rm "$ROOTFS"/etc/{passwd,group}
	ln -s /nix/passwd "$ROOTFS/etc/passwd"
	ln -s /nix/group "$ROOTFS/etc/group"
	run_declared 1234:1235
	assert_agent 1234 1235
}

@test "with no files, a name is unknown and a bare UID needs a group" {
	rm -r "${ROOTFS:?}/etc"
	run_declared app
	assert_refused user-unknown
	run_declared 1000:staff
	assert_refused group-unknown
	run_declared 1000
	assert_refused group-required
}

@test "a start and an exec leave /etc as it was, also for a pair with no entry" {
	cp -a "$ROOTFS/etc" "$BUNDLE/etc"
	bundle_declares 1234:1235
	start_idle_bundle
	shim exec box true
	diff -r "$BUNDLE/etc" "$ROOTFS/etc"
}
