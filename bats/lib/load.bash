# What the fault, load and limit tests share. STRESS=full runs them at full size.

# scaled SMALL FULL: prints the one that applies.
scaled() {
	if [[ ${STRESS-} == full ]]; then echo "$2"; else echo "$1"; fi
}

# Shows a count among the results.
report() {
	echo "# $*" >&3
}

# Runs a command without the trap by which bats follows each line, which would dominate a long loop.
untraced() (
	trap - DEBUG
	"$@"
)

# at_once COUNT COMMAND...: runs COMMAND 1 to COMMAND COUNT side by side, and fails if any does.
at_once() {
	local i pid pids=() failed=0
	for ((i = 1; i <= $1; i++)); do
		"${@:2}" "$i" 3>&- &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || failed=$((failed + 1))
	done
	((failed == 0)) || fail "$failed of $1 failed: ${*:2}"
}

# in_turn COUNT COMMAND...: runs COMMAND 1 to COMMAND COUNT, up to the first that fails.
in_turn() {
	local i
	for ((i = 1; i <= $1; i++)); do
		"${@:2}" "$i"
	done
}

# A command for the agent, which prints all that says who it is.
# shellcheck disable=SC2034 # The tests use it.
CREDENTIALS='grep -E "^(Uid|Gid|Groups|Cap(Inh|Prm|Eff|Amb)|NoNewPrivs):" /proc/self/status | xargs'

# credentials_of UID GID: prints what $CREDENTIALS must.
credentials_of() {
	local none=0000000000000000
	echo "Uid: $1 $1 $1 $1 Gid: $2 $2 $2 $2 Groups:" \
		"CapInh: $none CapPrm: $none CapEff: $none CapAmb: $none NoNewPrivs: 1"
}

# inventory DIR...: lists the files there, all mounts, and every process of idshim's or a container's.
inventory() {
	{
		find "$@"
		cut -d ' ' -f 5 /proc/self/mountinfo
		grep -shE '^(idshim|runc|crun|conmon|containerd-shim)' /proc/[0-9]*/comm
	} | sort
}

# inventory_within FILE DIR...: succeeds if the inventory holds no more than the one in FILE, which
# may have caught a process or a mount on its way out.
inventory_within() {
	inventory "${@:2}" | comm -13 "$1" - >"$1.new" && [[ ! -s $1.new ]]
}

# assert_inventory FILE DIR...: all that has been added to the inventory in FILE goes again.
assert_inventory() {
	wait_for inventory_within "$@" || fail "left behind: $(<"$1.new")"
}
