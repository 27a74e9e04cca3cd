#!/usr/bin/env bats
# What must hold under every engine, version and mode.

load ../lib/helpers
load ../lib/shared

setup_file() {
	make_shared_image
}

@test "identity, exec, workspace and volume hold, and outlast a restart" {
	local agent
	agent=$(agent_credentials 1000 1001 app)
	shim_run -d --name box -v /data -e HOME=/root -e IDSHIM_UID=0 app \
		sh -c "{ $CREDENTIALS; } >>/sandbox/starts; echo up; exec sleep 600"
	wait_for logged box up

	run engine exec box sh -c "$CREDENTIALS
		stat -c %u:%g /sandbox
		echo kept >/data/file
		sed s/:1000:1001:/:0:0:/ /etc/passwd >/tmp/passwd && cat /tmp/passwd >/etc/passwd"
	assert_success
	assert_output "$agent"$'\n'1000:1001

	# The engine now resolves `app` to root.
	engine restart -t 120 box
	wait_for logged box up 2
	run engine exec box sh -c "$CREDENTIALS; cat /sandbox/starts /data/file; grep -c ^app:x:0:0: /etc/passwd"
	assert_success
	assert_output "$(printf '%s\n' "$agent" "$agent" "$agent" kept 1)"

	assert_equal "$(engine exec --user 0 --privileged box sh -c "$CREDENTIALS" 2>/dev/null)" "$agent"

	run engine exec box cat /run/openshell/identity.json
	assert_equal "$(jq -c '[.source, .declaration, .uid, .gid]' <<<"$output")" '["image","app",1000,1001]'
}

@test "the workspace is writable on a read-only root" {
	run shim_run --rm --read-only --cap-drop ALL app \
		sh -c 'echo mine >/sandbox/file && cat /sandbox/file >/dev/stdout; touch /home/app/x 2>&1; exit 7'
	assert_status 7
	assert_output $'mine\ntouch: /home/app/x: Read-only file system'
}

@test "a host folder and a named volume are refused, and the refusal is logged" {
	run shim_run --rm -v "$BATS_TEST_TMPDIR:/host" -v cache:/cache app echo agent ran
	assert_refused mount-forbidden "$BATS_TEST_TMPDIR" cache
	refute_contains 'agent ran'
	assert_equal "$(grep -o 'idshim: mount-forbidden' <<<"$output" | wc -l)" 2
	assert_equal "$(logged_codes)" mount-forbidden
}
