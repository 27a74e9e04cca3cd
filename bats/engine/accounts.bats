#!/usr/bin/env bats
# The image's account files under an engine, which reads and may write them first.

load ../lib/helpers
load ../lib/agent

@test "the account files stay byte for byte as the image has them" {
	make_app_image
	make_rootfs "$BATS_TEST_TMPDIR/rootfs"
	run shim_run --rm agent-app sha256sum etc/passwd etc/group
	assert_output "$(cd "$BATS_TEST_TMPDIR/rootfs" && sha256sum etc/passwd etc/group)"
}

@test "a second entry is refused with its line, though the engine takes the first" {
	import_image agent-user 'echo app:x:0:0::/:/bin/sh >>etc/passwd' -c 'USER app'
	run shim_run --rm agent-user true
	assert_refused account-file 'line 3 ' /etc/passwd
}

@test "a name behind a linked /etc/passwd is refused, though the engine follows the link" {
	import_image agent-user 'mv etc/passwd etc/real; ln -s real etc/passwd' -c 'USER app'
	run shim_run --rm agent-user true
	assert_refused account-file 'symbolic link' 'USER 1000:1000'
}
