#!/usr/bin/env bats
# Docker's userns-remap: the operator chose the maps.

load ../lib/helpers
load ../lib/shared
load ../lib/modes

@test "an ID beyond the ranges is id-unmapped" {
	assert_unmapped_refused 0-65535
}

@test "the agent is one of the remapped IDs" {
	assert_host_ids 201000:201001
}

@test "the cgroups are read-only, though Docker asks for them writable" {
	# shellcheck disable=SC2016 # awk's fields.
	local modes=(awk '$3 ~ /^cgroup/ { print substr($4, 1, 2) }' /proc/mounts)
	make_shared_image
	assert_equal "$(bare_run --rm --cgroupns host app "${modes[@]}" | sort -u)" rw
	assert_equal "$(shim_run --rm --cgroupns host app "${modes[@]}" | sort -u)" ro
}

@test "a grant applies" {
	assert_grant_applies
}

@test "--userns=host leaves the agent as it is" {
	make_shared_image
	run shim_run --rm --userns host app sh -c "$CREDENTIALS; touch /sandbox/file"
	assert_success
	assert_output "$(agent_credentials 1000 1001 app)"
}
