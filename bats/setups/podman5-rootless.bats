#!/usr/bin/env bats
# Rootless Podman: idshim and the runtime are in Podman's user namespace.

load ../lib/helpers
load ../lib/shared
load ../lib/modes

@test "an ID beyond the ranges is id-unmapped" {
	assert_unmapped_refused '0, 1-65536'
}

@test "the agent is one of the user's subordinate IDs" {
	assert_host_ids 100999:101000
}

@test "the user's configuration comes first, and the log is the user's" {
	assert_rootless_paths
}

@test "the host network and a public device run, and a private device is refused" {
	assert_rootless_binds
}

@test "a grant applies, under --userns and --uidmap too, since the creator is the operator" {
	assert_grant_applies
	assert_grant_applies --userns keep-id
	# With or without idshim, this crun cannot reach the bundle unless the map holds the user.
	assert_grant_applies --uidmap 0:0:2000 --gidmap 0:0:2000
}
