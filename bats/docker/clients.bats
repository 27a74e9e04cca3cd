#!/usr/bin/env bats
# Docker's other verbs, a daemon restart, and idshim as the default runtime.

load ../lib/helpers
load ../lib/shared

setup_file() {
	make_shared_image
}

@test "cp and commit see the workspace" {
	shim_run -d --name box app sleep 600
	assert_cp_works
	assert_commit_works
}

@test "top, pause and update reach the runtime" {
	shim_run -d --name box app sleep 600
	wait_for engine exec box pidof sleep
	run engine top box -o pid,uid,gid,comm
	assert_equal "$(awk 'NR > 1 { print $2, $3, $4 }' <<<"$output")" $'0 0 idshim-init\n1000 1001 sleep'
	assert_pause_works
	assert_update_works
}

@test "a container outlives a daemon restart with live-restore, and is still managed" {
	local pid agent
	agent=$(agent_credentials 1000 1001 app)
	restart_engine '{"live-restore": true}'
	shim_run -d --name box app sh -c "trap 'exit 42' TERM; echo up; sleep 600 & wait"
	wait_for logged box up
	pid=$(engine container inspect --format '{{.State.Pid}}' box)

	restart_engine
	inspected box '{{.State.Status}} {{.State.Pid}}' "running $pid"
	# The notice is on stderr, which an engine keeps in no order with stdout.
	assert_equal "$(engine exec --user 0 box sh -c "$CREDENTIALS" 2>/dev/null)" "$agent"
	engine stop -t 120 box
	assert_equal "$(engine wait box)" 42
	engine start box
	run engine exec box sh -c "$CREDENTIALS"
	assert_output "$agent"
}

@test "as the default runtime it manages every container and classic build step, and offers runc" {
	local context=$BATS_TEST_TMPDIR/context
	make_image rooted
	restart_engine '{"default-runtime": "idshim"}'
	run engine run --rm --network none rooted true
	assert_refused user-missing '--runtime runc'
	run bare_run --rm rooted id -u
	assert_output 0

	mkdir "$context"
	printf '%s\n' 'FROM rooted' 'RUN echo step ran' >"$context/Dockerfile"
	DOCKER_BUILDKIT=0 run engine build --network none --force-rm "$context"
	assert_refused user-missing
}
