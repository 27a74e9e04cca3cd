#!/usr/bin/env bats
# Bundles in a user namespace: one that the spec asks for, and one that the runtime itself is in.

load ../lib/helpers
load ../lib/shared

setup() {
	common_setup
	BUNDLE=$BATS_TEST_TMPDIR/bundle
}

teardown() {
	[[ ! ${HOLDER-} ]] || kill "$HOLDER"
	common_teardown
}

# mapped_bundle UIDS GIDS [FILTER]: a bundle whose namespace has so many IDs, from 100000 on the host.
mapped_bundle() {
	# shellcheck disable=SC2016 # jq expands these.
	make_bundle "$BUNDLE" '.linux.namespaces += [{type: "user"}] | .process.args = ["sh", "-c", $script] |
		.linux.uidMappings = [{containerID: 0, hostID: 100000, size: $uids}] |
		.linux.gidMappings = [{containerID: 0, hostID: 100000, size: $gids}] | '"${3:-.}" \
		--argjson uids "$1" --argjson gids "$2" --arg script "$CREDENTIALS; touch /sandbox/file"
	chown -hR 100000:100000 "$BUNDLE/rootfs"
}

# Succeeds once the process is in another user namespace than ours.
left_user_namespace() {
	[[ $(readlink "/proc/$1/ns/user") != "$(readlink /proc/self/ns/user)" ]]
}

# hold_namespace SETGROUPS MAP: starts $HOLDER in a new user namespace.
hold_namespace() {
	unshare --user sleep 600 &>/dev/null 3>&- &
	HOLDER=$!
	wait_for left_user_namespace "$HOLDER"
	echo "$1" >"/proc/$HOLDER/setgroups"
	echo "$2" >"/proc/$HOLDER/uid_map"
	echo "$2" >"/proc/$HOLDER/gid_map"
}

# run_inside GROUPS-FLAG: runs the bundle from inside $HOLDER's namespace, as a rootless engine would.
run_inside() {
	# shellcheck disable=SC2016 # jq expands this.
	make_bundle "$BUNDLE" 'del(.linux.resources) | .process.args = ["sh", "-c", $script] |
		.mounts |= map(select(.type != "cgroup"))' --arg script "$CREDENTIALS"
	run setpriv "$1" nsenter --user --preserve-credentials --target "$HOLDER" \
		env XDG_RUNTIME_DIR="$BATS_TEST_TMPDIR" "$BUILD/idshim" --idshim-config "$CONFIG" \
		--root "$RUNTIME_ROOT" run --bundle "$BUNDLE" box
}

@test "the last mapped IDs run, and the workspace is theirs on the host" {
	mapped_bundle 1001 1002
	run shim run --bundle "$BUNDLE" box
	assert_success
	assert_output "$(agent_credentials 1000 1001 1000)"
	run stat -c %u:%g "$BUNDLE"/rootfs/sandbox{,/file}
	assert_output $'101000:101001\n101000:101001'
}

@test "an unmapped UID is refused with the declaration and the ranges, before any chown" {
	mapped_bundle 1000 65536 '.annotations["io.idshim.image-user"] = "app" |
		.linux.uidMappings += [{containerID: 1001, hostID: 200000, size: 10}]'
	run shim run --bundle "$BUNDLE" box
	assert_refused id-unmapped 'USER app' 'UID 1000' 0-999 1001-1010
	[[ ! -e $BUNDLE/rootfs/sandbox ]]
}

@test "an unmapped GID is refused, and so is an unmapped fixed identity" {
	mapped_bundle 1200 1001
	run shim run --bundle "$BUNDLE" box
	assert_refused id-unmapped 'USER 1000:1001' 'GID 1001' 0-1000

	configure '{"identity": {"source": "fixed", "uid": 1500, "gid": 500}}'
	run shim run --bundle "$BUNDLE" box
	assert_refused id-unmapped 'fixed identity 1500:500' 'UID 1500' 0-1199
}

@test "a namespace without root has no place for the supervisor" {
	mapped_bundle 2000 2000 '.linux.uidMappings[0].containerID = 1'
	run shim run --bundle "$BUNDLE" box
	assert_refused id-unmapped 'the supervisor needs UID 0' 1-2000
}

@test "a namespace to join is judged by its own maps, whatever the spec lists" {
	hold_namespace allow '0 100000 500'
	mapped_bundle 65536 65536 ".linux.namespaces[-1].path = \"/proc/$HOLDER/ns/user\""
	run shim run --bundle "$BUNDLE" box
	assert_refused id-unmapped 'UID 1000' 0-499
}

@test "a spec with no maps is judged by the runtime's own namespace" {
	hold_namespace allow '0 0 500'
	run_inside --clear-groups
	assert_refused id-unmapped 'UID 1000' 0-499
}

@test "where setgroups is denied, an empty group list runs" {
	hold_namespace deny '0 0 65536'
	run_inside --clear-groups
	assert_success
	assert_contains "$(agent_credentials 1000 1001 1000)"
}

@test "where setgroups is denied, groups that are left are refused" {
	hold_namespace deny '0 0 65536'
	run_inside --groups=10,50
	assert_refused groups-retained setgroups
	refute_contains Uid:
}

@test "where setgroups is allowed, the runtime's own groups are cleared" {
	hold_namespace allow '0 0 65536'
	run_inside --groups=10,50
	assert_success
	assert_contains "$(agent_credentials 1000 1001 1000)"
}
