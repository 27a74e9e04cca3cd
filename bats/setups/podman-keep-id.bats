#!/usr/bin/env bats
# Rootless Podman with --userns=keep-id, which maps the user's own ID, 4000, to itself.

load ../lib/helpers
load ../lib/shared
load ../lib/modes

@test "an ID beyond the ranges is id-unmapped" {
	assert_unmapped_refused '0-3999, 4000, 4001-65536'
}

@test "the agent is the image's user, not the caller" {
	assert_host_ids 101000:101001
}

@test "the caller does not stand in for a missing USER" {
	make_image rooted
	run shim_run --rm rooted echo agent ran
	assert_refused user-missing
}

@test "a grant applies, since the creator is the operator" {
	assert_grant_applies
}
