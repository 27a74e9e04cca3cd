#!/usr/bin/env bats
# What idshimctl needs from each kind of host: where records lie, and where configuration goes.

load ../lib/helpers
load ../lib/ctl

teardown() {
	if [[ $ENGINE == podman ]]; then
		podman_restore
	else
		common_teardown
	fi
}

@test "check and inspect give the identity that the container gets, and a user can run setup" {
	local flags=()
	! has_trait auto || flags=(--userns auto)
	! has_trait keep-id || flags=(--userns keep-id)
	make_image app -c 'USER app'
	run ctl check --engine "$ENGINE" --json app -- "${flags[@]}"
	assert_success
	assert_json '.[0].identity | [.uid, .gid]' '[1000,1001]'
	local predicted
	predicted=$(jq -c '.[0].identity' <<<"$output")

	run shim_run --name box app cat /run/openshell/identity.json
	assert_json . "$predicted"
	run ctl inspect --engine "$ENGINE" --json box
	assert_success
	assert_json . "$predicted"

	if ((ROOTLESS)); then
		"assert_rootless_${ENGINE}_setup"
	fi
}

assert_rootless_docker_setup() {
	chown "$ENGINE_USER:" "$DAEMON_JSON"
	edit_json "$DAEMON_JSON" 'del(.runtimes.idshim)'
	run ctl setup docker
	assert_success
	assert_contains 'systemctl --user reload docker'
	assert_equal "$(jq . "$DAEMON_JSON")" "$(jq . "$WORK/daemon.json")"
	# The very bytes, so that the daemon need not be restarted.
	cp "$WORK/daemon.json" "$DAEMON_JSON"

	run "$BUILD/idshimctl" setup docker
	assert_status 2
	assert_contains "Docker's daemon is rootless"
}

assert_rootless_podman_setup() {
	podman_unregister
	run ctl setup podman
	assert_success
	assert_contains "$ENGINE_HOME/.config/containers/containers.conf.d/idshim.conf"
	run engine start --attach box
	assert_json .uid 1000
}
