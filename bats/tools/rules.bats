#!/usr/bin/env bats
# One host, one configuration, and eight ordinary workloads at once.

load ../lib/helpers
load ../lib/ctl
load ../lib/shared
load ../lib/workloads

setup_file() {
	import_ordinary_images
}

setup() {
	common_setup
	make_idshim_default
	start_git_server
}

teardown() {
	restore_default_runtime
}

@test "eight workloads run unchanged under the example's rules" {
	# shellcheck disable=SC2016 # It is jq's variable.
	configure_example mixed-host.json '.rules[0].digests = [$id]' --arg id "$(image_id monitor)"
	start_ordinary_workloads
	run ctl list --engine "$ENGINE" --json
	assert_json 'map("\(.name)=\(.rule)") | sort | join(" ")' \
		'db=db git=git group-zero=no-group monitor=monitor no-account=no-group node=node python=python s6=inits tini=inits'
	assert_ordinary_workloads_work

	run engine run --rm --user node -v "$BATS_TEST_TMPDIR:/host" node true
	assert_refused mount-forbidden 'the creator picks the UID'
	run engine run --rm other true
	assert_refused image-forbidden '"others"'

	engine tag monitor localhost/real-monitor
	engine tag other docker.io/library/monitor
	run engine run --rm monitor true
	engine tag localhost/real-monitor docker.io/library/monitor
	assert_refused image-forbidden
}
