#!/usr/bin/env bats
# The workspace, /sandbox.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

@test "the workspace is made for the agent, and persists" {
	run_spec 'stat -c "%u:%g %a" /sandbox; echo kept >~/file'
	assert_output '1000:1001 755'
	run_spec 'cat /sandbox/file; echo more >>/sandbox/file' read_only
	assert_success
	assert_output kept
}

@test "on a read-only root, the workspace alone is writable" {
	run_spec 'touch /sandbox/file /home/app/file' read_only
	assert_output 'touch: /home/app/file: Read-only file system'
}

@test "only /sandbox itself changes hands" {
	fresh_rootfs "mkdir -p sandbox/dir; touch sandbox/keep; ln -s $OUTSIDE sandbox/link; chmod 555 sandbox"
	configure_fixed
	run_spec 'cd /sandbox; touch new; stat -c %u:%g . keep dir link'
	assert_lines 1500:1500 0:0 0:0 0:0
	assert_equal "$(stat -c %u "$OUTSIDE")" 1000
}

@test "a /sandbox that is a link or a file is refused, and never reaches the host" {
	local prepare
	configure_fixed
	for prepare in "ln -s $OUTSIDE sandbox" 'ln -s ../../outside sandbox' 'ln -s /tmp sandbox' \
		'touch sandbox' 'mkfifo sandbox'; do
		fresh_rootfs "$prepare"
		run_spec 'touch /sandbox/new' read_only
		assert_refused path-reserved /sandbox 'make it a directory'
	done
	assert_equal "$(ls "$OUTSIDE") $(stat -c %u "$OUTSIDE")" 'file 1000'
}

@test "a tmpfs at /sandbox is the agent's, even over a closed directory" {
	fresh_rootfs 'mkdir -m 555 sandbox'
	run_spec 'touch /sandbox/file; stat -c %u:%g /sandbox; stat -fc %T /sandbox' 'tmpfs("/sandbox")'
	assert_lines 1000:1001 tmpfs
}

@test "a mount at /sandbox keeps its owner and its access" {
	chown 1234:1234 "$OUTSIDE"
	chmod 755 "$OUTSIDE"
	configure_fixed
	run_spec 'stat -c "%u:%g %a" /sandbox; touch /sandbox/new' 'bind("/sandbox")'
	assert_lines '1234:1234 755' 'touch: /sandbox/new: Permission denied'
	grant path "$OUTSIDE" ro
	run_spec 'cat /sandbox/file; touch /sandbox/file' 'read_only | bind("/sandbox"; "bind,ro")'
	assert_lines outside 'touch: /sandbox/file: Read-only file system'
}

@test "a mount below /sandbox lies on the workspace, and is not chowned" {
	chmod 755 "$OUTSIDE"
	configure_fixed
	run_spec 'touch /sandbox/new; stat -c %u /sandbox /sandbox/data' 'read_only | bind("/sandbox/data")'
	assert_lines 1500 1000
}

@test "a kernel filesystem cannot be the workspace" {
	run_spec true 'mount("proc"; "proc"; "/sandbox"; "")'
	assert_refused path-reserved workspace
}

@test "a working directory that is made in the workspace is the agent's" {
	run_spec 'pwd; stat -c %u . ..' 'cwd("/sandbox/a/b")'
	assert_lines /sandbox/a/b 1000 1000
}

@test "links that the agent leaves in the workspace are judged at the next start" {
	local filter='tmpfs("/sandbox/a/openshell") | cwd("/sandbox/work")'
	run_spec 'ln -s /opt /sandbox/a; ln -s /proc/1 /sandbox/work'
	assert_success
	run_spec true "$filter"
	assert_each_refused path-reserved 'leads to /opt/openshell,' 'leads to /proc/1,'
}

@test "the agent cannot move or remove the workspace" {
	run_spec 'mv /sandbox /tmp/moved 2>/dev/null || rmdir /sandbox'
	assert_contains "rmdir: '/sandbox': Permission denied"
}
