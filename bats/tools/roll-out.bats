#!/usr/bin/env bats
# From audit to enforcement, with the workloads of rules.bats.

load ../lib/helpers
load ../lib/tools

setup_file() {
	import_ordinary_images
}

@test "suggest, saving its output and creating the containers again gives eight of eight" {
	configure_example roll-out.json
	start_git_server
	start_ordinary_workloads
	engine run --rm other true
	remove_ordinary_workloads

	ctl suggest --trust monitor >"$CONFIG.new"
	mv "$CONFIG.new" "$CONFIG"
	cat "$CONFIG"
	assert_equal "$(jq -c '[.enforcement, (.rules[] | select(.treatment) | .name)]' "$CONFIG")" '["enforce","monitor"]'
	assert_equal "$(jq -r '.rules[] | select(.names == ["postgres"]) | .identity.user' "$CONFIG")" postgres

	start_ordinary_workloads
	assert_ordinary_workloads_work
	assert_equal "$(engine run --rm other sh -c "$CREDENTIALS")" "$(agent_credentials 2000 2000 2000)"
	# A second round has nothing to add.
	ctl suggest --trust monitor | cmp - "$CONFIG"
}
