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

# Resets idshim's configuration and log, and opens $BATS_TEST_TMPDIR to the engine's user.
common_setup() {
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
