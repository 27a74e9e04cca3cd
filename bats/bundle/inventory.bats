#!/usr/bin/env bats
# Every target that idshim adds to a spec lies in a reserved root or the workspace.
# shellcheck disable=SC2016 # Scripts and filters expand later.

load ../lib/helpers
load ../lib/storage

# generate [FILTER]: creates a container, and sets $MADE to the spec that its runtime was given.
generate() {
	clean_bundles
	write_spec true "$@"
	shim create --bundle "$BUNDLE" storage </dev/null >"$BATS_TEST_TMPDIR/log" 2>&1 3>&- ||
		fail "$(<"$BATS_TEST_TMPDIR/log")" || return
	MADE=$(bare state storage | jq -r .bundle)/config.json
}

# The spec has no stray target, and does mount at each of these.
assert_inventory() {
	local target
	run stray_targets "$BUNDLE/config.json" "$MADE"
	assert_success && assert_output '' || return
	run jq -r '.mounts[] | "<\(.destination)>"' "$MADE"
	for target; do
		assert_contains "<$target>" || return
	done
}

@test "an ordinary container" {
	generate
	assert_inventory /run/openshell /opt/openshell /opt/openshell/bin/idshim-init
}

@test "a read-only root with a tmpfs at /run" {
	generate 'read_only | tmpfs("/run")'
	assert_inventory /sandbox /run/netns /run/openshell-sidecar
}

@test "an image that leaves every root open, with grants" {
	fresh_rootfs 'mkdir run opt; chown 1000 run opt etc'
	make_node "$OUTSIDE/node" 600
	configure_grants "$(grant_of path "$OUTSIDE" ro)" "$(grant_of device "$OUTSIDE/node" rw)"
	generate 'bind("/data"; "bind,ro") | device("/dev/mock"; 384; "rw")'
	assert_inventory "${RESERVED_ROOTS[@]}"
}

@test "fixed mode with an operator's supervisor" {
	configure_fixed "\"supervisor\": {\"program\": \"/bin/busybox\", \"mounts\": [\"$OUTSIDE\"]}"
	generate 'bind("/etc/openshell/tls"; "bind,ro") | tmpfs("/run/netns")'
	assert_inventory /opt/openshell/bin/busybox /run/openshell/identity.json /etc/openshell
}

@test "the inventory fails on a target outside the roots and the workspace" {
	generate
	jq "$SPEC_FUNCTIONS"' tmpfs("/var/lib/idshim") | tmpfs("/opt/openshell-tools") | tmpfs("/opt") |
		tmpfs("/sandbox/../etc") | device("/dev/idshim"; 384; "r") | .process.args[0] = "/sbin/init"' \
		"$MADE" >"$BUNDLE/strayed.json"
	run stray_targets "$BUNDLE/config.json" "$BUNDLE/strayed.json"
	assert_lines /var/lib/idshim /opt/openshell-tools /opt /sandbox/../etc /dev/idshim /sbin/init
	MADE=$BUNDLE/strayed.json run assert_inventory
	assert_failure
}

@test "idshim itself makes nothing in the root filesystem but the workspace and mount points" {
	fresh_rootfs 'mkdir dev proc sys run opt'
	find "$BUNDLE/rootfs" -printf '/%P %u:%g %m\n' | sort >"$BUNDLE/before"
	run_spec true
	assert_success
	run comm -3 "$BUNDLE/before" <(find "$BUNDLE/rootfs" -printf '/%P %u:%g %m\n' | sort)
	assert_equal "$(awk '{ print $1 }' <<<"$output" | xargs)" '/opt/openshell /run/openshell /sandbox'
}

@test "the verifier is the last createRuntime hook, and only where there is a bind" {
	configure_fixed
	# crun fails a hook that ends before it has been given the state.
	generate 'bind("/data") | .hooks.createRuntime = [{path: "/bin/cat"}]'
	run jq -r '.hooks.createRuntime[].path' "$MADE"
	assert_lines /bin/cat "$BUILD/idshim-hook"
	generate 'tmpfs("/data")'
	run jq .hooks.createRuntime "$MADE"
	assert_output null
}

@test "annotations that steer the runtime are dropped, and others stay" {
	generate '.annotations = {"run.oci.keep_original_groups": "1", "run.oci.handler": "wasm", "org.example": "x"}'
	run jq -c .annotations "$MADE"
	assert_output '{"org.example":"x"}'
}
