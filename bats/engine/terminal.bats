#!/usr/bin/env bats
# A person at a terminal.

load ../lib/helpers
load ../lib/agent

SESSION='terminal: /dev/pts/ 1000 controlling
interrupted: 130
suspended: Stopped
resumed: pong
finished: 0
status: 5'

setup_file() {
	make_app_image
}

# Runs probes/session.exp at the shell that the engine starts for these arguments.
run_session() {
	run expect "$REPO/bats/probes/session.exp" "$ENGINE" "$@"
}

@test "Ctrl-C, Ctrl-Z and fg work in a shell as they do without idshim" {
	local name
	for name in "${RUNTIME##*/}" idshim; do
		echo "under $name"
		run_session run --runtime "$name" --rm --network none -it agent-app sh
		assert_output "$SESSION"
	done
}

@test "they work in an exec too" {
	shim_run --detach --name box agent-app sleep 600
	run_session exec -it box sh
	assert_output "$SESSION"
}

@test "a short command on a terminal keeps its output and its status" {
	for _ in 1 2 3; do
		run shim_run --rm --tty agent-app sh -c 'echo out >/dev/stdout'
		assert_success
		assert_output $'out\r'
	done
}
