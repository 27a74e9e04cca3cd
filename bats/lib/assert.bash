# Assertions on the $status and $output that bats' `run` leaves.
# shellcheck disable=SC2154 # bats sets them.

# Fails the test with a reason and the last command's output.
fail() {
	printf '%s\n--- status %s, output:\n%s\n' "$*" "${status-}" "${output-}" >&2
	[[ ! ${stderr-} ]] || printf -- '--- stderr:\n%s\n' "$stderr" >&2
	return 1
}

# The command exited with 0.
assert_success() {
	assert_status 0
}

# The command exited with anything but 0.
assert_failure() {
	((status != 0)) || fail "expected a failure"
}

# The command exited with this status.
assert_status() {
	((status == $1)) || fail "expected status $1"
}

# The output is exactly this text.
assert_output() {
	[[ $output == "$1" ]] || fail "expected the output: $1"
}

# The output holds this text.
assert_contains() {
	[[ $output == *"$1"* ]] || fail "expected the output to contain: $1"
}

# The output does not hold this text.
refute_contains() {
	[[ $output != *"$1"* ]] || fail "expected the output not to contain: $1"
}

# assert_equal ACTUAL EXPECTED: the two strings are the same.
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# assert_refused CODE [TEXT...]: idshim refused with this code, and the output holds each text.
assert_refused() {
	local text
	assert_failure || return
	for text in "idshim: $1:" "${@:2}"; do
		assert_contains "$text" || return
	done
}
