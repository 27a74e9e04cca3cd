#!/usr/bin/env bats
# The creator does not choose the identity.

load ../lib/helpers
load ../lib/agent

setup_file() {
	make_app_image
}

@test "--user may be 0 or the agent" {
	run shim_run --rm --user 0 agent-app sh -c "$REPORT"
	assert_agent 1000 1001
	run shim_run --rm --user 1000:1001 agent-app sh -c "$REPORT"
	assert_agent 1000 1001
}

@test "any other --user is refused" {
	run shim_run --rm --user 1234 agent-app true
	assert_refused user-override 1234 1000:1001
	run shim_run --rm --user app:root agent-app true
	assert_refused user-override 1000:0
}

@test "--group-add is refused" {
	run shim_run --rm --group-add 44 agent-app true
	assert_refused user-override --group-add
}

@test "--user is no stand-in for a declaration, nor is a label or a variable" {
	make_image agent-root
	run shim_run --rm --user 1000:1001 --label io.idshim.image-user=app --env IDSHIM_IMAGE_USER=app agent-root true
	assert_refused user-missing
}

@test "in fixed mode the image's USER is no override, and another --user is" {
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1501}}'
	run shim_run --rm agent-app sh -c "$REPORT"
	assert_agent 1500 1501
	run shim_run --rm --user 1234:1235 agent-app true
	assert_refused user-override 'fixed mode' 1500:1501
}
