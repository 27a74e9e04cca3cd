#!/usr/bin/env bats
# Podman's other verbs, on a managed container.

load ../lib/helpers
load ../lib/shared

setup_file() {
	make_shared_image
}

@test "cp and commit see the workspace" {
	shim_run -d --name box app sleep 600
	assert_cp_works
	assert_commit_works
}

@test "top, pause and update reach the runtime" {
	shim_run -d --name box app sleep 600
	wait_for engine exec box pidof sleep
	run engine top box user comm
	assert_equal "$(xargs <<<"$output")" 'USER COMMAND root idshim-init app sleep'
	assert_pause_works
	assert_update_works
}
