# Starting an agent, and judging what it sees of itself. Load this after helpers.
# shellcheck disable=SC2034,SC2119,SC2120,SC2154 # Variables and flags are shared with bats and the tests.

# For the flags of `run`.
bats_require_minimum_version 1.5.0

# Shell for a container: prints what assert_agent reads.
REPORT='grep -E "^(Uid|Gid|Groups|Cap|NoNewPrivs|Seccomp)" /proc/self/status'

# status_field NAME: prints a field of the /proc/PID/status in $output, with single blanks.
status_field() {
	local name values
	while IFS=$' \t\r' read -ra values; do
		name=${values[0]-}
		[[ $name != "$1:" ]] || { echo "${values[*]:1}" && return; }
	done <<<"$output"
	echo absent
}

# assert_agent UID GID: the command succeeded, and reported these IDs and no privilege.
assert_agent() {
	local expected none=0000000000000000
	assert_success || return
	for expected in "Uid:$(printf '\t%s' "$1"{,,,})" "Gid:$(printf '\t%s' "$2"{,,,})" \
		Cap{Inh,Prm,Eff,Amb}:$'\t'$none NoNewPrivs:$'\t'1 Seccomp:$'\t'2; do
		assert_line "$expected" || return
	done
	assert_equal "$(status_field Groups)" ''
}

# assert_line LINE...: each is a whole line of the output.
assert_line() {
	local line
	for line; do
		[[ $'\n'$output$'\n' == *$'\n'"$line"$'\n'* ]] || fail "expected the line: $line" || return
	done
}

# assert_supervisor PID: that process on the host is root with CAP_KILL alone, confined and small.
assert_supervisor() {
	local expected resident kill=0000000000000020 none=0000000000000000
	output=$(<"/proc/$1/status")
	for expected in Name:$'\t'idshim-init Uid:$'\t0\t0\t0\t0' Cap{Prm,Eff,Bnd}:$'\t'$kill \
		Cap{Inh,Amb}:$'\t'$none NoNewPrivs:$'\t'1 Seccomp:$'\t'2; do
		assert_line "$expected" || return
	done
	resident=$(status_field VmRSS)
	((${resident% kB} <= 1024)) || fail "the supervisor has $resident resident" || return
	assert_equal "$(cd "/proc/$1/fd" && echo *)" '0 1 2'
}

# assert_no_user_namespaces: the output is that of probes/userns.c under the agent's filter.
assert_no_user_namespaces() {
	assert_line {unshare,unshare-with-mounts,clone}=EPERM clone3=ENOSYS harmless-{unshare,clone}=ok || return
	[[ $HOSTTYPE != x86_64 ]] ||
		assert_line i386-{unshare,clone}=EPERM i386-clone3=ENOSYS i386-harmless-clone=ok
}

# probe NAME: prints the path of probes/NAME.c as a static program, compiled once for a set-up.
probe() {
	local program=$WORK/probe-$1
	[[ -x $program ]] || cc -std=c11 -D_GNU_SOURCE -static -s -o "$program" "$REPO/bats/probes/$1.c" || return
	echo "$program"
}

# Does common_setup, and makes the default bundle at $BUNDLE, with an agent that runs $REPORT.
bundle_setup() {
	common_setup
	BUNDLE=$BATS_TEST_TMPDIR/bundle ROOTFS=$BATS_TEST_TMPDIR/bundle/rootfs
	# shellcheck disable=SC2016 # It is jq's variable.
	make_bundle "$BUNDLE" '.process.args = ["sh", "-c", $report]' --arg report "$REPORT"
}

# bundle_script SHELL [FILTER]: makes SHELL the agent of $BUNDLE, and applies FILTER too.
bundle_script() {
	edit_bundle "$BUNDLE" ".process.args = [\"sh\", \"-c\", \$script] | ${2:-.}" --arg script "$1"
}

# bundle_declares USER: gives $BUNDLE that declaration, and a process that asks for no one else.
bundle_declares() {
	# shellcheck disable=SC2016 # It is jq's variable.
	edit_bundle "$BUNDLE" '.annotations."io.idshim.image-user" = $user[1:] | .process.user = {uid: 0, gid: 0}' \
		--arg user "=$1"
}

# Runs $BUNDLE in the foreground as the container `box`, with these flags, under bats' `run`.
run_bundle() {
	run shim run --bundle "$BUNDLE" "$@" box
}

# run_declared USER: run_bundle with that declaration.
run_declared() {
	echo "USER $1"
	bundle_declares "$1" && run_bundle
}

# Starts $BUNDLE in the background as `box`, with these flags. Sets $SUPERVISOR, its PID on the host.
start_bundle() {
	shim run --detach --bundle "$BUNDLE" --pid-file "$BUNDLE/pid" "$@" box &>"$BUNDLE/output" ||
		{ cat "$BUNDLE/output" && return 1; }
	SUPERVISOR=$(<"$BUNDLE/pid")
}

# start_idle_bundle [FILTER]: starts an agent that sleeps, and waits until it does.
start_idle_bundle() {
	bundle_script 'echo ready; exec sleep 600' "${1-}" && start_bundle && wait_for grep -q ready "$BUNDLE/output"
}

# Prints the bundle that the runtime was given for `box`.
shadow_bundle() {
	bare state box | jq -r .bundle
}

# Prints the host's PID of an engine's container.
container_pid() {
	engine inspect --format '{{.State.Pid}}' "$1"
}

# Prints the paths of the identity records in the engine's directories for containers.
engine_records() {
	local record
	for record in "$STORE"/containers/*/*/guest/identity.json "$STORE"/*-containers/*/userdata/*/guest/identity.json; do
		[[ ! -f $record ]] || echo "$record"
	done
}

# Makes the image `agent-app`, which declares USER app. Its /etc/group lists app in root, wheel and staff.
make_app_image() {
	make_image agent-app -c 'USER app'
}
