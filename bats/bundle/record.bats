#!/usr/bin/env bats
# The identity record of a plain bundle.
# shellcheck disable=SC2016 # Scripts for containers and jq filters have variables of their own.

load ../lib/helpers
load ../lib/agent

setup() {
	bundle_setup
}

@test "the agent reads its record, and cannot change it" {
	bundle_declares app
	bundle_script 'cd /run/openshell; cat identity.json
		{ echo >identity.json || rm -f identity.json || mv identity.json x || touch new; } 2>/dev/null || exit 0; exit 1'
	run_bundle
	assert_success
	jq -e '. == {version: 1, source: "image", image_id: null, declaration: "app", uid: 1000, gid: 1001,
		supplementary_gids: [], presentation_user: "app", rule: null, home: "/sandbox"}' <<<"$output"
}

@test "exec uses the record after the files, the spec and the mode have changed" {
	bundle_declares app
	start_idle_bundle
	echo app:x:0:0::/:/bin/sh >"$ROOTFS/etc/passwd"
	bundle_declares 7:7
	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 1500}}'
	run shim exec box sh -c "$REPORT"
	assert_agent 1000 1001
}

@test "a damaged record or an unknown version stops exec, and an unknown key does not" {
	local record good damage
	start_idle_bundle
	record=$(shadow_bundle)/guest/identity.json good=$(<"$record")
	for damage in '.version = 2' 'del(.version)' '.uid = 0' '.gid = 0' 'del(.uid)' '.uid = "1000"' \
		'.source = "other"' '.supplementary_gids = [0]' 'tojson | .[:40]' empty; do
		jq -r "$damage" <<<"$good" >"$record"
		run shim exec box echo ran-anyway
		assert_refused record-invalid 'create it again'
		refute_contains ran-anyway
	done
	jq '.later = {key: [1]}' <<<"$good" >"$record"
	run shim exec box sh -c "$REPORT"
	assert_agent 1000 1001
	rm "$record"
	run shim exec box true
	assert_refused record-invalid
}

@test "the record goes at delete, but not at a delete that fails" {
	local shadow
	start_idle_bundle
	shadow=$(shadow_bundle)
	run shim delete box
	assert_failure
	[[ -f $shadow/guest/identity.json ]]
	shim exec box true
	shim delete --force box
	[[ ! -e $shadow ]]
	assert_root_empty
}

@test "the record goes after a foreground run, so that the next one resolves again" {
	local before
	before=$(find /run/idshim -mindepth 1 2>/dev/null || true)
	run_declared app
	assert_agent 1000 1001
	run_declared 1234:1235
	assert_agent 1234 1235
	assert_equal "$(find /run/idshim -mindepth 1)" "$before"
	assert_root_empty
}

@test "nothing is left where the runtime itself fails to create the container" {
	local before verb
	before=$(find /run/idshim -mindepth 1 2>/dev/null || true)
	edit_bundle "$BUNDLE" '.linux.sysctl."net.nosuch" = "1"'
	for verb in create run 'run --detach'; do
		# shellcheck disable=SC2086 # They are words.
		run shim $verb --bundle "$BUNDLE" box
		assert_failure
		assert_contains nosuch
		assert_equal "$(find /run/idshim -mindepth 1)" "$before"
		assert_root_empty
	done
}

@test "a second start under the same ID leaves the first container's record alone" {
	start_idle_bundle
	run_declared 1234:1235
	assert_refused usage 'already exists'
	run shim exec box sh -c "$REPORT"
	assert_agent 1000 1001
}

@test "one ID under two roots has two records" {
	start_idle_bundle
	make_bundle "$BUNDLE-2" '.process.user = {uid: 7, gid: 8} | .linux.cgroupsPath = "second-box"'
	run "$BUILD/idshim" --root "$BATS_TEST_TMPDIR/root" run --bundle "$BUNDLE-2" box
	assert_output 'uid=7 gid=8'
	run shim exec box sh -c "$REPORT"
	assert_agent 1000 1001
}

@test "a refused delete keeps the record under the runtime's default root, in a login session too" {
	export XDG_RUNTIME_DIR=$BATS_TEST_TMPDIR/session
	mkdir "$XDG_RUNTIME_DIR"
	bundle_script 'exec sleep 600'
	"$BUILD/idshim" run --detach --bundle "$BUNDLE" box &>"$BUNDLE/output"
	run "$BUILD/idshim" delete box
	local refused=$status
	run "$BUILD/idshim" exec box id -u
	"$BUILD/idshim" delete --force box
	assert_equal "$refused" 1
	assert_output 1000
}
