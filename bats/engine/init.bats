#!/usr/bin/env bats
# The supervisor as an engine's PID 1.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup_file() {
	make_app_image
}

@test "under --cap-drop ALL the supervisor is confined and small, and stop reaches the agent" {
	local pid
	shim_run --detach --name box --cap-drop ALL agent-app sh -c 'trap "exit 42" TERM; touch /tmp/ready; sleep 600 & wait'
	pid=$(container_pid box)
	wait_for test -e "/proc/$pid/root/tmp/ready"
	assert_supervisor "$pid"
	# The engine would end an agent that missed the signal with 137.
	engine stop -t 120 box
	assert_equal "$(engine wait box)" 42
}

@test "the engine reports the agent's status and its signal" {
	run -127 shim_run --rm agent-app sh -c 'exit 127'
	run shim_run --rm agent-app sh -c 'kill -USR1 $$'
	assert_status 138
}

@test "the agent reopens its pipes, and a start without stdin leaves the host's /dev/null alone" {
	local owner
	owner=$(stat -c %u:%g /dev/null)
	run shim_run --rm --interactive agent-app sh -c 'cat /dev/stdin >/dev/stdout && echo error >/dev/stderr' <<<input
	assert_equal "$(sort <<<"$output")" $'error\ninput'
	run shim_run --rm agent-app sh -c 'echo out >/dev/stdout'
	assert_output out
	assert_equal "$(stat -c %u:%g /dev/null)" "$owner"
}

@test "the supervisor stands in for --init, whose mount is dropped" {
	run shim_run --rm --init agent-app sh -c 'cat /proc/$PPID/comm; echo $PPID; grep -cE "(docker|podman)-init" /proc/mounts'
	assert_output $'idshim-init\n1\n0'
}
