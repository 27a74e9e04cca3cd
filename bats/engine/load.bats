#!/usr/bin/env bats
# Many containers at once and in a row, through a real engine.

load ../lib/helpers
load ../lib/load

IMAGES=$(scaled 2 10)

make_numbered_image() {
	make_image "load$1" -c "USER $((2000 + $1)):$((3000 + $1))"
}

# Prints the credentials of the container with this number.
expected() {
	credentials_of $((2001 + $1 % IMAGES)) $((3001 + $1 % IMAGES))
}

start_numbered() {
	shim_run -d --name "c$1" -v /data "load$((1 + $1 % IMAGES))" \
		sh -c "$CREDENTIALS >/sandbox/new; mv /sandbox/new /sandbox/first; exec sleep 1000" >/dev/null
}

check_numbered() {
	local script="until cat /sandbox/first 2>/dev/null; do sleep 0.1; done; $CREDENTIALS"
	assert_equal "$(engine exec "c$1" timeout 60 sh -c "$script")" "$(expected "$1")"$'\n'"$(expected "$1")"
}

@test "containers that start and exec at once each keep their image's identity" {
	local count
	count=$(scaled 3 50)
	in_turn "$IMAGES" make_numbered_image
	at_once "$count" start_numbered
	at_once "$count" check_numbered
	report "$count starts and $count execs, as $IMAGES identities"
}

# An odd one is refused.
cycle() {
	if (($1 % 2)); then
		run shim_run --rm -v "$BATS_TEST_TMPDIR:/host" load1 true
		assert_refused mount-forbidden
	else
		assert_equal "$(shim_run --rm -v /data load1 id -u)" 2001
	fi
}

@test "starts, refusals and removals leave no file, mount or process" {
	# The engines keep caches and logs of their own.
	local places=(/run "$STORE" -name '*idshim*' -o -path '*/idshim/*' -o -path '*/volumes/*/*')
	make_numbered_image 1
	cycle 0
	wait_for no_containers
	inventory "${places[@]}" >"$BATS_TEST_TMPDIR/before"
	in_turn "$(scaled 2 100)" cycle
	wait_for no_containers
	assert_inventory "$BATS_TEST_TMPDIR/before" "${places[@]}"
	report "$(scaled 2 100) cycles"
}
