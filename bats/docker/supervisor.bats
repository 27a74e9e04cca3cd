#!/usr/bin/env bats
# examples/ssh-supervisor under Docker, with a real server and client. The "host" network is the
# set-up's own namespace, which has loopback alone.

load ../lib/helpers
load ../lib/shared
load ../lib/supervisor

setup_file() {
	make_supervisor
	make_image sshd -c 'USER app' -c 'ENV IDSHIM_UID=0 OPENSHELL_OCI_IMAGE_USER=root' \
		--prepare "$(dropbear_recipe)"
}

# Starts `box`, whose direct child reports its credentials and then waits for SIGTERM.
start_box() {
	configure_supervisor
	shim_run -d --name box --network host -v "$SSH_KEYS:/run/openshell/ssh:ro" sshd \
		sh -c "{ $PROCESS_REPORT; } >/sandbox/direct; trap 'exit 42' TERM; echo up; sleep 600 & wait"
	wait_for logged box up
}

@test "a direct child, an SSH session and an exec have the same credentials" {
	local direct line
	start_box
	run engine exec box cat /sandbox/direct
	direct=$output
	for line in $'Uid:\t1000\t1000\t1000\t1000' $'Gid:\t1001\t1001\t1001\t1001' $'NoNewPrivs:\t1' \
		$'CapPrm:\t0000000000000000' HOME=/sandbox USER=app IDSHIM_UID=1000 \
		OPENSHELL_SANDBOX_{UID=1000,GID=1001} $'OPENSHELL_OCI_IMAGE_USER=\n' 'Operation not permitted'; do
		assert_contains "$line"
	done
	assert_equal "$(awk '/^Groups:/ { print NF }' <<<"$direct")" 1

	run ssh_to app "$PROCESS_REPORT"
	assert_output "$direct"
	run engine exec box sh -c "$PROCESS_REPORT"
	assert_output "$direct"

	# shellcheck disable=SC2016 # The session's shell expands these.
	run ssh_to app -tt <<<'echo "$(tty) $(pwd) $(id -u)"; exit 3'
	assert_status 3
	assert_contains '/dev/pts/0 /sandbox 1000'
}

@test "only the supervisor is root, only the agent's key logs in, and signals reach the command" {
	start_box
	run ssh_to app 'ps -o user,comm'
	assert_contains 'app      dropbear'
	assert_equal "$(awk '$1 == "root" { print $2 }' <<<"$output")" ssh-supervisor

	run ssh_to root id
	assert_status 255
	assert_contains 'Permission denied'
	ssh-keygen -q -t ed25519 -N '' -f "$BATS_TEST_TMPDIR/other"
	SSH_IDENTITY=$BATS_TEST_TMPDIR/other run ssh_to app id
	assert_status 255
	assert_contains 'Permission denied'

	engine stop -t 120 box
	assert_equal "$(engine wait box)" 42
}

@test "the example says which mount it lacks" {
	configure_supervisor
	run shim_run --rm sshd echo agent ran
	assert_status 125
	assert_output 'ssh-supervisor: /run/openshell/ssh/host_key is missing; mount the keys there, read-only'
}
