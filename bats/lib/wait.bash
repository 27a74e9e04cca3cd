# Bounded polling.

# Repeats a command until it succeeds. The bound is only there to end a test that hangs.
wait_for() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		if ((SECONDS > deadline)); then
			echo "timed out waiting for: $*" >&2
			return 1
		fi
		sleep 0.05
	done
}

# Succeeds once the process has ended.
process_gone() {
	[[ ! -e /proc/$1 ]]
}
