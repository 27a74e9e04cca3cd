#!/usr/bin/env bats
# An engine's exec.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup_file() {
	make_app_image
}

@test "exec is the agent whatever it asks for, and is told when it asked for someone else" {
	local bounding user
	shim_run --detach --name box --cap-drop SETUID agent-app sleep 600
	run engine exec box sh -c "$REPORT"
	assert_agent 1000 1001
	refute_contains idshim:
	bounding=$(status_field CapBnd)
	for user in root 1234:1235; do
		run --separate-stderr engine exec --privileged --user "$user" box sh -c "$REPORT"
		assert_agent 1000 1001
		assert_equal "$(status_field CapBnd)" "$bounding"
		# shellcheck disable=SC2154 # bats sets it.
		assert_equal "$(grep -c '^idshim: user-override: ' <<<"$stderr")" 1
	done
	run engine exec --interactive --workdir /tmp --env HOME=/root --env LD_PRELOAD=/x.so box \
		sh -c 'cat /dev/stdin >/dev/stdout; echo $PWD $HOME $LD_PRELOAD; exit 7' <<<input
	assert_status 7
	assert_output $'input\n/tmp /sandbox /x.so'
	run engine exec --workdir /run/openshell box true
	assert_refused path-reserved
}

@test "a broken configuration stops a start, but no exec, pause or stop" {
	shim_run --detach --name box agent-app sleep 600
	printf '{\n"runtime": "/bin/false",\n}\n' >"$CONFIG"
	run shim_run --rm agent-app true
	assert_refused config-invalid "$CONFIG" 'line 2'
	run engine exec box sh -c "$REPORT"
	assert_agent 1000 1001
	engine pause box
	engine unpause box
	engine stop -t 120 box
	assert_equal "$(engine wait box)" 143
}
