# Bounded polling.

# Repeats a command until it succeeds; fails after $WAIT_SECONDS, 20 by default.
wait_for() {
	local deadline=$((SECONDS + ${WAIT_SECONDS:-20}))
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
