#!/usr/bin/env bats
# The workspace, /sandbox, under an engine.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

setup_file() {
	make_app_image
}

@test "the workspace is the agent's, private, and works with cp and restart" {
	shim_run -d --name box app sleep 600
	tar -C "$OUTSIDE" --owner=1000 --group=1001 -c file | engine cp - box:/sandbox
	engine exec box sh -c 'echo inside >>/sandbox/file'
	engine restart -t 0 box
	run engine exec box sh -c 'stat -c %u:%g /sandbox; cat ~/file'
	assert_lines 1000:1001 outside inside
	run_image app 'ls -A /sandbox; echo empty'
	assert_output empty
	engine cp box:/sandbox/file "$OUTSIDE/copy"
	assert_equal "$(<"$OUTSIDE/copy")" $'outside\ninside'
}

@test "under --read-only it is writable, persists and can be copied out" {
	run_image app 'echo start >>/sandbox/log; cat /sandbox/log' --name box --read-only
	assert_output start
	run engine start -a box
	assert_lines start start
	# Podman may still be unmounting the container that has just ended.
	wait_for engine cp box:/sandbox/log "$OUTSIDE/copy"
	assert_equal "$(<"$OUTSIDE/copy")" $'start\nstart'
}

@test "what the image ships in /sandbox keeps its owner, in a volume too" {
	local script='touch new; stat -c %u:%g . keep; grep -c " /sandbox " /proc/self/mountinfo || true'
	make_image keeper -c 'USER app' -c 'WORKDIR /sandbox' --prepare 'mkdir sandbox; touch sandbox/keep'
	run_image keeper "$script"
	assert_lines 1000:1001 0:0 0
	run_image keeper "$script" -v /sandbox --read-only
	assert_lines 1000:1001 0:0 1
}

@test "a /sandbox that is a link or a file is refused, and the host is untouched" {
	chown -R 1234 "$OUTSIDE"
	make_image link -c 'USER app' -c 'VOLUME /sandbox' --prepare "mkdir -p .$OUTSIDE; ln -s $OUTSIDE sandbox"
	run_image link 'touch /sandbox/new' --read-only
	assert_refused path-reserved /sandbox 'make it a directory'
	assert_equal "$(ls "$OUTSIDE") $(stat -c %u "$OUTSIDE")" 'file 1234'
	make_image file -c 'USER app' --prepare 'touch sandbox'
	run_image file true
	assert_refused path-reserved /sandbox 'make it a directory'
}

@test "a tmpfs at /sandbox is the agent's" {
	make_image keeper -c 'USER app' -c 'WORKDIR /sandbox' --prepare 'mkdir sandbox; touch sandbox/keep'
	run_image keeper 'touch new; stat -c %u:%g .; stat -fc %T .' --tmpfs /sandbox
	assert_lines 1000:1001 tmpfs
}

@test "a bind at /sandbox needs a grant, and keeps its owner and access" {
	chown 1234:1234 "$OUTSIDE"
	chmod 755 "$OUTSIDE"
	run_image app 'stat -c %u:%g /sandbox; touch /sandbox/new' --name box -v "$OUTSIDE:/sandbox"
	assert_refused mount-forbidden 'at /sandbox'
	grant path "$OUTSIDE" rw
	run engine start -a box
	assert_contains 1234:1234
	assert_contains 'touch: /sandbox/new: Permission denied'
}

@test "a workspace moves to a new identity by cp" {
	local copy=$BATS_TEST_TMPDIR/copy
	make_image stranger -c 'USER 1234:1235'
	run_image app 'umask 077; mkdir ~/notes; echo old >~/notes/file' --name old
	assert_success
	shim_run -d --name new stranger sleep 600
	engine cp old:/sandbox/. - >"$copy"
	engine exec -i new tar -C /sandbox -xof - <"$copy"
	run engine exec new sh -c 'echo new >>~/notes/file; cat ~/notes/file; stat -c %u:%g ~/notes/file'
	assert_lines old new 1234:1235
}
