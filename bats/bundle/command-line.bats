#!/usr/bin/env bats
# Every spelling of runc's and crun's command lines.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

# Without idshim the agent of this bundle is root, so a spelling that slipped through would show.
make_root_bundle() {
	bundle_declares app
	bundle_script 'id -u'
}

@test "run is enforced in every spelling of its flags" {
	local words
	make_root_bundle
	cd "$BATS_TEST_TMPDIR"
	for words in "--bundle $BUNDLE box" '--bundle=bundle box' '-b bundle box' '-b=bundle box' '-bbundle box' \
		'-bundle bundle box' '--b bundle box' '--bun=bundle box' 'box --bundle bundle/' '-b bundle -- box' \
		'-b /missing -b bundle box' '--no-new-keyring -b bundle box' '-b bundle create'; do
		echo "run $words"
		# shellcheck disable=SC2086 # They are words.
		run shim run $words
		assert_output 1000
	done
	cd "$BUNDLE"
	run shim run box
	assert_output 1000
}

@test "run is enforced in every spelling of the global flags" {
	local words
	make_root_bundle
	cd "$BATS_TEST_TMPDIR"
	for words in '--root create' --root=state '-root run' '--log-f=json --root state' '--root exec --log start' \
		'--root state --log=log --log-format json' '--root state --rootless=false' '--root state --'; do
		echo "$words run"
		# shellcheck disable=SC2086 # They are words.
		run "$BUILD/idshim" $words run -b bundle box
		assert_output 1000
	done
}

@test "crun's --config names the spec that is judged" {
	make_root_bundle
	cd "$BUNDLE"
	jq '.annotations[] = "7:7"' config.json >other.json
	run shim run --config other.json box
	assert_output 7
	run shim run -fother.json box
	assert_output 7
}

@test "create, start, state, list, ps, pause, resume, kill and delete work through idshim" {
	bundle_declares app
	bundle_script 'id -u; exec sleep 600'
	cd "$BUNDLE"
	shim create --pid-file pid box &>output
	assert_equal "$(shim state box | jq -r '"\(.status) \(.pid)"')" "created $(<pid)"
	shim start box
	wait_for grep -qx 1000 output
	assert_equal "$(shim list --quiet 2>&1)" box
	shim ps --format json box | jq -e "index($(<pid))"
	shim pause box
	assert_equal "$(shim state box | jq -r .status)" paused
	shim resume box
	shim kill box TERM
	wait_for process_gone "$(<pid)"
	shim delete box
	assert_equal "$(shim list --quiet 2>&1)" ''
}

@test "a relative --pid-file is relative to the caller, as in runc" {
	cd "$BATS_TEST_TMPDIR"
	shim create --pid-file pid -b bundle box &>output
	assert_equal "$(<pid)" "$(bare state box | jq .pid)"
}

@test "stdout of state is the runtime's alone, even under a broken configuration" {
	start_idle_bundle
	echo '{"runtme": ' >"$CONFIG"
	assert_equal "$(shim state box)" "$(bare state box)"
}

@test "restore, an unknown verb and an unknown flag are refused" {
	make_root_bundle
	run shim restore --bundle "$BUNDLE" box
	assert_refused usage restore
	run_bundle --new-flag
	assert_refused usage --new-flag
	run shim --new-flag run --bundle "$BUNDLE" box
	assert_refused usage --new-flag
	start_idle_bundle
	run shim enter box
	assert_refused usage enter
	run shim exec --new-flag box id
	assert_refused usage --new-flag
}

@test "a checkpoint is refused, and the container goes on" {
	start_idle_bundle
	run shim checkpoint --image-path "$BATS_TEST_TMPDIR/image" box
	assert_refused usage checkpoint
	shim exec box true
}

@test "a missing value, a missing ID and an ID that is a path are refused" {
	run shim run box --bundle
	assert_refused usage '--bundle has no value'
	run shim create --bundle "$BUNDLE"
	assert_refused usage 'container ID'
	run shim run --bundle "$BUNDLE" ../box
	assert_refused usage ../box
	run shim run --bundle "$BUNDLE" one two
	assert_refused usage 'one container ID'
}

@test "--version adds a line to the runtime's, and --help starts nothing" {
	run shim --version
	assert_output "idshim version $(<"$REPO/VERSION")"$'\n'"$(bare --version)"
	run_bundle --help
	assert_output "$(bare run --help)"
}
