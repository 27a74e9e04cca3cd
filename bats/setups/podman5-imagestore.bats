#!/usr/bin/env bats
# Podman with its images in a separate imagestore.

load ../lib/helpers
load ../lib/shared
load ../lib/modes

@test "an unlisted image store is engine-unreadable" {
	assert_store_must_be_listed
}
