# All that a test needs: `load ../lib/helpers`. bats/run sets these variables:
#
#   SETUP        the set-up's name            ENGINE       docker, podman or none
#   RUNTIME      the runc or crun behind      BUILD        the folder with the four programs
#   WORK         the set-up's own folder      REPO         the checkout
#   ROOTLESS     1 under a rootless engine    ENGINE_USER  who runs the engine; ENGINE_HOME too
#   CONFIG       idshim's configuration file  AUDIT_LOG    idshim's event log
#   STORE        the data root or graph root  IMAGE_STORE  Podman's separate image store, if any
#   DAEMON_JSON  Docker's configuration file  DOCKER_HOST  Docker's socket

: "${SETUP:?run the tests through bats/run}"

# shellcheck source-path=SCRIPTDIR
{
	source "$REPO/bats/lib/assert.bash"
	source "$REPO/bats/lib/bundle.bash"
	source "$REPO/bats/lib/config.bash"
	source "$REPO/bats/lib/dockerd.bash"
	source "$REPO/bats/lib/engine.bash"
	source "$REPO/bats/lib/image.bash"
	source "$REPO/bats/lib/wait.bash"
}

# Bats notes the stack before every command, which costs more than most tests do. This skips the
# commands in libraries, so a failure there is reported at the line that called it.
trace_test_alone() {
	local traced
	eval "traced=($(trap -p DEBUG))"
	# shellcheck disable=SC2064 # Bats' own trap goes in now.
	trap "[[ \$BASH_SOURCE == *.bash ]] || ${traced[2]:-:}" DEBUG
}

# Replaces how `run` fills $output. Engines and runc copy a container's two streams apart, so merged
# as they come, they have no fixed order. This gives all of stdout, then all of stderr.
bats_merge_stdout_and_stderr() {
	local out errors result=0
	{ errors=$("$@" 2>&1 >&"$out" {out}>&-) || result=$?; } {out}>&1
	printf '%s' "$errors"
	return "$result"
}

# Resets idshim's configuration and log, and opens $BATS_TEST_TMPDIR to the engine's user.
common_setup() {
	trace_test_alone
	reset_config
	chmod 755 "$BATS_RUN_TMPDIR"
	((!ROOTLESS)) || chown "$ENGINE_USER:" "$BATS_TEST_TMPDIR"
}

# Removes the test's containers and volumes, and undoes its changes to the daemon.
common_teardown() {
	case $ENGINE in
	docker) clean_docker && reset_dockerd ;;
	podman) clean_podman ;;
	none) clean_bundles ;;
	esac
}

# A file that needs more defines its own, and calls common_setup from it.
setup() {
	common_setup
}

# A file that needs more defines its own, and calls common_teardown from it.
teardown() {
	common_teardown
}
