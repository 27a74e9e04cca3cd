#!/usr/bin/env bats
# Podman's transient store, which keeps containers under the run root.

load ../lib/helpers
load ../lib/shared
load ../lib/modes

@test "the record lies under the run root, and goes with rm" {
	assert_record_under /run/containers/storage
}
