#!/usr/bin/env bats
# Docker with a data root that is a link to a path with blanks.

load ../lib/helpers
load ../lib/shared
load ../lib/modes

@test "the record lies in the real data root, and goes with rm" {
	assert_record_under "$STORE"
}
