#!/usr/bin/env bats
# The supervisor as an init.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

# Succeeds once the container has printed this many lines.
printed() {
	(($(wc -l <"$BUNDLE/output") >= $1))
}

# Succeeds if the supervisor has just one child, dead or alive.
has_one_child() {
	(($(pgrep --count --parent "$SUPERVISOR") == 1))
}

@test "the supervisor holds only CAP_KILL, is under seccomp, and is at most 1 MiB resident" {
	start_idle_bundle
	assert_supervisor "$SUPERVISOR"
}

@test "the supervisor is confined before the agent's first instruction" {
	edit_bundle "$BUNDLE" '.process.args = ["cat", "/proc/1/status"]'
	for _ in {1..10}; do
		run_bundle
		assert_line CapPrm:$'\t'0000000000000020 Seccomp:$'\t'2
	done
}

@test "the agent can neither signal the supervisor nor open its descriptors" {
	bundle_script 'kill -TERM 1; echo x >/proc/1/fd/1; cat /proc/1/environ'
	run_bundle
	assert_contains "kill pid 1: Operation not permitted"
	assert_contains '/proc/1/fd/1: Permission denied'
	assert_contains "/proc/1/environ': Permission denied"
}

@test "the container exits with the agent's status, or 128 plus its signal" {
	local row
	for row in '0 exit 0' '1 exit 1' '127 exit 127' '255 exit 255' '143 kill -TERM $$' '137 kill -KILL $$' \
		'3 sleep 600 & exit 3'; do
		bundle_script "${row#* }"
		run "-${row%% *}" shim run --bundle "$BUNDLE" box
		assert_output ''
	done
}

@test "every signal that can be caught is forwarded, with no capabilities in the spec" {
	local signals=({1..8} {10..17} {20..31} {34..64}) signal
	cp "$(probe signals)" "$ROOTFS/bin/signals"
	bundle_script 'exec signals' '.process.capabilities = {}'
	start_bundle
	wait_for printed 1
	for signal in "${signals[@]}"; do
		kill "-$signal" "$SUPERVISOR"
	done
	wait_for printed $((${#signals[@]} + 1))
	# SIGCONT would discard the stop signals that are still pending.
	shim kill box CONT
	wait_for printed $((${#signals[@]} + 2))
	assert_equal "$(sort "$BUNDLE/output")" "$(printf '%s\n' ready 18 "${signals[@]}" | sort)"
}

@test "the agent starts with the signal mask and dispositions that it has without idshim" {
	local expected
	edit_bundle "$BUNDLE" '.process.args = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]'
	expected=$(bare run --bundle "$BUNDLE" box)
	run_bundle
	assert_success
	assert_output "$expected"
}

@test "orphans are reaped, and their statuses do not end the container" {
	bundle_script 'for i in $(seq 100); do (exit 9 &); done; echo ready; exec sleep 600'
	start_bundle
	wait_for printed 1
	wait_for has_one_child
	shim exec box true
}

@test "the supervisor survives being stopped and continued" {
	bundle_script 'trap "echo term; exit" TERM; echo ready; while :; do sleep 600 & wait; done'
	start_bundle
	wait_for printed 1
	shim kill box STOP
	wait_for grep -q '^State:.T' "/proc/$SUPERVISOR/status"
	kill -CONT "$SUPERVISOR"
	shim kill box TERM
	wait_for grep -qx term "$BUNDLE/output"
}

@test "the agent alone holds a passed descriptor" {
	bundle_script 'cat <&3; exec sleep 600'
	start_bundle --preserve-fds 1 3<<<passed
	wait_for grep -qx passed "$BUNDLE/output"
	assert_supervisor "$SUPERVISOR"
}

@test "under socket activation, LISTEN_PID is the agent's" {
	bundle_script 'cat <&3; echo $LISTEN_FDS $((LISTEN_PID - $$))' '.process.env += ["LISTEN_FDS=1"]'
	output=$(LISTEN_FDS=1 sh -c 'LISTEN_PID=$$ exec "$@"' - \
		"$BUILD/idshim" --root "$RUNTIME_ROOT" run --bundle "$BUNDLE" box 3<<<socket)
	assert_output $'socket\n1 0'
}

@test "the agent reopens its pipes through /dev" {
	bundle_script 'cat /dev/stdin >/dev/stdout && echo error >/dev/stderr'
	output=$(echo input | shim run --bundle "$BUNDLE" box 2>&1)
	assert_equal "$(sort <<<"$output")" $'error\ninput'
}

@test "a null device or a file given as stdio keeps its owner" {
	mknod -m 666 "$BUNDLE/null" c 1 3
	start_idle_bundle <"$BUNDLE/null"
	assert_equal "$(stat -c %u "$BUNDLE/null" "$BUNDLE/output")" $'0\n0'
}

@test "200 runs of true on a terminal all exit with 0" {
	edit_bundle "$BUNDLE" '.process.args = ["true"] | .process.terminal = true'
	# The runtime wants a terminal of its own.
	run expect - "$BUILD/idshim" --root "$RUNTIME_ROOT" run --bundle "$BUNDLE" box <<-'TCL'
		set timeout 60
		for {set i 0} {$i < 200} {incr i} {
			spawn -noecho {*}$argv
			expect eof
			incr statuses([lrange [wait] 2 end])
		}
		puts [array get statuses]
	TCL
	assert_output '{0 0} 200'
}
