#!/usr/bin/env bats
# Podman's transient store, which keeps containers under the run root.

load ../lib/helpers
load ../lib/shared
load ../lib/modes

@test "the record lies under the run root, and goes with rm" {
	assert_record_under /run/containers/storage
}

@test "--userns=auto runs, though its root filesystem lies outside the store" {
	make_shared_image
	configure "{\"runtime\": \"$(command -v runc)\"}"
	run shim_run --rm --userns auto -v /data app sh -c "$CREDENTIALS"
	assert_output "$(agent_credentials 1000 1001 app)"
}
